import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer } from "../app/start-server";
import { type LockOwner, readLockOwner } from "../storage/lock";
import { resolveWorkspace } from "../storage/workspace";
import { requestHandover } from "./background-studio";
import { createInterruptSignal, logProgress } from "./terminal";

interface ServeOptions {
  dir: string;
  port: number;
  host: string;
  open: boolean;
}

async function showStudioUrl({ url, token }: LockOwner, shouldOpen: boolean): Promise<void> {
  const studioUrl = token ? `${url}/?token=${encodeURIComponent(token)}` : url;
  console.log(studioUrl);
  // Errors are ignored, because a headless machine has no browser and `studioUrl` has already been printed.
  if (shouldOpen) (await (await import("open")).default(studioUrl).catch(() => undefined))?.on("error", () => {});
}

export async function runServeCommand({ open, ...options }: ServeOptions): Promise<void> {
  const workspace = resolveWorkspace(options.dir);
  const tryStartServer = (): ReturnType<typeof startServer> => startServer({ ...options, env: process.env });
  let server = await tryStartServer();
  let hasLoggedWait = false;
  while (!server) {
    const lockOwner = readLockOwner(workspace);
    if (lockOwner?.background) await requestHandover(lockOwner);
    else if (lockOwner && !lockOwner.temporary) {
      logProgress(`Burnish is already serving ${workspace.root} at`);
      return showStudioUrl(lockOwner, open);
    }
    if (lockOwner?.temporary && !hasLoggedWait)
      logProgress(`A command is using this workspace; watch it at ${lockOwner.url}. The studio starts when it ends.`);
    hasLoggedWait ||= lockOwner !== undefined;
    await sleep(200);
    server = await tryStartServer();
  }

  const interruptEvent = once(createInterruptSignal(), "abort");
  logProgress(`Burnish is serving ${workspace.root}. Press Ctrl-C to stop.`);
  await showStudioUrl(server, open);
  await interruptEvent;
  await server.close();
}
