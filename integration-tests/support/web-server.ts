import { once } from "node:events";
import { createServer } from "node:http";
import { getMimeType } from "hono/utils/mime";
import { onTestFinished } from "vitest";

/**
 * Serves `routes` on a loopback port until the test ends. By path and query, or else by path, a route is a body,
 * `{ status, headers, body }`, or a request handler. `requestedUrls` records each request.
 */
export async function startWebServer(routes) {
  const requestedUrls = [];
  const server = createServer((request, response) => {
    requestedUrls.push(request.url);
    const path = request.url.replace(/\?.*/, "");
    const route = routes[request.url] ?? routes[path] ?? { status: 404 };
    if (typeof route === "function") return route(request, response);
    const {
      status = 200,
      headers,
      body,
    } = typeof route === "string" || Buffer.isBuffer(route) ? { body: route } : route;
    response.writeHead(status, { "content-type": getMimeType(path) ?? "text/html", ...headers }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, requestedUrls };
}

export const createRedirect = (location) => ({ status: 302, headers: { location } });
