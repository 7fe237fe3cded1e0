import { once } from "node:events";
import { request } from "node:http";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startServer } from "../../server/app/start-server";
import { isLoopbackName } from "../../server/http/access";
import { createIsolatedEnv } from "../support/api";
import { createTempDirectory, openStudio } from "../support/studio";

/** Uses `node:http`, because `fetch` does not allow a custom `Host` header. */
async function sendRequest(url, path, headers = {}, method = "GET") {
  const clientRequest = request({
    host: "127.0.0.1",
    port: new URL(url).port,
    path,
    method,
    headers,
    agent: false,
  }).end();
  const [response] = await once(clientRequest, "response");
  return {
    status: response.statusCode,
    headers: response.headers,
    body: Buffer.concat(await response.toArray()).toString(),
  };
}

describe("on loopback", () => {
  let studio;
  beforeAll(async () => {
    studio = await openStudio();
  });
  afterAll(() => studio.close());

  test("same-origin requests and requests without an Origin are accepted", async () => {
    expect((await sendRequest(studio.url, "/api/health")).status).toBe(200);
    expect(
      (await sendRequest(studio.url, "/api/health", { Origin: studio.url, "Sec-Fetch-Site": "same-origin" })).status,
    ).toBe(200);
  });

  test.each([
    { Host: "rebound.example" },
    { Host: "localhost.rebound.example:4747" },
    { Origin: "https://elsewhere.example" },
    { Origin: "http://127.0.0.1:1" },
    { Origin: "null" },
    { "Sec-Fetch-Site": "cross-site" },
    { "Sec-Fetch-Site": "same-site" },
  ])("a request with the headers %o is rejected", async (headers) => {
    const { status, body } = await sendRequest(studio.url, "/api/workflows", headers);
    expect([status, JSON.parse(body).error.code]).toEqual([403, "forbidden"]);
  });

  test("the studio cannot be framed, and an uploaded page has an opaque origin", async () => {
    expect((await sendRequest(studio.url, "/w/any")).headers["content-security-policy"]).toContain(
      "frame-ancestors 'none'",
    );
    const { asset } = await studio.upload("page.html", "<script>fetch('/api/workflows')</script>");
    const policy = (await sendRequest(studio.url, `/api/assets/${asset}`)).headers["content-security-policy"];
    expect(policy).toMatch(/sandbox allow-scripts;/);
    expect(policy).not.toMatch(/allow-same-origin|https:|'self'/);
  });

  test.each(["/api/assets/..%2Fburnish.db", "/static/..%2F..%2Fserver%2Fburnish.js", "/api/assets/x", "/api/nothing"])(
    "%s is a 404",
    async (path) => {
      expect((await sendRequest(studio.url, path)).status).toBe(404);
    },
  );

  test("an upload over the size limit is rejected before it is read", async () => {
    const { status, body } = await sendRequest(
      studio.url,
      "/api/assets?name=a.png",
      { "Content-Length": 101 * 2 ** 20 },
      "POST",
    );
    expect([status, JSON.parse(body).error.message]).toEqual([413, expect.stringContaining("100 MB")]);
  });
});

test("a server on a non-loopback host requires its token", async () => {
  const dir = createTempDirectory();
  // `isLoopbackName` does not match this IPv4-mapped loopback address, so a token is required but no port is exposed.
  const server = await startServer({ dir, port: 0, host: "::ffff:127.0.0.1", env: createIsolatedEnv(dir) });
  onTestFinished(server.close);
  const getStatus = async (headers) =>
    (await sendRequest(server.url, "/api/workflows", { Host: "studio.example", ...headers })).status;
  expect(await getStatus({})).toBe(401);
  expect(await getStatus({ Authorization: "Bearer guess" })).toBe(401);
  expect(await getStatus({ Authorization: `Bearer ${server.token}` })).toBe(200);

  const redirectResponse = await sendRequest(server.url, `/?token=${server.token}`);
  expect(redirectResponse.headers.location).toBe("/");
  expect(await getStatus({ Cookie: redirectResponse.headers["set-cookie"][0].split(";")[0] })).toBe(200);
});

test("isLoopbackName accepts loopback hosts and rejects similar names", () => {
  expect(
    ["localhost", "LOCALHOST:80", "127.0.0.1:4747", "::1", "[::1]:4747"].filter((name) => !isLoopbackName(name)),
  ).toEqual([]);
  expect(["0.0.0.0", "::", "192.168.1.2", "127.0.0.1.example", "localhost@example", ""].filter(isLoopbackName)).toEqual(
    [],
  );
});
