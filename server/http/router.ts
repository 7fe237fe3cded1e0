import { type Context, Hono } from "hono";
import type { z } from "zod";
import {
  type BinaryBody,
  type Endpoint,
  isJsonSchema,
  isWaitable,
  type ParameterOutput,
} from "../../src/core/api/endpoint";
import { type EndpointName, type Endpoints, endpoints } from "../../src/core/api/endpoints";
import { AppError } from "../../src/core/errors";
import type { WorkflowStore } from "../storage/repositories/workflows";
import { parseParameters, readBody } from "./request";
import { toJsonResponse } from "./response";

/** The result of a handler whose endpoint supports `?wait=true`. The router calls exactly one of the methods. */
export interface Waitable<Immediate, Final = Immediate> {
  getImmediateResult(): Immediate | Promise<Immediate>;
  waitForResult(): Promise<Final>;
}

type HandlerBody<Definition> = Definition extends { isBodyValidatedByHandler: true }
  ? { body: unknown }
  : Definition extends { body: infer Schema extends z.ZodType }
    ? { body: z.output<Schema> }
    : Definition extends { body: BinaryBody }
      ? { body: Buffer }
      : unknown;

type HandlerResult<Definition> = Definition extends { response: infer Schema extends z.ZodType }
  ? Definition extends { acceptedResponse: infer AcceptedSchema extends z.ZodType }
    ? Waitable<z.output<AcceptedSchema>, z.output<Schema>>
    : Definition extends { canWait: true }
      ? Waitable<z.output<Schema>>
      : z.output<Schema>
  : Response;

/** One handler for each endpoint in `Table`. It receives the validated parameters and `body` in one object. */
export type Handlers<Table> = {
  [Name in keyof Table]: (
    input: ParameterOutput<Table[Name]> & HandlerBody<Table[Name]>,
    context: Context,
  ) => HandlerResult<Table[Name]> | Promise<HandlerResult<Table[Name]>>;
};

type UntypedHandler = (input: object, context: Context) => unknown;

/** Throws if the resource that the endpoint's first path parameter identifies belongs to a workflow in the trash. */
function assertNotTrashed({ path }: Endpoint, context: Context, workflows: WorkflowStore): void {
  const [, collection = "", parameterName = ""] = path.split(/\/:?/);
  const workflow = workflows.findOwner(collection, context.req.param(parameterName) ?? "");
  if (workflow?.trashed)
    throw new AppError("trashed", `Workflow “${workflow.name}” is in the trash and is read-only. Restore it first.`);
}

async function toResponse(endpoint: Endpoint, result: unknown, context: Context): Promise<Response> {
  if (!isJsonSchema(endpoint.response)) return result as Response;
  if (!isWaitable(endpoint)) return toJsonResponse(context, result, endpoint.response);
  const waitable = result as Waitable<unknown>;
  if (context.req.query("wait") === "true")
    return toJsonResponse(context, await waitable.waitForResult(), endpoint.response);
  const { acceptedResponse, response } = endpoint;
  const status = acceptedResponse ? 202 : 200;
  return toJsonResponse(context, await waitable.getImmediateResult(), acceptedResponse ?? response, status);
}

/** Creates a route for each endpoint in the table. The route validates the request before it calls the handler. */
export function createApiRouter(handlers: Handlers<Endpoints>, workflows: WorkflowStore): Hono {
  const router = new Hono();
  for (const [name, endpoint] of Object.entries<Endpoint>(endpoints)) {
    const handler = handlers[name as EndpointName] as UntypedHandler;
    router.on(endpoint.method, endpoint.path, async (context) => {
      const parameters = parseParameters(endpoint, context);
      if (endpoint.changesWorkflow) assertNotTrashed(endpoint, context, workflows);
      const body = await readBody(endpoint, context);
      return toResponse(endpoint, await handler({ ...parameters, body }, context), context);
    });
  }
  return router.all("*", ({ req: { method, path } }) => {
    throw new AppError("not-found", `The API has no ${method} ${path}.`);
  });
}
