import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { ApiClient } from "../../src/core/api/client";
import { AppError } from "../../src/core/errors";
import type { StudioEvent } from "../../src/core/events";
import { hasLockOwner, readLockOwner } from "../storage/lock";
import { resolveWorkspace } from "../storage/workspace";
import { createCommandClient, createStateWaiter, openEventStream, type ServerEvents, type StateWaiter } from "./client";
import { createInterruptSignal, showStatus } from "./terminal";

export interface ServerConnection {
  api: ApiClient;
  serverUrl: string;
  /** True if the server is a studio, which continues to run after the command has ended. */
  isPersistent: boolean;
  /** Aborts on Ctrl-C. */
  interruptSignal: AbortSignal;
  events: ServerEvents;
  waitForState: StateWaiter;
}

const CONNECT_TIMEOUT_MS = 10_000;
const RETRY_INTERVAL_MS = 50;

/** Connects to the server of the workspace in `directory`. If there is none, starts a temporary one in this process. */
export async function withConnection(
  directory: string,
  callback: (connection: ServerConnection) => Promise<void>,
): Promise<void> {
  const events: ServerEvents = new EventEmitter();
  const streamController = new AbortController();
  const workspace = resolveWorkspace(directory);
  const serverOptions = { dir: directory, port: 0, host: "127.0.0.1", env: process.env, temporary: true };

  // The loop retries because the process that holds the lock may be starting up or shutting down.
  for (const deadline = Date.now() + CONNECT_TIMEOUT_MS; Date.now() < deadline; await sleep(RETRY_INTERVAL_MS)) {
    // A command that reaches a running studio does not wait for the server's code to load.
    const temporaryServer = hasLockOwner(workspace)
      ? undefined
      : await (await import("../app/start-server")).startServer(serverOptions);
    const lockOwner = temporaryServer ?? readLockOwner(workspace);
    if (!lockOwner) continue;
    try {
      const emitEvent = (event: StudioEvent): unknown => events.emit("event", event);
      const stream = await openEventStream(lockOwner, emitEvent, streamController.signal).catch(() => undefined);
      if (!stream) continue;
      return await callback({
        api: createCommandClient(lockOwner),
        serverUrl: lockOwner.url,
        isPersistent: !lockOwner.temporary,
        interruptSignal: createInterruptSignal(),
        events,
        waitForState: createStateWaiter(events, stream.closed),
      }).finally(() => streamController.abort());
    } finally {
      showStatus("");
      await temporaryServer?.waitForCommands();
      await temporaryServer?.close();
    }
  }
  throw new AppError(
    "busy",
    `Another process has locked ${directory} and does not respond: stop it, or choose another --dir.`,
  );
}
