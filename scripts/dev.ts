import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { createBuilder, createServer, type Rolldown } from "vite";
import { parseSiteLabel } from "../server/http/preview/hosts";

const SERVER_OUTPUT_DIRECTORY = "dist/dev";

const { values: options } = parseArgs({
  options: {
    // Separate from the workspace of `npm start`, so that an unfinished migration cannot damage real work.
    dir: { type: "string", default: "artifacts/dev" },
    port: { type: "string", default: "5173" },
    "api-port": { type: "string", default: "4748" },
  },
});

// `createBuilder` would set it to "production", which disables hot reloading.
process.env.NODE_ENV = "development";

let serverProcess: ChildProcess | undefined;

async function restartServer(): Promise<void> {
  if (serverProcess?.kill()) await once(serverProcess, "exit");
  const serverArguments = ["--dir", options.dir, "--port", options["api-port"], "--no-open"];
  const entry = `${SERVER_OUTPUT_DIRECTORY}/burnish.js`;
  serverProcess = spawn(process.execPath, ["--enable-source-maps", entry, ...serverArguments], {
    stdio: ["ignore", "ignore", "inherit"],
  });
}

// The server runs from a Vite build, as in production: the renderer serializes functions for the page, and a
// TypeScript loader would add calls to its own helpers inside them.
const builder = await createBuilder({
  logLevel: "warn",
  environments: { ssr: { build: { outDir: SERVER_OUTPUT_DIRECTORY, sourcemap: true, watch: {} } } },
});
const serverEnvironment = builder.environments.ssr;
if (!serverEnvironment) throw new Error('vite.config.ts defines no "ssr" environment.');
const watcher = (await builder.build(serverEnvironment)) as Rolldown.RolldownWatcher;
watcher.on("event", async ({ code }) => {
  if (code === "BUNDLE_END") await restartServer();
});

// The API compares Origin with Host, and a preview is identified by its Host, so the proxy must forward it unchanged.
const proxyOptions = { target: `http://127.0.0.1:${options["api-port"]}`, changeOrigin: false };

const studioServer = await createServer({
  server: {
    host: "127.0.0.1",
    port: Number(options.port),
    strictPort: true,
    proxy: {
      "/api": proxyOptions,
      // If `bypass` returns a URL, Vite serves that URL itself.
      "/": { ...proxyOptions, bypass: ({ headers, url }) => (parseSiteLabel(headers.host) ? undefined : url) },
    },
    watch: { ignored: ["**/artifacts/**", "**/exports/**", "**/dist/**"] },
  },
});
await studioServer.listen();
// A studio that is opened before the API listens shows an error.
while (!(await fetch(`${proxyOptions.target}/api/health`).catch(() => undefined))) await sleep(200);
studioServer.printUrls();

// Ctrl-C reaches the child through the process group. On SIGTERM, Vite exits this process and the child must follow.
process.once("exit", () => serverProcess?.kill());
