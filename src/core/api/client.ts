import type { z } from "zod";
import { AppError, type ErrorInfo } from "../errors";
import { type BinaryBody, type Endpoint, isJsonSchema, type ParameterInput } from "./endpoint";
import { type EndpointName, type Endpoints, endpoints } from "./endpoints";

type EmptyObject = Record<never, never>;

type BodyInput<Definition> = Definition extends { body: infer Schema extends z.ZodType }
  ? EmptyObject extends z.input<Schema>
    ? { body?: z.input<Schema> }
    : { body: z.input<Schema> }
  : Definition extends { body: BinaryBody }
    ? { body: Blob | Uint8Array }
    : unknown;

type WaitInput<Definition, Wait> = Definition extends { acceptedResponse: z.ZodType } | { canWait: true }
  ? { wait?: Wait }
  : unknown;

/** The argument of a client method: the path and query parameters, `body` and `wait`, in one object. */
export type ApiInput<Name extends EndpointName, Wait = boolean> = ParameterInput<Endpoints[Name]> &
  BodyInput<Endpoints[Name]> &
  WaitInput<Endpoints[Name], Wait>;

/** The result of a client method. It is the fetch `Response` if the endpoint does not respond with JSON. */
export type ApiOutput<Name extends EndpointName, Wait = true> = [Wait, Endpoints[Name]] extends [
  false,
  { acceptedResponse: infer Schema extends z.ZodType },
]
  ? z.output<Schema>
  : Endpoints[Name]["response"] extends z.ZodType
    ? z.output<Endpoints[Name]["response"]>
    : Response;

type RequestOptions = Pick<RequestInit, "signal" | "keepalive">;

/** One method for each endpoint. A method rejects with the server's error as an `AppError`. */
export type ApiClient = {
  [Name in EndpointName]: EmptyObject extends ApiInput<Name>
    ? <Wait extends boolean = false>(
        input?: ApiInput<Name, Wait>,
        options?: RequestOptions,
      ) => Promise<ApiOutput<Name, Wait>>
    : <Wait extends boolean = false>(
        input: ApiInput<Name, Wait>,
        options?: RequestOptions,
      ) => Promise<ApiOutput<Name, Wait>>;
};

export interface RequestDetails extends RequestOptions {
  method: string;
  headers: Record<string, string>;
  body?: BodyInit;
}

interface ClientOptions {
  /** Replaces `fetch` for the endpoints that respond with JSON. */
  fetchJson?(url: string, request: RequestDetails): Promise<Pick<Response, "ok" | "json">>;
  /** The server's origin. Empty in the studio, which is served from it. */
  origin: string;
  token?: string;
  /** The message of the `unreachable` error, whose remedy differs between the studio and a command. */
  unreachableMessage: string;
}

/** Returns the path and query of a request to the endpoint `name`, for use in a link, an image or a frame. */
export function getApiUrl<Name extends EndpointName>(name: Name, parameters: ParameterInput<Endpoints[Name]>): string {
  return buildUrl(endpoints[name], parameters as Record<string, unknown>);
}

function buildUrl({ path, query }: Endpoint, parameters: Record<string, unknown>): string {
  const pathname = path.replace(/:(\w+)/g, (_, key: string) => encodeURIComponent(String(parameters[key])));
  const search = [...Object.keys(query ?? {}), "wait"]
    .filter((key) => parameters[key] !== undefined)
    .map((key) => `${key}=${encodeURIComponent(String(parameters[key]))}`)
    .join("&");
  return `/api${pathname}${search && `?${search}`}`;
}

export function createApiClient({ origin, token, unreachableMessage, fetchJson }: ClientOptions): ApiClient {
  async function sendRequest(
    endpoint: Endpoint,
    input: Record<string, unknown> = {},
    options?: RequestOptions,
  ): Promise<unknown> {
    const fetchResponse: NonNullable<typeof fetchJson> = (isJsonSchema(endpoint.response) && fetchJson) || fetch;
    const response = await fetchResponse(origin + buildUrl(endpoint, input), {
      method: endpoint.method,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      body: isJsonSchema(endpoint.body) ? JSON.stringify(input.body) : (input.body as BodyInit | undefined),
      ...options,
    }).catch((error: Error) => {
      throw error.name === "AbortError" ? error : new AppError("unreachable", unreachableMessage);
    });
    // The response is not validated: the integration tests check every response against the same table.
    if (response.ok) return isJsonSchema(endpoint.response) ? response.json() : response;
    const { error, ...details } = (await response.json()) as { error: ErrorInfo };
    throw new AppError(error.code, error.message, details);
  }

  const methods = Object.entries(endpoints).map(([name, endpoint]) => [name, sendRequest.bind(undefined, endpoint)]);
  return Object.fromEntries(methods) as ApiClient;
}
