import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { afterAll, expect, test, vi } from "vitest";
import { Site } from "../../server/sites/site";
import { Downloader } from "../../server/sites/url/downloader";
import { createPageHtml, createSwatch } from "../pages/support";
import { INTER_FONT_PATH } from "../support/fonts";
import { openStudio } from "../support/studio";
import { createRedirect, startWebServer } from "../support/web-server";

const studio = await openStudio();
afterAll(studio.close);
const [RED_PNG, BLUE_PNG] = await Promise.all(["red", "blue"].map(createSwatch));

const requestImport = (url, maxPages = undefined) =>
  studio.call("POST", "/assets/from-url?wait=true", { url, maxPages });

async function importSite(url, maxPages = undefined) {
  const result = await studio.post("/assets/from-url?wait=true", { url, maxPages });
  const site = await Site.load(studio.services.assets, result.asset);
  return { ...result, site, paths: [...site.files.keys()].sort() };
}

test("a page keeps its served bytes, and brings the files of every state and width", async () => {
  const html = createPageHtml(
    `<h1>Quay café</h1><div style="height:3000px"></div><img id=late data-original="/img/late.png" width=99 height=99>
    <img src="img/a.png" srcset="img/a.png 1x, img/a@2x.png 2x"><img src="img/gone.png"><a href="about">About</a><script src="app.js"></script>`,
    "",
    '<link rel=stylesheet href="css/site.css?v=3">',
  ).replaceAll("\n", "\r\n");
  const css = '@import "type.css";\nh1:hover{background:url(../img/hover.png)}';
  const { origin } = await startWebServer({
    "/": { headers: { "content-type": "text/html" }, body: html },
    "/css/site.css": { headers: { "content-encoding": "gzip" }, body: gzipSync(css) },
    "/css/type.css": '@import "site.css?v=3"; h1{color:teal}',
    "/app.js":
      "new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && (late.src = late.dataset.original)).observe(late)",
    ...Object.fromEntries(["a", "a@2x", "hover", "late"].map((name) => [`/img/${name}.png`, RED_PNG])),
  });
  const { site, paths, ...result } = await importSite(origin);
  expect(paths).toEqual([
    "app.js",
    "css/site.css",
    "css/type.css",
    "img/a.png",
    "img/a@2x.png",
    "img/hover.png",
    "img/late.png",
    "index.html",
  ]);
  expect([await site.readText("index.html"), await site.readText("css/site.css")]).toEqual([html, css]);
  expect(result).toMatchObject({
    type: "page",
    path: "index.html",
    pages: ["index.html"],
    missing: [`${origin}/img/gone.png`],
    match: 1,
    copies: [{ method: "source" }],
    warnings: [expect.stringMatching(/gone.png .*status 404/), expect.stringContaining("links to 1 other page")],
  });
});

test("the stylesheets, fonts and images of other origins become files of the copy", async () => {
  const remoteFiles = {
    "https://fonts.example/css2?family=House": [
      "text/css",
      "@font-face{font-family:House;src:url(//static.example/s/house)}",
    ],
    "https://static.example/s/house": ["font/woff2", readFileSync(INTER_FONT_PATH)],
    "https://static.example/photo?id=1": ["image/png", RED_PNG],
    "https://static.example/photo?id=2": ["image/png", BLUE_PNG],
  };
  // No test can reach a public origin, so their responses are replaced before any address is resolved.
  const { download } = Downloader.prototype;
  vi.spyOn(Downloader.prototype, "download").mockImplementation(async function (url, options) {
    const [mimeType, body] = remoteFiles[url.href] ?? [];
    const headers = { "content-type": mimeType, "access-control-allow-origin": "*" };
    return body
      ? { url, status: 200, headers, mimeType, body: Buffer.from(body), redirectOrigins: [] }
      : download.call(this, url, options);
  });
  const { origin } = await startWebServer({
    "/": createRedirect("/shop/"),
    "/shop/": {
      headers: { "content-type": "text/html; charset=windows-1251" },
      body: Buffer.from(
        createPageHtml(
          '<h1>Quay \xc4\xe0</h1><img src="https://static.example/photo?id=1"><img src="https://static.example/photo?id=2">',
          "h1{font-family:House}",
          '<link rel=stylesheet href="https://fonts.example/css2?family=House">',
        ),
        "latin1",
      ),
    },
  });
  const { site, paths, ...result } = await importSite(origin);
  expect(result).toMatchObject({
    path: "shop/index.html",
    match: 1,
    missing: [],
    warnings: [],
    copies: [{ method: "source" }],
  });
  expect(paths).toEqual([
    "external/fonts.example/css2.css",
    "external/static.example/photo-2.png",
    "external/static.example/photo.png",
    "external/static.example/s/house.woff2",
    "shop/index.html",
  ]);
  expect(await site.readText("shop/index.html")).toContain(
    '<h1>Quay Да</h1><img src="../external/static.example/photo.png">',
  );
  expect(await site.readText(paths[0])).toContain("url(../static.example/s/house.woff2)");
});

test("a page that scripts build is copied once as rendered, with the state that only scripts hold", async () => {
  const script = `const sendQuery = (body) => fetch("/graphql", { method: "POST", body }).then((response) => response.json());
    const items = [...(await sendQuery("gull")), ...(await sendQuery("rope"))];
    document.head.appendChild(document.createElement("style")).sheet.insertRule("li{color:crimson;font-size:40px}");
    root.innerHTML += items.map((item) => "<li>" + item + "</li>").join("") + "<img src=/a.png><canvas></canvas><p></p><input>";
    root.querySelector("p").attachShadow({ mode: "open" }).innerHTML = "<b>Shadow</b>";
    root.querySelector("canvas").getContext("2d").fillRect(10, 10, 80, 80);
    root.querySelector("input").value = "Typed";`;
  const { origin } = await startWebServer({
    "/": createPageHtml(
      '<noscript>Enable scripts</noscript><div id=root></div><script type=module src="/app.js"></script>',
    ),
    "/app.js": script,
    "/a.png": RED_PNG,
    "/graphql": (request, response) =>
      request.on("data", (body) => setTimeout(() => response.end(JSON.stringify([String(body)])), 150)),
  });
  const { site, paths, match, copies, warnings } = await importSite(origin);
  const html = await site.readText("index.html");
  expect([paths, match, copies[0].method]).toEqual([["a.png", "index.html"], 1, "snapshot"]);
  expect(html.match(/<li>\w+|<(no)?script/g)).toEqual(["<li>gull", "<li>rope"]);
  expect(warnings).toEqual([expect.stringContaining("without scripts: index.html")]);
});

test("a source that renders differently without its server gives way to the snapshot", async () => {
  const { origin } = await startWebServer({
    "/": createPageHtml(`<p>Fresh fish from the quay every morning: <b id=price></b></p>
      <script>fetch("/price", { method: "POST" }).then((response) => response.ok && (price.textContent = "12 euros"))</script>`),
    "/price": "",
  });
  expect(await importSite(origin)).toMatchObject({ match: 1, copies: [{ method: "snapshot" }] });
});

test("a copy that neither method reproduces has a low match and a warning, although most pixels are white", async () => {
  const { origin } = await startWebServer({
    "/": createPageHtml(`<div id=host style="height:800px"></div><script>
      if (location.hostname === "127.0.0.1") host.attachShadow({ mode: "closed" }).innerHTML = "<p>Private text</p>"</script>`),
  });
  const { match, warnings } = await importSite(origin);
  expect([match, warnings[0]]).toEqual([
    0,
    expect.stringContaining("differs visibly from the live site on index.html (0%)"),
  ]);
});

test("maxPages adds the nearest pages of the origin, and their links lead to the copies", async () => {
  const routes = {
    "/about": createPageHtml('<a href="/">Home</a> <a href="/team/">Team</a>'),
    "/old": createPageHtml("<script>location.replace('/news.php?page=2')</script>"),
    "/news.php": createPageHtml('<a href="/about#story">About</a>'),
    "/team/": createPageHtml("Team"),
    "/menu": { headers: { "content-type": "application/pdf" }, body: "%PDF" },
  };
  const { origin, requestedUrls } = await startWebServer(routes);
  const hrefs = ["/index.html", `${origin}/about`, "/menu", "/broken", "/old", "mailto:a@site.example"];
  routes["/"] = createPageHtml(hrefs.map((href) => `<a href="${href}">Link</a>`).join(" "));
  const { site, pages, match, warnings } = await importSite(origin, 3);
  const listHrefs = async (path) => [...(await site.readText(path)).matchAll(/href="(.*?)"/g)].map(([, href]) => href);
  expect([pages, match]).toEqual([["index.html", "about.html", "news.html"], 1]);
  expect(await Promise.all(pages.map(listHrefs))).toEqual([
    ["/index.html", "about.html", "/menu", "/broken", "news.html", "mailto:a@site.example"],
    ["/", "/team/"],
    ["about.html#story"],
  ]);
  expect(warnings).toEqual([
    expect.stringMatching(/broken: .* status 404/),
    expect.stringContaining("links to 1 other page"),
  ]);
  expect(requestedUrls).not.toContain("/team/");
});

test("neither a page nor a redirect reaches another origin on this machine", async () => {
  const otherServer = await startWebServer({ "/": createPageHtml("Other"), "/a.png": RED_PNG });
  const { origin } = await startWebServer({
    "/": createPageHtml(`<p>Quay</p><img src="${otherServer.origin}/a.png"><img src="/moved.png"><iframe src="${otherServer.origin}/"></iframe>
      <script>fetch("${otherServer.origin}/data").catch(() => {})</script>`),
    "/moved.png": createRedirect(`${otherServer.origin}/a.png`),
    "/moved": createRedirect(otherServer.origin),
  });
  const { missing, warnings } = await importSite(origin);
  expect(missing).toEqual([`${otherServer.origin}/a.png`, `${otherServer.origin}/data`, `${origin}/moved.png`].sort());
  expect(warnings).toContainEqual(expect.stringContaining("not the origin that you typed"));
  expect(await requestImport(`${origin}/moved`)).toMatchObject({
    status: 403,
    body: { error: { message: expect.stringContaining("it redirects to") } },
  });
  expect(otherServer.requestedUrls).toEqual([]);
});

test("the studio's own address is refused by each of its names", async () => {
  const { port } = new URL(studio.url);
  for (const host of ["127.0.0.1", "localhost", "preview.localhost"]) {
    const { status, body } = await requestImport(`http://${host}:${port}/`);
    expect([status, body.error.message]).toEqual([403, expect.stringContaining("Burnish’s own address")]);
  }
});

test.each([
  ["/nowhere", 404, "There is no such page"],
  ["/a.png", 400, "it is image/png, not an HTML page"],
  ["/account", 400, "redirects to the login page"],
  ["/private", 400, "It needs a login"],
  ["/blank", 422, "it renders blank"],
  ["/loop", 502, "redirects more than 10 times"],
  ["/huge", 413, "larger than 25.0 MB"],
])("%s is refused with status %i", async (path, expectedStatus, expectedMessage) => {
  const { origin } = await startWebServer({
    "/a.png": RED_PNG,
    "/account": createRedirect("/session/new"),
    "/session/new": createPageHtml("<input type=password>"),
    "/private": { status: 403 },
    "/blank": createPageHtml("<div id=root></div>"),
    "/loop": createRedirect("/loop"),
    "/huge": (_, response) => response.writeHead(200, { "content-length": 10 ** 9 }).write("<"),
  });
  const { status, body } = await requestImport(origin + path);
  expect([status, body.error.message]).toEqual([expectedStatus, expect.stringContaining(expectedMessage)]);
});

test("a password in the address is sent to its origin, and is not in the response", async () => {
  const { origin } = await startWebServer({
    "/": ({ headers }, response) =>
      response
        .writeHead(headers.authorization === `Basic ${btoa("ada:s@fe")}` ? 200 : 401, { "www-authenticate": "Basic" })
        .end(createPageHtml("Staging")),
  });
  expect((await requestImport(origin)).body.error.message).toContain("name:password@");
  const { status, body } = await requestImport(origin.replace("//", "//ada:s%40fe@"));
  expect([status, JSON.stringify(body).includes("ada:")]).toEqual([200, false]);
});

test("an import reports its stage, and Stop closes its connection", async () => {
  let isConnectionClosed = false;
  const { origin, requestedUrls } = await startWebServer({
    "/": (_, response) => response.on("close", () => (isConnectionClosed = true)),
  });
  const { status, body } = await studio.call("POST", "/assets/from-url", { url: origin });
  await expect.poll(() => requestedUrls).toEqual(["/"]);
  expect([status, await studio.get(`/url-imports/${body.jobId}`)]).toMatchObject([
    202,
    { status: "running", stage: expect.stringMatching(/^Loading/) },
  ]);
  expect(await studio.post(`/url-imports/${body.jobId}/stop`)).toMatchObject({ status: "cancelled" });
  await expect.poll(() => isConnectionClosed).toBe(true);
});
