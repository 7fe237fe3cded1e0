import { z } from "zod";

/** The schemas of an endpoint's path parameters or query parameters, by name. */
export type ParameterSchemas = Record<string, z.ZodType>;

/** A request body that is a file's bytes instead of JSON. */
export interface BinaryBody {
  maxBytes: number;
  /** Replaces `maxBytes` if the query parameter `name` ends in `.zip`. */
  maxZipBytes?: number;
}

/** A response that is a file or a stream instead of JSON. */
export interface BinaryResponse {
  contentTypes: readonly string[];
}

/** One route of the HTTP API. Routing, validation, the client and the reference are all derived from it. */
export interface Endpoint {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Relative to `/api`. Each `:name` segment has a schema in `params`. */
  path: string;
  /** One sentence for users. */
  summary: string;
  /** Further Markdown for users. */
  description?: string;
  params?: ParameterSchemas;
  query?: ParameterSchemas;
  body?: z.ZodType | BinaryBody;
  /** The handler receives the JSON unvalidated, because it must normalize it before applying `body`. */
  isBodyValidatedByHandler?: true;
  /** The response with status 200. */
  response: z.ZodType | BinaryResponse;
  /** Makes the endpoint long-running: without `?wait=true` it responds at once, with status 202 and this schema. */
  acceptedResponse?: z.ZodType;
  /** `?wait=true` delays `response` until work that is already in progress has finished. */
  canWait?: true;
  /** It changes the workflow that its first path parameter belongs to, so it is rejected while that is in the trash. */
  changesWorkflow?: true;
}

export type EndpointTable = Record<string, Endpoint>;

export const emptyObjectSchema = z.object({});

export function isJsonSchema(content: Endpoint["body"] | Endpoint["response"]): content is z.ZodType {
  return content instanceof z.ZodType;
}

/** Returns whether `?wait=true` changes the response of `endpoint`. */
export function isWaitable(endpoint: Endpoint): boolean {
  return endpoint.acceptedResponse !== undefined || endpoint.canWait === true;
}

type ParameterObject<Definition, Key extends "params" | "query"> =
  Definition extends Record<Key, infer Schemas extends ParameterSchemas> ? z.ZodObject<Schemas> : undefined;
type InputOrUnknown<Schema> = Schema extends z.ZodType ? z.input<Schema> : unknown;
type OutputOrUnknown<Schema> = Schema extends z.ZodType ? z.output<Schema> : unknown;

/** The path and query parameters of an endpoint as a caller writes them, in one object. */
export type ParameterInput<Definition> = InputOrUnknown<ParameterObject<Definition, "params">> &
  InputOrUnknown<ParameterObject<Definition, "query">>;

/** The same parameters after validation, with their defaults applied. */
export type ParameterOutput<Definition> = OutputOrUnknown<ParameterObject<Definition, "params">> &
  OutputOrUnknown<ParameterObject<Definition, "query">>;
