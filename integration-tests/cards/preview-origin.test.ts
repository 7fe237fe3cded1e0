import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startServer } from "../../server/app/start-server";
import { createIsolatedEnv } from "../support/api";
import { openPage } from "../support/browser";
import { createTempDirectory, openStudio, startStudio } from "../support/studio";
import { createSitePage, getLiveHeading, openSite, SITE_FILES, uploadSite } from "./site-support";
import { clickInLivePage } from "./support";

const CHROME = "Mozilla/5.0 (Macintosh) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";
const SAFARI = "Mozilla/5.0 (Macintosh) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Safari/605.1.15";
const BLOCKED_REQUEST_ERRORS = /Content Security Policy|CORS|ERR_BLOCKED|ERR_FAILED|status of 40[34]/;

let studio;
beforeAll(async () => {
  studio = await openStudio();
});
afterAll(() => studio.close());

async function getPreviewUrl(serverUrl, asset, headers) {
  const response = await fetch(`${serverUrl}/api/previews/${asset}`, { headers, redirect: "manual" });
  return response.headers.get("Location");
}

/** Runs in a browser frame. Returns the text at `url`, or null if the frame cannot read it. */
const readUrl = (url) =>
  fetch(url).then(
    (response) => (response.ok ? response.text() : null),
    () => null,
  );

/** Runs in a browser frame. Returns whether the script at `src` could be loaded. */
const loadScript = (src) =>
  new Promise((resolve) => {
    const handlers = { onload: () => resolve(true), onerror: () => resolve(false) };
    document.head.append(Object.assign(document.createElement("script"), { src, ...handlers }));
  });

describe.each([
  ["a subdomain", CHROME, /^http:\/\/[0-9a-f]{32}\.localhost:/],
  ["a port", SAFARI, /^http:\/\/127\.0\.0\.1:/],
])("a preview on %s", (_, userAgent, originPattern) => {
  test("runs modules, root-relative URLs, fetch and localStorage, and follows links", async () => {
    const files = {
      ...SITE_FILES,
      "index.html": createSitePage("Welcome", '<script type="module" src="/js/main.js"></script>'),
      "js/main.js": `const visitCount = Number(localStorage.getItem("visits")) + 1;
        localStorage.setItem("visits", visitCount);
        const { loadName } = await import("./lazy.js");
        document.querySelector("h1").textContent = await loadName() + " " + visitCount;`,
      "js/lazy.js": 'export const loadName = async () => (await fetch("/name.html")).text();',
      "name.html": "Café",
    };
    const { page } = await openSite(studio, files, { userAgent });
    const heading = getLiveHeading(page, "Café 1");
    expect(await heading.evaluate(() => [origin, getComputedStyle(document.body).fontSize])).toEqual([
      expect.stringMatching(originPattern),
      "18px",
    ]);
    await clickInLivePage(page, page.frameLocator("iframe").getByRole("link", { name: "Visit" }));
    await getLiveHeading(page, "Find us").waitFor();
    await clickInLivePage(page, page.frameLocator("iframe").getByRole("link", { name: "Start" }));
    await getLiveHeading(page, "Café 2").waitFor();
  });

  test("cannot read the studio, its API or another site, even if the browser ignores its policy", async () => {
    const options = { userAgent, bypassCSP: true, expectedErrors: BLOCKED_REQUEST_ERRORS };
    const { page } = await openSite(studio, SITE_FILES, options);
    const [, frame] = page.frames();
    const otherAsset = await uploadSite(studio, { ...SITE_FILES, "secret.js": "// secret" });
    const otherPage = await page.context().newPage();
    await otherPage.goto(await getPreviewUrl(studio.url, otherAsset, { "User-Agent": userAgent }));
    const secretUrl = new URL("/secret.js", otherPage.url()).href;
    const apiUrl = `${studio.url}/api/workflows`;
    const createWorkflow = (url) =>
      fetch(url, { method: "POST", mode: "no-cors", body: '{"nodes":[],"edges":[]}' }).then(
        () => {},
        () => {},
      );
    const readStudioTitle = () =>
      Promise.resolve()
        .then(() => top.document.title)
        .catch((error) => error.name);
    const countWorkflows = async () => (await studio.get("/workflows")).length;
    const workflowCount = await countWorkflows();
    await otherPage.evaluate(() => localStorage.setItem("secret", "1"));

    expect(await frame.evaluate(readUrl, apiUrl)).toBe(null);
    expect(await frame.evaluate(readUrl, "/api/workflows")).toBe(null);
    expect(await frame.evaluate(readUrl, secretUrl)).toBe(null);
    expect(await frame.evaluate(readUrl, "/secret.js")).toBe(null);
    expect(await frame.evaluate(loadScript, secretUrl)).toBe(false);
    expect(await frame.evaluate(readStudioTitle)).toBe("SecurityError");
    expect(await frame.evaluate(() => localStorage.length)).toBe(0);
    await frame.evaluate(createWorkflow, apiUrl);
    expect(await countWorkflows()).toBe(workflowCount);

    // The positive control: each probe succeeds from the origin that owns its target.
    expect(await page.evaluate(readUrl, apiUrl)).toContain("name");
    expect(await otherPage.evaluate(readUrl, secretUrl)).toBe("// secret");
    expect(await otherPage.evaluate(loadScript, secretUrl)).toBe(true);
    expect(await page.evaluate(readStudioTitle)).toContain("Burnish");
    await page.evaluate(createWorkflow, apiUrl);
    expect(await countWorkflows()).toBe(workflowCount + 1);
  });
});

test("a preview sends no request to another server on this machine", async () => {
  const requestUrls = [];
  const listener = createServer((request, response) => {
    requestUrls.push(request.url);
    response.end();
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => listener.close().closeAllConnections());
  const previewUrl = await getPreviewUrl(studio.url, await uploadSite(studio), { "User-Agent": CHROME });
  for (const bypassCSP of [false, true]) {
    const page = await openPage(previewUrl, { bypassCSP, expectedErrors: BLOCKED_REQUEST_ERRORS });
    await page.evaluate(readUrl, `http://127.0.0.1:${listener.address().port}/${bypassCSP ? "control" : "blocked"}`);
  }
  expect(requestUrls).toEqual(["/control"]);
});

test("a preview's policy allows https sources only when the page network is on", async () => {
  const readPolicy = async (server) => {
    const { asset } = await server.upload("page.html", "<p>Hi</p>");
    return (await fetch(`${server.url}/api/previews/${asset}`)).headers.get("Content-Security-Policy");
  };
  const offlinePolicy = await readPolicy(studio);
  expect(offlinePolicy).toContain("default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:;");
  const onlinePolicy = await readPolicy(await startStudio({ BURNISH_PAGE_NETWORK: "public" }));
  expect(onlinePolicy).toBe(offlinePolicy.replace("blob:", "blob: https:"));
});

test("BURNISH_PREVIEW_URL gives each site a subdomain of that address, which the studio may frame", async () => {
  const proxiedStudio = await startStudio({ BURNISH_PREVIEW_URL: "https://previews.example" });
  expect(await getPreviewUrl(proxiedStudio.url, await uploadSite(proxiedStudio))).toMatch(
    /^https:\/\/[0-9a-f]{32}\.previews\.example\/$/,
  );
  expect((await fetch(proxiedStudio.url)).headers.get("Content-Security-Policy")).toContain(
    "frame-src 'self' https://*.previews.example",
  );
  await expect(proxiedStudio.restart({ BURNISH_PREVIEW_URL: "previews" })).rejects.toThrow("is “previews”");
});

test("with a token, a preview works for the designer, refuses others, and cannot navigate to the API", async () => {
  const dir = createTempDirectory();
  // This IPv4-mapped loopback address requires a token, and browsers treat it as a remote host. No port is exposed.
  const server = await startServer({ dir, port: 0, host: "::ffff:127.0.0.1", env: createIsolatedEnv(dir) });
  onTestFinished(server.close);
  const headers = { Authorization: `Bearer ${server.token}` };
  const upload = await fetch(`${server.url}/api/assets?name=a.html`, {
    method: "POST",
    headers,
    body: "<h1>Private</h1>",
  });
  const { asset } = await upload.json();
  expect((await fetch(await getPreviewUrl(server.url, asset, headers))).status).toBe(401);

  const page = await openPage(`${server.url}/?token=${server.token}`, {
    expectedErrors: /status of 403|Origin-Agent-Cluster/,
  });
  const addFrame = (src) => document.body.append(Object.assign(document.createElement("iframe"), { src }));
  await page.evaluate(addFrame, `/api/previews/${asset}`);
  await getLiveHeading(page, "Private").waitFor();
  const responsePromise = page.waitForResponse(/\/api\/health/);
  await page.frames()[1].evaluate((url) => location.assign(url), `${server.url}/api/health`);
  expect((await responsePromise).status()).toBe(403);
});
