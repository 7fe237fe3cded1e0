import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { toErrorInfo } from "../../src/core/errors";
import { startServer } from "../app/start-server";
import type { LockOwner } from "../storage/lock";
import { resolveWorkspace } from "../storage/workspace";
import { createCommandClient } from "./client";
import { createInterruptSignal, logProgress } from "./terminal";

const HANDOVER_COMMAND = "handover";
const POLL_INTERVAL_MS = 100;
/** The time for the agent that started this process to connect. */
const CONNECT_TIMEOUT_MS = 10_000;
/** A tab closes its event stream while it is hidden, so a closed tab cannot be told from one that is still needed. */
const TAB_TIMEOUT_MS = 4 * 60 * 60_000;
/** An agent's tool call is several requests, and a handover must not fall between two of them. */
const HANDOVER_IDLE_MS = 500;

/**
 * Serves the studio for `burnish mcp` in a process of its own, so that an open tab outlives the agent. It stops when no
 * agent, tab or job uses it, or when the designer starts a studio, which has their own port and keys.
 */
export async function runBackgroundStudio({ dir, port }: { dir: string; port: number }): Promise<void> {
  const options = { dir, host: "127.0.0.1", env: process.env, background: true };
  const server = await startServer({ ...options, port }).catch((error: unknown) => {
    if (toErrorInfo(error).code !== "busy") throw error;
    return startServer({ ...options, port: 0 });
  });
  if (!server) return;

  const openCounts = { request: 0, command: 0, tab: 0, handover: 0 };
  let lastRequestAt = Date.now();
  let connectDeadline = Date.now() + CONNECT_TIMEOUT_MS;
  let tabDeadline = 0;
  server.httpServer.on("request", ({ url = "" }, response) => {
    const type = getRequestType(url);
    openCounts[type]++;
    if (type === "command") connectDeadline = 0;
    response.on("close", () => {
      openCounts[type]--;
      if (type === "tab") tabDeadline = Date.now() + TAB_TIMEOUT_MS;
      if (type === "request") lastRequestAt = Date.now();
    });
  });
  const isInUse = (): boolean => {
    if (openCounts.request > 0 || server.isBusy()) return true;
    if (openCounts.handover > 0) return Date.now() < lastRequestAt + HANDOVER_IDLE_MS;
    return openCounts.command + openCounts.tab > 0 || Date.now() < Math.max(connectDeadline, tabDeadline);
  };

  const interruptSignal = createInterruptSignal();
  const { database } = resolveWorkspace(dir);
  while (isInUse() && !interruptSignal.aborted && existsSync(database)) await sleep(POLL_INTERVAL_MS);
  await server.close();
}

function getRequestType(url: string): "request" | "command" | "tab" | "handover" {
  const [pathname, search] = url.split("?");
  if (pathname !== "/api/events") return "request";
  const command = new URLSearchParams(search).get("command");
  return command === null ? "tab" : command === HANDOVER_COMMAND ? "handover" : "command";
}

/** Asks the background studio `owner` to stop once its work has ended, and resolves when it has stopped listening. */
export async function requestHandover(owner: LockOwner): Promise<void> {
  const response = await createCommandClient(owner)
    .streamEvents({ command: HANDOVER_COMMAND })
    .catch(() => undefined);
  if (!response) return;
  logProgress(`An agent has started the studio at ${owner.url}. This one replaces it when its current work ends.`);
  await response.body?.pipeTo(new WritableStream()).catch(() => {});
}
