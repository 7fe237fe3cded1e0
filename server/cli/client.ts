import { type EventEmitter, once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { type ApiClient, createApiClient, getApiUrl, type RequestDetails } from "../../src/core/api/client";
import { AppError } from "../../src/core/errors";
import type { StudioEvent } from "../../src/core/events";
import type { LockOwner } from "../storage/lock";

export type ServerEvents = EventEmitter<{ event: [StudioEvent]; change: [] }>;

/** Calls `fetchState` now and after each event that satisfies `isRelevant`, until the state satisfies `predicate`. */
export type StateWaiter = <State>(
  fetchState: () => Promise<State>,
  isRelevant: (event: StudioEvent) => boolean,
  predicate: (state: State) => boolean,
) => Promise<State>;

const DATA_PREFIX = "data: ";

/** Commands avoid `fetch`, because loading it and compiling its parser takes a quarter of their processor time. */
async function sendRequest(url: string, { method, headers, body, signal }: RequestDetails): Promise<IncomingMessage> {
  const bytes = body instanceof Blob ? Buffer.from(await body.arrayBuffer()) : body;
  return new Promise((resolve, reject) => {
    request(url, { method, headers, signal: signal ?? undefined, agent: false }, resolve)
      .on("error", reject)
      .end(bytes);
  });
}

async function fetchJson(url: string, details: RequestDetails): Promise<Pick<Response, "ok" | "json">> {
  const response = await sendRequest(url, details);
  const body = await json(response);
  return { ok: Number(response.statusCode) < 300, json: async () => body };
}

function describeUnreachable(url: string): string {
  return `The studio at ${url} stopped responding. Run this command again to resume; finished work is kept.`;
}

/** Creates an API client for the server that holds the workspace lock. */
export function createCommandClient({ url, token }: LockOwner): ApiClient {
  return createApiClient({
    origin: url,
    token,
    fetchJson,
    unreachableMessage: describeUnreachable(url),
  });
}

/** Resolves once the event stream is open. The returned `closed` resolves when either side closes it. */
export async function openEventStream(
  { url, token }: LockOwner,
  listener: (event: StudioEvent) => void,
  signal?: AbortSignal,
): Promise<{ closed: Promise<void> }> {
  const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};
  const streamUrl = url + getApiUrl("streamEvents", { command: "true" });
  const response = await sendRequest(streamUrl, { method: "GET", headers, signal }).catch(() => undefined);
  if (response?.statusCode !== 200) {
    response?.destroy();
    throw new AppError("unreachable", describeUnreachable(url));
  }
  const lineReader = createInterface(response);
  lineReader.on("line", (line) => {
    if (line.startsWith(DATA_PREFIX)) listener(JSON.parse(line.slice(DATA_PREFIX.length)) as StudioEvent);
  });
  return { closed: new Promise((resolve) => lineReader.on("close", resolve).on("error", () => resolve())) };
}

export function createStateWaiter(events: ServerEvents, streamClosed: Promise<void>): StateWaiter {
  let isStreamOpen = true;
  void streamClosed.then(() => {
    isStreamOpen = false;
    events.emit("change");
  });
  return async (fetchState, isRelevant, predicate) => {
    const handleEvent = (event: StudioEvent): unknown => isRelevant(event) && events.emit("change");
    events.on("event", handleEvent);
    try {
      for (;;) {
        const nextChange = once(events, "change");
        const state = await fetchState();
        if (predicate(state)) return state;
        if (!isStreamOpen)
          throw new AppError(
            "unreachable",
            "The studio stopped. Run this command again to resume; finished work is kept.",
          );
        await nextChange;
      }
    } finally {
      events.off("event", handleEvent);
    }
  };
}
