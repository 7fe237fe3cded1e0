import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join, sep } from "node:path";
import { getMimeType } from "hono/utils/mime";

/** Keeps the browser of a baseline from reaching anything but this machine, like `BURNISH_PAGE_NETWORK=off`. */
export const OFFLINE_ARGS = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

/** Returns the bytes of each file under `directory`, by path. */
export function readSiteFiles(directory) {
  const paths = readdirSync(directory, { recursive: true }).filter((path) => statSync(join(directory, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path.replaceAll(sep, "/"), readFileSync(join(directory, path))]));
}

/** Returns the names of the subdirectories that have an `index.html`, or those among `requestedNames`. */
export function listCorpusSites(corpusDirectory, requestedNames) {
  return readdirSync(corpusDirectory).filter(
    (name) =>
      existsSync(join(corpusDirectory, name, "index.html")) &&
      (requestedNames.length === 0 || requestedNames.includes(name)),
  );
}

/** Serves `files` from memory on a loopback port. It shares no code with the renderer. */
export async function startStaticServer(files) {
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname).slice(1) || "index.html";
    if (files[path]) response.setHeader("Content-Type", getMimeType(path) ?? "application/octet-stream");
    response.writeHead(files[path] ? 200 : 404).end(files[path]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close().closeAllConnections() };
}
