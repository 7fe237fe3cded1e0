import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server, type ServerResponse } from "node:http";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { AppError } from "../../src/core/errors";
import { isLoopbackName } from "../http/access";
import { createApp } from "../http/app";
import { getConfiguredPreviewUrl } from "../http/preview/hosts";
import { getServerPort } from "../http/preview/preview-server";
import { isPageNetworkEnabled } from "../render/network/page-network";
import { getVariable, readEnvironment, type Variables } from "../storage/environment";
import { acquireLock, type LockOwner } from "../storage/lock";
import { resolveWorkspace } from "../storage/workspace";
import { type Application, createApplication } from "./application";
import { validateSettings } from "./validate-settings";

interface ServerOptions {
  /** The workspace directory, as given by `--dir`. */
  dir: string;
  port: number;
  host: string;
  env: Variables;
  /** True for a server that a command starts and stops. */
  temporary?: boolean;
  background?: boolean;
}

interface RunningServer extends LockOwner, Pick<Application, "services" | "isBusy" | "close"> {
  httpServer: Server;
  /** Resolves when no command is connected to this server. */
  waitForCommands(): Promise<void>;
}

/** The relative path is valid from both `server/app` and `dist/server`. */
const STUDIO_DIRECTORY = fileURLToPath(new URL("../../dist/studio", import.meta.url));

/** Returns undefined if another process holds the workspace lock. */
export async function startServer(options: ServerOptions): Promise<RunningServer | undefined> {
  const { dir, port, host, env, temporary, background } = options;
  const workspace = resolveWorkspace(dir);
  const lock = acquireLock(workspace);
  if (!lock) return undefined;
  const cleanupCallbacks: (() => unknown)[] = [lock.release];
  async function close(): Promise<void> {
    for (const cleanUp of cleanupCallbacks.splice(0).reverse()) await cleanUp();
  }

  try {
    const environment = readEnvironment(workspace, env);
    // This throws for an invalid `BURNISH_PAGE_NETWORK`, which would otherwise fail only at the first render.
    isPageNetworkEnabled(environment);
    getConfiguredPreviewUrl(environment);
    validateSettings(environment);
    const token = isLoopbackName(host)
      ? undefined
      : (getVariable(environment, "BURNISH_TOKEN") ?? randomBytes(24).toString("base64url"));
    const server = createServer({ keepAliveTimeout: 65_000 });
    const application = createApplication(workspace, environment, {
      host,
      token,
      getPort: () => getServerPort(server),
    });
    cleanupCallbacks.push(application.close);
    const { apiRouter, previews, services, isBusy } = application;
    const app = createApp({ apiRouter, previews, studioDirectory: STUDIO_DIRECTORY, token });
    server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));
    const url = await startListening(server, port, host);
    cleanupCallbacks.push(() => server.close().closeAllConnections());
    const owner = { url, token, temporary, background };
    lock.writeOwner(owner);
    return { ...owner, services, isBusy, httpServer: server, waitForCommands: trackCommands(server), close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Tracks the event stream that each running command keeps open. The returned function waits until all are closed. */
function trackCommands(server: Server): () => Promise<void> {
  const streams = new Set<ServerResponse>();
  server.on("request", (request, response) => {
    if (!request.url?.startsWith("/api/events?command")) return;
    streams.add(response.on("close", () => streams.delete(response)));
  });
  return async () => {
    for (const stream of streams) await once(stream, "close");
  };
}

/** Returns the URL at which `server` listens. */
async function startListening(server: Server, port: number, host: string): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE")
      throw new AppError(
        "busy",
        `Port ${port} is in use: stop the process that uses it, or choose another with --port.`,
      );
    throw new AppError(
      "invalid",
      `Burnish cannot listen at ${host}:${port} (${code}): choose another --host or --port.`,
    );
  }
  const hostname = ["0.0.0.0", "::"].includes(host) ? "localhost" : host.includes(":") ? `[${host}]` : host;
  return `http://${hostname}:${getServerPort(server)}`;
}
