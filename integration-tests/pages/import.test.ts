import { TextDecoder } from "@exodus/bytes/encoding.js";
import { strToU8, unzipSync, zipSync } from "fflate";
import sharp from "sharp";
import { afterAll, describe, expect, test } from "vitest";
import { buildPreviewPolicy } from "../../server/sites/preview-policy";
import { loadPage } from "../../server/sites/site";
import { createZip, readZip, uploadSite } from "../sites/support";
import { openStudio } from "../support/studio";
import {
  BLUE,
  createPageHtml,
  createSwatch,
  GREEN,
  getPixel,
  NEVER_ABORTED_SIGNAL,
  RED,
  toDataUri,
  WHITE,
} from "./support";

const studio = await openStudio();
afterAll(studio.close);

const uploadAndRead = async (name, bytes) =>
  String(await studio.get(`/assets/${(await studio.upload(name, bytes)).asset}`));
const getUploadError = async (name, bytes) =>
  (await studio.call("POST", `/assets?name=${name}`, Buffer.from(bytes))).body.error.message;
const exportAsset = (asset, format) => studio.get(`/assets/${asset}/export?format=${format}`);

describe("an HTML file", () => {
  test.each([createPageHtml("<p>Crème “brûlée” $& {{x}}</p>").replaceAll("\n", "\r\n"), "<nav>A fragment"])(
    "in UTF-8 is stored byte for byte",
    async (html) => {
      expect(await uploadAndRead("Page.HTML", html)).toBe(html);
    },
  );

  test.each([
    ["Windows-1252", Buffer.from("<p>Cr\xe8me \x80</p>", "latin1"), "Crème €"],
    ["an encoding that it declares", Buffer.from("<meta charset=shift_jis><p>\x93\xfa\x96\x7b</p>", "latin1"), "日本"],
    ["UTF-16", Buffer.from("\ufeff<p>Crème €</p>", "utf16le"), "Crème €"],
  ])("in %s keeps its bytes, and is served with its charset", async (_, bytes, text) => {
    const { asset } = await studio.upload("page.html", bytes);
    const response = await fetch(`${studio.url}/api/assets/${asset}`);
    const charset = response.headers.get("Content-Type").split("charset=")[1];
    expect(new TextDecoder(charset).decode(await response.arrayBuffer())).toContain(`<p>${text}</p>`);
    expect(String(await studio.get(`/assets/${asset}/text`))).toContain(`<p>${text}</p>`);
    expect(await exportAsset(asset, "html")).toEqual(bytes);
  });

  test("in UTF-8 that declares another charset renders, previews and exports as UTF-8", async () => {
    const html =
      '<meta http-equiv=Content-Type content="text/html; charset=iso-8859-1"><script>console.log("é")</script>';
    const { asset } = await studio.upload("pasted.html", html);
    expect((await studio.services.renderer.capture(html, NEVER_ABORTED_SIGNAL)).console_logs).toEqual(["[log] é"]);
    expect((await fetch(`${studio.url}/api/assets/${asset}`)).headers.get("Content-Type")).toMatch(/utf-8/i);
    expect(String(await exportAsset(asset, "html"))).toBe('<meta charset="utf-8"><script>console.log("é")</script>');
  });

  test("lists the referenced files that are missing", async () => {
    const html =
      '<link rel=stylesheet href="css/site.css?v=2"><img src="my%20photo.jpg"><img src="{{photo}}"><img src="https://cdn.invalid/a.png"><a href="next.html">';
    expect((await studio.upload("page.html", html)).missing).toEqual(["css/site.css", "my photo.jpg"]);
  });

  test("that is empty, binary or too large is rejected with the cause", async () => {
    expect(await getUploadError("a.html", " \n")).toBe("a.html is empty.");
    expect(await getUploadError("a.html", await createSwatch("red"))).toContain("is not HTML");
    expect(await getUploadError("a.html", Buffer.alloc(26 * 1024 * 1024, "a"))).toContain("at most 25 MB");
  });

  test("is served with inline and https sources only when the page network is on", () => {
    expect(buildPreviewPolicy({ process: {}, file: {} })).toBe(
      "sandbox allow-scripts; default-src 'unsafe-inline' 'unsafe-eval' data: blob: https:; form-action 'none'",
    );
  });

  test("is served without the studio's origin, and with the network off from inline sources only", async () => {
    const { asset } = await studio.upload("page.html", "<p>Hi</p>");
    const svgImage = await studio.upload("a.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>');
    for (const path of [`assets/${asset}`, `assets/${asset}/export`, `assets/${svgImage.asset}`]) {
      expect((await fetch(`${studio.url}/api/${path}`)).headers.get("Content-Security-Policy"), path).toBe(
        "sandbox allow-scripts; default-src 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'none'",
      );
    }
  });
});

describe("a zip", () => {
  test("looks the same from its files and as one self-contained file", async () => {
    const body = `<div id=a></div><img alt="" srcset="img/Cafe\u0301%201.png 1x, img/none.png 2x"><div id=c></div><div id=d></div><div id=e></div>
      <svg><use href="icons.svg#box"/></svg><script type=module src="js/main.js"></script>`;
    const head = '<link rel=stylesheet href="/css/site.css"><script defer src="js/late.js"></script>';
    const { asset, missing } = await studio.upload(
      "site.zip",
      createZip({
        "__MACOSX/Site/._index.html": "\0",
        "Site/.DS_Store": "\0",
        "Site/about.html": "<p>Another page</p>",
        "Site/index.html": createPageHtml(body, "div,img,svg{display:block;width:20px;height:20px}", head),
        "Site\\css\\site.css":
          '/* url(old.png) */ @import "parts/more.css" screen; #a{background:url( "../IMG/red.png?v=1" )} p::after{content:"</style>"}',
        "Site/css/parts/more.css":
          "@import url(../site.css); #c{background:green} @font-face{font-family:A;src:url(../../a.woff2)}",
        "Site/img/red.png": await createSwatch("red"),
        "Site/img/Café 1.png": await createSwatch("blue"),
        "Site/js/late.js": 'd.style.background = "red" // </script>',
        "Site/js/main.js": 'import { color } from "./color.js"; e.style.background = color',
        "Site/js/color.js": 'export const color = "blue"',
        "Site/icons.svg":
          '<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><symbol id="box"><rect width="20" height="20" fill="green"/></symbol></svg>',
      }),
    );
    expect(missing).toEqual(["a.woff2", "img/none.png"]);
    const { renderer, assets } = studio.services;
    for (const page of [await loadPage(assets, asset), String(await studio.get(`/assets/${asset}`))]) {
      const png = await renderer.renderImage(page, { scale: 1 }, NEVER_ABORTED_SIGNAL);
      const colors = await Promise.all([10, 30, 50, 70, 90, 110].map((y) => getPixel(png, 10, y)));
      expect(colors).toEqual([RED, BLUE, GREEN, RED, BLUE, GREEN]);
    }
  });

  test.each([
    [["index.html", "about.html", "blog/index.html"]],
    [["home.html", "404.html", "about.html"]],
    [["a.html", "b.html"]],
    [["en/index.html", "404.html"]],
    [["dist/index.html", "app/index.html", "src/index.html"]],
  ])("with the pages %j keeps all, and starts on the first", async (pages) => {
    const files = Object.fromEntries(pages.toReversed().map((path) => [path, `<p>${path}`]));
    expect(await uploadSite(studio, files)).toMatchObject({ type: "page", path: pages[0], pages, missing: [] });
  });

  test("of a project starts on its build, whose absolute URLs resolve", async () => {
    const upload = await uploadSite(studio, {
      "index.html": '<script type="module" src="/src/main.tsx"></script>',
      "src/main.tsx": "",
      "dist/index.html": '<script type="module" src="/assets/main.js"></script>',
      "dist/assets/main.js": "",
      "dist/blog/post.html": '<img src="lost.png">',
    });
    expect(upload).toMatchObject({ path: "dist/index.html", missing: ["dist/blog/lost.png"] });
  });

  test("is imported without credentials, version control data and unused packages", async () => {
    const keptFiles = {
      "index.html": '<link rel="stylesheet" href="node_modules/@ui/kit/kit.css">',
      "node_modules/@ui/kit/kit.css": "a {}",
      "node_modules/@ui/kit/demo.html": "<p>Demo",
      ".env.example": "KEY=",
      ".well-known/security.txt": "Contact",
    };
    const skippedPaths = [".env", ".env.local", ".git/config", "certs/site.pem", "node_modules/@ui/other/a.js"];
    const skippedFiles = Object.fromEntries(skippedPaths.map((path) => [path, "secret"]));
    const { asset, ...upload } = await uploadSite(studio, { ...keptFiles, ...skippedFiles });
    expect(upload).toMatchObject({
      pages: ["index.html"],
      missing: [],
      skipped: [".env", ".env.local", ".git/", "certs/site.pem", "node_modules/"],
    });
    expect(readZip(await exportAsset(asset, "zip"))).toEqual(keptFiles);
  });

  test("with too many pages or files is rejected", async () => {
    const createEmptyFiles = (count, extension) =>
      zipSync(Object.fromEntries(Array.from({ length: count }, (_, index) => [index + extension, new Uint8Array()])), {
        level: 0,
      });
    expect(await getUploadError("a.zip", createEmptyFiles(5_001, ".html"))).toContain("the maximum is 5,000 pages");
    expect(await getUploadError("a.zip", createEmptyFiles(20_001, ".css"))).toContain("the maximum is 20,000 files");
  });

  test("is rejected if it has no page, is corrupt or has a path traversal", async () => {
    expect(await getUploadError("a.zip", createZip({ "a.css": "" }))).toContain("no page among these files");
    expect(await getUploadError("a.zip", createZip({ "index.html": "a" }).slice(0, 40))).toContain("damaged");
    const alteredZip = Buffer.from(zipSync({ "index.html": strToU8("<p>Intact") }, { level: 0 }));
    alteredZip.write("Broken", alteredZip.indexOf("Intact"));
    expect(await getUploadError("a.zip", alteredZip)).toContain("damaged");
    expect(await getUploadError("a.zip", createZip({ "index.html": "a", "x/../../b.css": "" }))).toContain(
      "outside itself",
    );
  });

  test("is rejected if it expands beyond the size limit, regardless of its declared size", async () => {
    const createZipWithDeclaredSize = (size) => {
      const bytes = Buffer.from(zipSync({ "index.html": strToU8("a".repeat(1_000_000)) }));
      bytes.writeUInt32LE(size, bytes.indexOf("PK\x01\x02") + 24);
      return bytes;
    };
    expect(await getUploadError("a.zip", createZipWithDeclaredSize(2 ** 31))).toContain("the maximum is 500.0 MB");
    expect(await getUploadError("a.zip", createZipWithDeclaredSize(10))).toContain("damaged");
    const repeatedImageZip = createZip({
      "index.html": "<img src=a.png>".repeat(5_000),
      "a.png": Buffer.alloc(1_000_000),
    });
    const { asset } = await studio.upload("a.zip", repeatedImageZip);
    expect((await studio.call("GET", `/assets/${asset}`)).body.error.message).toContain("too much for one file");
  });
});

describe("a page is exported", async () => {
  const redPng = await createSwatch("red");
  const html = createPageHtml(
    `<div style="height:100vh;background:url(${toDataUri(redPng)})"></div><img alt="" src="${toDataUri(redPng)}"><p style="height:900px">End</p>`,
  );
  const { asset } = await studio.upload("page.html", html);

  test("as one HTML file with a sanitized name", async () => {
    const response = await fetch(
      `${studio.url}/api/assets/${asset}/export?name=${encodeURIComponent('../My "page".html')}`,
    );
    expect(await response.text()).toBe(html);
    expect(response.headers.get("Content-Disposition")).toBe("attachment; filename*=UTF-8''My%20-page.html");
  });

  test("as a zip with each image once, which imports as the same page", async () => {
    const bytes = await exportAsset(asset, "zip");
    const files = unzipSync(bytes);
    expect(Object.keys(files)).toEqual(["index.html", "images/image-1.png"]);
    expect(Buffer.from(files["images/image-1.png"])).toEqual(redPng);
    expect(await uploadAndRead("page.zip", bytes)).toBe(html);
  });

  test("as a zip with its fonts as files, even if they are referenced late in a long page", async () => {
    const font = Buffer.from("wOF2".repeat(200));
    const fontFaceHtml = `<style>@font-face{font-family:A;src:url("data:font/woff2;base64,${font.toString("base64")}")}</style>`;
    const longHtml = `${"<p>Crème</p>".repeat(6_000)}${fontFaceHtml}<img src="${toDataUri(redPng)}">`;
    const files = unzipSync(await exportAsset((await studio.upload("long.html", longHtml)).asset, "zip"));
    expect(Buffer.from(files["fonts/font-1.woff2"])).toEqual(font);
    expect(Buffer.from(files["images/image-1.png"])).toEqual(redPng);
    expect(String(Buffer.from(files["index.html"])).replaceAll("<p>Crème</p>", "")).toBe(
      '<meta charset="utf-8"><style>@font-face{font-family:A;src:url(fonts/font-1.woff2)}</style><img src="images/image-1.png">',
    );
  });

  test("as a PNG at twice the size, on white", async () => {
    const png = await exportAsset(asset, "png");
    expect((await sharp(png).metadata()).width).toBe(2560);
    expect([await getPixel(png, 100, 1590), await getPixel(png, 100, 1610)]).toEqual([RED, WHITE]);
  });

  test("as a PDF with one tall page", async () => {
    const pdf = (await exportAsset(asset, "pdf")).toString("latin1");
    expect(pdf.match(/\/Type \/Page\b/g)).toHaveLength(1);
    expect(pdf).toMatch(/\/MediaBox \[0 0 960 13\d\d/);
  });

  test("as a thumbnail of its first viewport", async () => {
    const { width, height, format } = await sharp(await studio.get(`/assets/${asset}/thumbnail?width=256`)).metadata();
    expect([width, height, format]).toEqual([256, 160, "webp"]);
  });
});
