import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startServer } from "../../server/app/start-server";
import { loadPage, Site } from "../../server/sites/site";
import { addWorkflowFonts } from "../../server/sites/workflow-fonts";
import { createWorkflowClient, getSteps } from "../engine/support";
import { startFakeModels } from "../fake-models";
import { createApiClient, createIsolatedEnv } from "../support/api";
import { buildWorkflowFile } from "../support/build-workflow";
import { INTER_FONT_PATH } from "../support/fonts";
import { createTempDirectory, openStudio } from "../support/studio";
import { BLUE, createPageHtml, createSwatch, GREEN, getPixel, RED } from "./support";

/** Release 0.1.0 created this workspace: two rows with a photo and a font are filled, judged and iterated. */
const WORKSPACE_ZIP = new URL("fill-0.1.0.zip", import.meta.url);

const studio = await openStudio();
afterAll(studio.close);
const { assets } = studio.services;
const REGULAR_FONT = {
  asset: await assets.put(readFileSync(INTER_FONT_PATH), "woff2"),
  family: "House",
  weight: "400",
  style: "normal",
};
const BOLD_FONT = {
  ...REGULAR_FONT,
  asset: await assets.put(Buffer.from("bold"), "woff2"),
  weight: "700",
  name: "House Bold.woff2",
};

async function createStyledPage(css, files = {}) {
  const html = createPageHtml(
    "<p>Quay</p>",
    "",
    '<link rel=stylesheet href="css/site.css"><link rel=stylesheet href="css/print.css" media=print>',
  );
  const site = await Site.create(assets, "index.html", {
    "index.html": html,
    "css/site.css": css,
    "css/print.css": "p{font-family:House}",
    ...files,
  });
  return site.getPage();
}

test("a font is declared once, after the imports of the stylesheet that names it, and a bold file can follow", async () => {
  const preamble = '@charset "utf-8";\r\n@import url(https://fonts.example/?wght@400;700);\r\n';
  const page = await createStyledPage(`${preamble}p{font-family:House}\r\n`, {
    "webfonts/icons.woff2": Buffer.from("icons"),
  });
  const regularPage = await addWorkflowFonts(page, [REGULAR_FONT, { ...REGULAR_FONT, family: "Unused" }]);
  expect(regularPage.site.listChangedPaths(page.site)).toEqual(["css/site.css", "webfonts/house.woff2"]);
  expect(await regularPage.site.readText("css/site.css")).toBe(
    `${preamble}@font-face { font-family: "House"; font-weight: 400; font-style: normal; src: url(../webfonts/house.woff2) }\r\np{font-family:House}\r\n`,
  );
  expect(await addWorkflowFonts(regularPage, [REGULAR_FONT])).toBe(regularPage);
  const boldPage = await addWorkflowFonts(regularPage, [REGULAR_FONT, BOLD_FONT]);
  expect(boldPage.site.listChangedPaths(regularPage.site)).toEqual(["css/site.css", "webfonts/house-bold.woff2"]);
});

test("a family that the site declares is left alone, unless its file is missing", async () => {
  const css = "@font-face{font-family:'House';src:url(own.woff2)}p{font-family:House}";
  const completePage = await createStyledPage(css, { "css/own.woff2": Buffer.from("own") });
  expect(await addWorkflowFonts(completePage, [REGULAR_FONT, BOLD_FONT])).toBe(completePage);
  const { site } = await addWorkflowFonts(await createStyledPage(css), [REGULAR_FONT]);
  expect(await site.readText("css/site.css")).toContain("src: url(../fonts/house.woff2)");
});

test("a site is filled in its page, stylesheet and script, and a row stores only its changed files and a short manifest", async () => {
  const layoutFiles = {
    "index.html": createPageHtml(
      `<img src="{{photo}}" width=20 height=20><img src="stock/{{badge}}.png" width=20 height=20><h1></h1><script src="app.js"></script>`,
      "body{width:200px;height:100px}img{float:left}h1{margin:0}",
      '<link rel=stylesheet href="css/site.css">',
    ),
    "css/site.css": "html{background:{{color}};font-family:House}",
    "app.js": 'document.querySelector("h1").title = "{{title}}"',
    "stock/new.png": await createSwatch("green"),
    ...Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`notes/${index}.txt`, `Note ${index}`])),
  };
  const zip = zipSync(
    Object.fromEntries(Object.entries(layoutFiles).map(([path, content]) => [path, Buffer.from(content)])),
  );
  const photos = await Promise.all(
    ["red", "blue"].map(async (color) => studio.upload(`${color} chair.png`, await createSwatch(color))),
  );
  const rows = [
    { photo: "red chair", badge: "new", color: "blue", title: "One" },
    { photo: "blue chair", badge: "new", color: "red", title: "Two" },
  ];
  const nodes = {
    layout: ["input-page", { asset: (await studio.upload("card.zip", zip)).asset }],
    photos: ["input-image", { assets: photos }],
    rows: ["input-list", { items: rows }],
    fan: ["fanout", { mode: "array" }],
    fill: "fill",
    render: "render",
  };
  const wires = [
    "rows > fan",
    "fan.each > fill.input",
    "layout > fill.page",
    "photos > fill.images",
    "fill > render.page",
  ];
  const listAssets = () =>
    readdirSync(join(studio.dir, "artifacts/assets"), { recursive: true, withFileTypes: true }).flatMap((entry) =>
      entry.isFile() ? entry.name : [],
    );
  const earlierAssets = listAssets();
  const run = await studio.run({ ...buildWorkflowFile(nodes, ...wires), fonts: [REGULAR_FONT] });

  const screenshots = getSteps(run, "render").map(({ outputs }) => outputs.output.asset);
  const readColors = (asset) => Promise.all([10, 30, 150].map((x) => getPixel(assets.getPath(asset), x, 10)));
  expect(await Promise.all(screenshots.map(readColors))).toEqual([
    [RED, GREEN, BLUE],
    [BLUE, GREEN, RED],
  ]);
  const pages = await Promise.all(getSteps(run, "fill").map(({ outputs }) => loadPage(assets, outputs.output.asset)));
  expect(pages[1].html).toContain('<img src="stock/blue-chair.png"');
  expect(await pages[1].site.readText("app.js")).toContain('"Two"');

  const changedAssets = pages.flatMap(({ site }) =>
    ["index.html", "css/site.css", "app.js"].map((path) => site.files.get(path).asset),
  );
  const newAssets = listAssets().filter((id) => !earlierAssets.includes(id) && !screenshots.includes(id));
  const manifests = getSteps(run, "fill").map(({ outputs }) => outputs.output.asset);
  expect(newAssets.sort()).toEqual([...changedAssets, ...manifests].sort());
  // A manifest that listed the layout's 64 files would have about 7,000 bytes.
  expect(statSync(assets.getPath(manifests[0])).size).toBeLessThan(1_000);
});

test("the row of a one-file layout does not depend on its photo's file name", async () => {
  const layout = await studio.upload("card.html", createPageHtml('<img src="{{photo}}" width=20>'));
  const photo = await studio.upload("chair.png", await createSwatch("red"));
  const fillRow = async (name) => {
    const nodes = {
      layout: ["input-page", { asset: layout.asset }],
      photos: ["input-image", { assets: [{ ...photo, name }] }],
      rows: ["input-list", { items: [{ photo: name }] }],
      fan: ["fanout", { mode: "array" }],
      fill: "fill",
    };
    const wires = ["rows > fan", "fan.each > fill.input", "layout > fill.page", "photos > fill.images"];
    return getSteps(await studio.run(buildWorkflowFile(nodes, ...wires)), "fill")[0].outputs.output.asset;
  };
  expect(await fillRow("seat.png")).toBe(await fillRow("chair.png"));
});

test("nothing that 0.1.0 paid for after Fill is paid for again, even when Fill runs again", async () => {
  const directory = createTempDirectory();
  for (const [path, bytes] of Object.entries(unzipSync(readFileSync(WORKSPACE_ZIP)))) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), bytes);
  }
  const fake = await startFakeModels();
  onTestFinished(fake.close);
  const server = await startServer({
    dir: directory,
    port: 0,
    host: "127.0.0.1",
    env: { ...createIsolatedEnv(directory), ...fake.getEnv() },
  });
  onTestFinished(server.close);
  const client = createApiClient(server.url);
  const workflow = createWorkflowClient(client, (await client.get("/workflows"))[0]);
  const getRows = (run) => getSteps(run, "fill").map(({ outputs }) => outputs.output.asset);

  const firstRun = await workflow.run();
  expect([firstRun.status, fake.calls]).toEqual(["done", []]);

  const unusedFont = await client.upload("unused.woff2", readFileSync(INTER_FONT_PATH));
  await workflow.change(({ fonts }) => fonts.push({ asset: unusedFont.asset, family: "Unused" }));
  const secondRun = await workflow.run();
  expect(getSteps(secondRun, "fill").map(({ cached }) => cached)).toEqual([false, false]);
  expect([secondRun.status, getRows(secondRun), fake.calls]).toEqual(["done", getRows(firstRun), []]);

  await workflow.set("rows", {
    items: [
      { title: "Gull", photo: "red" },
      { title: "Net", photo: "blue" },
    ],
  });
  expect(getRows(await workflow.preview())).toEqual([getRows(firstRun)[0], expect.stringMatching(/\.site$/)]);
});
