import type { SSEStreamingApi } from "hono/streaming";
import { streamSSE } from "hono/streaming";
import { version } from "../../../package.json";
import type { systemEndpoints } from "../../../src/core/api/endpoints/system";
import type { Renderer } from "../../render/types";
import type { EventLog, LoggedEvent } from "../../storage/events";
import type { Handlers } from "../router";

const HEARTBEAT_INTERVAL_MS = 20_000;

function formatEvent({ id, event }: LoggedEvent): string {
  // Design tools use U+2028 and U+2029 as line breaks, and some line readers, such as Node 24's, split lines at them.
  const json = JSON.stringify(event).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
  return `id: ${id}\ndata: ${json}\n\n`;
}

/** Writes the events after `lastEventId`, then each new event, until the client disconnects. */
async function writeEvents(stream: SSEStreamingApi, events: EventLog, lastEventId: string): Promise<void> {
  // The trailing `id` line lets a client resume even if it has received no event.
  let buffer = `retry: 500\n\n${events.getEventsSince(lastEventId).map(formatEvent).join("")}id: ${events.lastId}\n\n`;
  let resumeWriting = (): void => {};
  function enqueueText(text: string): void {
    buffer += text;
    resumeWriting();
  }
  const unsubscribe = events.subscribe((loggedEvent) => enqueueText(formatEvent(loggedEvent)));
  const heartbeatTimer = setInterval(() => enqueueText(":\n\n"), HEARTBEAT_INTERVAL_MS);
  stream.onAbort(() => resumeWriting());

  while (!stream.aborted) {
    if (buffer === "") await new Promise<void>((resolve) => (resumeWriting = () => setImmediate(resolve)));
    const batch = buffer;
    buffer = "";
    await stream.write(batch);
  }
  unsubscribe();
  clearInterval(heartbeatTimer);
}

interface Dependencies {
  events: EventLog;
  renderer: Renderer;
}

export function createSystemHandlers({ events, renderer }: Dependencies): Handlers<typeof systemEndpoints> {
  return {
    getHealth: () => ({ version }),
    streamEvents: ({ after }, context) =>
      streamSSE(context, (stream) =>
        writeEvents(stream, events, context.req.header("Last-Event-ID") ?? after ?? events.lastId),
      ),
    getBrowserStatus: () => renderer.getStatus(),
    getOpenApiDocument: async () => JSON.parse((await import("../../../docs/reference/openapi.json?raw")).default),
  };
}
