import { createSocket } from "node:dgram";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright";
import { expect, onTestFinished, test } from "vitest";
import { requireBrowser } from "../../server/render/browser/find-browser";
import { createTempDirectory } from "../support/studio";
import { createPageHtml, createRendererFixture, createSwatch, getPixel, RED, WHITE } from "./support";

const ROUTES = [
  "fetch",
  "img",
  "css",
  "prefetch",
  "beacon",
  "events",
  "socket",
  "worker",
  "iframe",
  "form",
  "popup",
  "named",
  "stun",
  "redirect",
];

/** Starts HTTP and UDP listeners on loopback, which record each connection and route in `receivedRoutes`. */
async function startListener() {
  const receivedRoutes = new Set();
  const server = createServer((request, response) => {
    receivedRoutes.add(request.url.slice(1));
    response.end();
  });
  server.on("connection", () => receivedRoutes.add("connection"));
  const udpSocket = createSocket("udp4", () => receivedRoutes.add("stun"));
  await Promise.all([
    once(server.listen(0, "127.0.0.1"), "listening"),
    once(udpSocket.bind(0, "127.0.0.1"), "listening"),
  ]);
  onTestFinished(() => {
    udpSocket.close();
    server.close().closeAllConnections();
  });
  return { receivedRoutes, server, port: server.address().port, udpPort: udpSocket.address().port };
}

function createRequestingPage({ port, udpPort }) {
  const origin = `http://127.0.0.1:${port}`;
  return createPageHtml(`<img alt="" src="${origin}/img"><link rel=stylesheet href="${origin}/css"><link rel=prefetch href="${origin}/prefetch">
    <link rel=preconnect href="https://127.0.0.1:${port}"><iframe src="${origin}/iframe"></iframe><iframe name=sink></iframe>
    <form action="${origin}/form" method=post target=sink></form>
    <script>
      fetch("${origin}/fetch", { mode: "no-cors" }).catch(() => {});
      fetch("http://localhost:${port}/named", { mode: "no-cors" }).catch(() => {});
      navigator.sendBeacon("${origin}/beacon");
      new EventSource("${origin}/events");
      new WebSocket("ws://127.0.0.1:${port}/socket");
      new Worker(URL.createObjectURL(new Blob(['fetch("${origin}/worker", { mode: "no-cors" }).catch(() => {})'])));
      document.forms[0].submit();
      open("${origin}/popup");
      const iceServers = [{ urls: "stun:127.0.0.1:${udpPort}" }, { urls: "turn:127.0.0.1:${port}?transport=tcp", username: "a", credential: "b" }];
      const peer = new RTCPeerConnection({ iceServers });
      peer.createDataChannel("");
      peer.setLocalDescription();
      window.navigateAway = () => { location.href = "${origin}/redirect" };
      console.log("tried");
    </script>`);
}

/** Writes a red image to a temporary directory, and returns a page that shows it as a background and in a frame. */
async function createLocalFilePage() {
  const directory = createTempDirectory();
  writeFileSync(join(directory, "private.png"), await createSwatch("red"));
  const url = pathToFileURL(join(directory, "private.png"));
  const html = createPageHtml(`<div style="height:100px;background:url(${url})"></div><iframe src="${url}"></iframe>`);
  return { directory, html };
}

/** One point in the background and one in the frame of `createLocalFilePage`. */
const IMAGE_POINTS = [
  [4, 4],
  [6, 106],
];

async function openUnguardedTab() {
  const browser = await chromium.launch({ executablePath: requireBrowser({ process: process.env, file: {} }) });
  onTestFinished(() => browser.close());
  return browser.newPage();
}

test("in an unguarded browser, the test page shows its local file", async () => {
  const { directory, html } = await createLocalFilePage();
  writeFileSync(join(directory, "page.html"), html);
  const tab = await openUnguardedTab();
  await tab.goto(pathToFileURL(join(directory, "page.html")).href);
  const png = await tab.screenshot();
  expect(await Promise.all(IMAGE_POINTS.map(([x, y]) => getPixel(png, x, y)))).toEqual([RED, RED]);
});

test("in an unguarded browser, the test page reaches its listener by every route", async () => {
  const listener = await startListener();
  const tab = await openUnguardedTab();
  await tab.goto(`http://127.0.0.1:${listener.port}/start`);
  await tab.setContent(createRequestingPage(listener));
  await expect.poll(() => ROUTES.filter((route) => !listener.receivedRoutes.has(route))).toEqual(["redirect"]);
  await tab.evaluate("navigateAway()");
  await expect.poll(() => listener.receivedRoutes.has("redirect")).toBe(true);
});

for (const mode of ["public", "off"]) {
  const { capture, getColorAt } = createRendererFixture({ BURNISH_PAGE_NETWORK: mode });

  test(`with the page network ${mode}, a page cannot reach loopback by any route`, async () => {
    const listener = await startListener();
    const result = await capture(`${createRequestingPage(listener)}<script>onload = navigateAway</script>`);
    expect(result.console_logs).toContain("[log] tried");
    expect(result.findings).toContainEqual({
      kind: "failed-request",
      message: expect.stringContaining("/css did not load"),
    });
    expect([...listener.receivedRoutes]).toEqual([]);
  });

  test(`with the page network ${mode}, a page cannot show a local file`, async () => {
    const { desktop } = await capture((await createLocalFilePage()).html);
    expect(await Promise.all(IMAGE_POINTS.map(([x, y]) => getColorAt(desktop, x, y)))).toEqual([WHITE, WHITE]);
  });
}
