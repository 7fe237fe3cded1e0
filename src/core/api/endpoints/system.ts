import { z } from "zod";
import { browserStatusSchema } from "../../browser";
import type { EndpointTable } from "../endpoint";

export const systemEndpoints = {
  getHealth: {
    method: "GET",
    path: "/health",
    summary: "Returns the version of the running server.",
    response: z.object({ version: z.string() }),
  },
  streamEvents: {
    method: "GET",
    path: "/events",
    summary: "Streams server-sent events.",
    description:
      "The data of each event is a `StudioEvent`. To resume a stream, send the id of the last event as the `Last-Event-ID` header or as `after`. A `reset` event means that some events were missed.",
    query: {
      after: z.string().optional(),
      command: z.string().optional().describe("Set by the `burnish` commands, to keep a temporary server running."),
    },
    response: { contentTypes: ["text/event-stream"] },
  },
  getBrowserStatus: {
    method: "GET",
    path: "/browser",
    summary: "Reports whether Chromium runs in its sandbox.",
    description:
      "`sandboxWarning` says why the sandbox is off. It is null if the sandbox is on, or if no page has been rendered yet. A change emits a `settings` event.",
    response: browserStatusSchema,
  },
  getOpenApiDocument: {
    method: "GET",
    path: "/openapi.json",
    summary: "Returns this reference as an OpenAPI 3.1 document.",
    response: z.looseObject({ openapi: z.string() }),
  },
} as const satisfies EndpointTable;
