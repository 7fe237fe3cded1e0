import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startServer } from "../../server/app/start-server";
import { createApiClient, createIsolatedEnv } from "./api";

export function createTempDirectory() {
  const dir = mkdtempSync(join(tmpdir(), "burnish-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Starts a real server in a new workspace, to be shared by a test file. Call `close` in `afterAll`. */
export async function openStudio(env = {}) {
  const dir = mkdtempSync(join(tmpdir(), "burnish-test-"));
  const startOnPort = (port, extraEnv = {}) =>
    startServer({ dir, port, host: "127.0.0.1", env: { ...createIsolatedEnv(dir), ...env, ...extraEnv } });
  let server = await startOnPort(0);
  const { url } = server;
  return {
    dir,
    url,
    ...createApiClient(url),
    get services() {
      return server.services;
    },
    stop: () => server.close(),
    /** Restarts the server on the same port and workspace, with `extraEnv` added to its environment. */
    async restart(extraEnv = {}) {
      await server.close();
      server = await startOnPort(Number(new URL(url).port), extraEnv);
    },
    async close() {
      await server.close();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

/** Calls `openStudio` and closes the server when the current test finishes. */
export async function startStudio(env = {}) {
  const studio = await openStudio(env);
  onTestFinished(studio.close);
  return studio;
}
