import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { afterAll, expect, test, vi } from "vitest";
import { extractInlineFonts } from "../../server/render/browser/static-page";
import { Tab } from "../../server/render/browser/tab";
import { createSinglePage, loadPage } from "../../server/sites/site";
import { inlineWorkflowFonts } from "../../server/sites/workflow-fonts";
import { getSteps } from "../engine/support";
import { createPng } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { createPaddedFont, INTER_FONT_PATH } from "../support/fonts";
import { openStudio } from "../support/studio";
import { BLUE, createSwatch, getPixel, NEVER_ABORTED_SIGNAL, RED } from "./support";

const studio = await openStudio();
afterAll(studio.close);
const { assets, renderer } = studio.services;

const createLayoutHtml = (body, css = "") =>
  `<!doctype html><style>body{margin:0;width:400px;height:200px;font:20px sans-serif}${css}</style>${body}`;
const getFlags = (steps) => steps.map(({ details }) => details?.flags ?? []);

async function fillRows(layout, items, { name = "card.html", images = [], fonts = [], font = "", size = {} } = {}) {
  const nodes = {
    layout: ["input-page", { asset: (await studio.upload(name, layout)).asset }],
    rows: ["input-list", { items }],
    fan: ["fanout", { mode: "array" }],
    fill: ["fill", { font }],
    render: ["render", size],
    ...(images.length > 0 && { photos: ["input-image", { assets: images }] }),
  };
  const wires = ["rows > fan", "fan.each > fill.input", "layout > fill.page", "fill > render.page"];
  const run = await studio.run({
    ...buildWorkflowFile(nodes, ...wires, ...(images.length > 0 ? ["photos > fill.images"] : [])),
    fonts,
  });
  const renderSteps = getSteps(run, "render");
  return {
    fillSteps: getSteps(run, "fill"),
    screenshots: renderSteps.map(({ outputs }) => outputs.output),
  };
}

test("each row is rendered at the layout's intrinsic size, with the image that it names", async () => {
  const images = [
    await studio.upload("Red Chair.PNG", await createSwatch("red")),
    await studio.upload("blue_sofa.png", await createSwatch("blue")),
  ];
  const rows = ["red chair", "C:\\Photos\\Blue-Sofa.jpg", "red chiar.png"].map((Photo) => ({ Photo }));
  const { fillSteps, screenshots } = await fillRows(
    createLayoutHtml('<img src="{{photo}}" width=50 height=50>'),
    rows,
    { images },
  );
  expect(screenshots[0]).toMatchObject({ width: 400, height: 200 });
  expect(
    await Promise.all(screenshots.slice(0, 2).map(({ asset }) => getPixel(assets.getPath(asset), 20, 20))),
  ).toEqual([RED, BLUE]);
  expect(fillSteps[2].error.message).toBe("There is no image named “red chiar.png”. Did you mean “Red Chair.PNG”?");
});

test("a value is escaped in HTML, attributes, URLs, CSS and scripts", async () => {
  const value = `</script></style><img src=x onerror=alert(1)>"'\`\${1} \\ & {{other}} $& é😀`;
  const layout = `<style>p::after{content:"{{v}}"}</style><p title={{v}}>{{v}}</p><a href="https://example.invalid/?q={{v}}" onclick="clickValue = '{{v}}'; return false"></a>
    <script>
      const [p, a] = document.querySelectorAll("p, a");
      a.click();
      const values = [p.title, p.textContent, new URL(a.href).searchParams.get("q"), clickValue, "{{v}}", \`{{v}}\`, {{v}}, JSON.parse(getComputedStyle(p, "::after").content)];
      console.log(JSON.stringify(values));
    </script>`;
  const { fillSteps } = await fillRows(layout, [{ v: value }]);
  const { console_logs } = await renderer.capture(
    await loadPage(assets, fillSteps[0].outputs.output.asset),
    NEVER_ABORTED_SIGNAL,
  );
  expect(console_logs).toEqual([`[log] ${JSON.stringify(Array(8).fill(value))}`]);
});

test("only the rows whose text does not fit are flagged", async () => {
  const layout = createLayoutHtml(
    "<h1>{{title}}</h1><p>{{by}}</p>",
    "h1{margin:0;height:80px;font-size:40px;line-height:1}p{white-space:nowrap;overflow:hidden;text-overflow:ellipsis}",
  );
  const rows = [
    { title: "Two lines of a title, jugged", by: "Short" },
    { title: "A title that goes on for far more than two lines", by: "Ann" },
    { title: "Short", by: "A line that is much too long for the card that it is on" },
  ];
  expect(getFlags((await fillRows(layout, rows)).fillSteps)).toEqual([
    [],
    ["“A title that goes on for far more than t…” overflows its container."],
    ["“A line that is much too long for the car…” overflows its container."],
  ]);
});

test("an SVG layout is filled, checked against its background rectangles, and rendered at any size", async () => {
  const svg = `<?xml version="1.0"?>\n<!DOCTYPE svg [<!ENTITY a "b">]>\n<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 100">
    <rect width="300" height="100" fill="{{colour}}"/><rect x="10" y="30" width="120" height="40" fill="#fff"/><text x="20" y="55" font-family="sans-serif">{{name}}</text></svg>`;
  const rows = [
    { colour: "red", name: "A & B" },
    { colour: "blue", name: "Too long for its plate" },
  ];
  const intrinsicResult = await fillRows(svg, rows, { name: "badge.svg" });
  expect(intrinsicResult.screenshots[0]).toMatchObject({ width: 300, height: 100 });
  expect(getFlags(intrinsicResult.fillSteps)).toEqual([[], ["“Too long for its plate” overflows its container."]]);
  const [scaledScreenshot] = (await fillRows(svg, rows, { name: "badge.svg", size: { width: 1500, scale: 2 } }))
    .screenshots;
  expect(scaledScreenshot).toMatchObject({ width: 3000, height: 1000 });
  expect(await getPixel(assets.getPath(scaledScreenshot.asset), 2999, 999)).toEqual(RED);
});

test("a fixed-size HTML layout is scaled to the requested size", async () => {
  const layout = createLayoutHtml(
    "<div title={{a}}></div>",
    "div{position:absolute;right:0;bottom:0;width:50%;height:50%;background:red}body{position:relative}",
  );
  const [screenshot] = (await fillRows(layout, [{ a: "" }], { size: { width: 800 } })).screenshots;
  expect(screenshot).toMatchObject({ width: 800, height: 400 });
  expect([
    await getPixel(assets.getPath(screenshot.asset), 402, 202),
    await getPixel(assets.getPath(screenshot.asset), 799, 399),
  ]).toEqual([RED, RED]);
});

test("a workflow's font becomes a file of the page, and a missing one is an error", async () => {
  const font = { asset: await assets.put(readFileSync(INTER_FONT_PATH), "woff2"), family: "House Grotesk" };
  const layout = createLayoutHtml("<p>{{input}}</p>", 'p{font-family:HouseGrotesk-Regular,"House Grotesk",sans-serif}');
  const [filledStep] = (await fillRows(layout, ["Hello"], { fonts: [font, { ...font, family: "Hello" }] })).fillSteps;
  const { html, site } = await loadPage(assets, filledStep.outputs.output.asset);
  expect(html.match(/@font-face.*/g)).toEqual([
    '@font-face { font-family: "House Grotesk"; font-weight: 400; font-style: normal; src: url(fonts/house-grotesk.woff2) }',
  ]);
  expect(site.files.get("fonts/house-grotesk.woff2").asset).toBe(font.asset);
  const [failedStep] = (await fillRows(layout, ["Hello"])).fillSteps;
  expect(failedStep.error.message).toContain(
    "The font “House Grotesk” is neither in the workflow nor on this computer.",
  );
});

test.each(["Rounded M+", "Architect's Hand", "Black & White (Text)"])(
  "a font family can be named %s",
  async (family) => {
    const fonts = [{ asset: await assets.put(readFileSync(INTER_FONT_PATH), "woff2"), family }];
    const cssResult = await fillRows(createLayoutHtml("<p>{{input}}</p>", `p{font-family:"${family}"}`), ["Hello"], {
      fonts,
    });
    const parameterResult = await fillRows(createLayoutHtml("<p>{{input}}</p>"), ["Hello"], { fonts, font: family });
    expect([...cssResult.fillSteps, ...parameterResult.fillSteps].map(({ status }) => status)).toEqual([
      "done",
      "done",
    ]);
    expect(parameterResult.screenshots[0].asset).toBe(cssResult.screenshots[0].asset);
  },
);

test("characters that the layout's font lacks are reported, unless another workflow font has them", async () => {
  const { resolve } = createRequire(import.meta.url);
  const storeFontSubset = async (name, family) => {
    const file = readFileSync(resolve(`@fontsource-variable/inter/files/inter-${name}-wght-normal.woff2`));
    return { asset: await assets.put(file, "woff2"), family };
  };
  const fonts = [await storeFontSubset("latin", "House"), await storeFontSubset("greek", "Hellas")];
  const layout = createLayoutHtml("<p>{{input}}</p>", 'p{font-family:House,Hellas,"DejaVu Sans",sans-serif}');
  const { fillSteps } = await fillRows(layout, ["Zoë 🎉", "Łódź", "Ωμέγα", "東京"], { fonts });
  const expectMissingGlyphs = (characters) => [expect.stringContaining(`The font “House” has no ${characters}, so`)];
  expect(getFlags(fillSteps)).toEqual([[], expectMissingGlyphs("Ł"), [], expectMissingGlyphs("東 京")]);
});

test("a font served by URL gives the same screenshots as an inline font", async () => {
  const font = await studio.upload("inter.ttf", await createPaddedFont(6_000_000));
  const family = "Baker's Grotesk";
  const renderScreenshot = (html) => renderer.takeScreenshot(html, { scale: 1 }, NEVER_ABORTED_SIGNAL);
  // The font applies only after the viewport is resized to the layout's width.
  const css = `@media(width:400px){p{font-family:${JSON.stringify(family)}}}`;
  async function createPageWithFont(text) {
    const page = await createSinglePage(assets, createLayoutHtml(`<p>${text}</p>`, css));
    return inlineWorkflowFonts(page, [{ ...font, family }], page.html);
  }
  const rows = await Promise.all(["Quay", "Harbour"].map(createPageWithFont));
  const scriptedRows = rows.map((html) => `${html}<script></script>`);
  const pageWithBase = `<!doctype html><base href="http://elsewhere.invalid/">${rows[0]}`;
  expect([...rows, ...scriptedRows, pageWithBase].map((html) => extractInlineFonts({ html }).fonts?.size ?? 0)).toEqual(
    [1, 1, 0, 0, 0],
  );

  const screenshots = [await renderScreenshot(rows[0]), await renderScreenshot(rows[1])];
  expect(screenshots).toEqual([await renderScreenshot(scriptedRows[0]), await renderScreenshot(scriptedRows[1])]);
  expect(screenshots[0]).toMatchObject({ missingFonts: [], problems: [] });
  expect(screenshots[0].asset).not.toBe((await renderScreenshot(createLayoutHtml("<p>Quay</p>"))).asset);
});

test("Render flags failed requests, and crops the screenshot to a short page's height", async () => {
  const { asset } = await studio.upload(
    "page.html",
    '<!doctype html><link rel=stylesheet href=site.css><body style="margin:0"><div style="height:120px"></div>',
  );
  const run = await studio.run(
    buildWorkflowFile({ page: ["input-page", { asset }], render: "render" }, "page > render.page"),
  );
  const [step] = getSteps(run, "render");
  expect(step.outputs.output).toMatchObject({ width: 1280, height: 120 });
  expect(step.details.flags).toEqual(["The stylesheet site.css did not load: it did not come with the page."]);
});

test("a row's screenshot does not depend on the row that it overwrites", async () => {
  const createRowHtml = (text) =>
    createLayoutHtml(
      `<h1>${text}</h1><pre>Code</pre><button>Go</button>`,
      "h1{animation:go 1s infinite}@keyframes go{to{opacity:0}}",
    );
  const renderScreenshot = (html, width = undefined) =>
    renderer.takeScreenshot(html, { width, scale: 1 }, NEVER_ABORTED_SIGNAL);
  await renderScreenshot("<p>Another layout</p>");
  const firstScreenshot = await renderScreenshot(createRowHtml("One"));
  await renderScreenshot(
    createRowHtml("<span dir=rtl style='color-scheme:dark;font:90px serif'>A much longer one</span>"),
    900,
  );
  const writeDocument = vi.spyOn(Tab.prototype, "writeDocument");
  expect(await renderScreenshot(createRowHtml("One"))).toEqual(firstScreenshot);
  expect(writeDocument.mock.calls).toEqual([[createRowHtml("One")]]);
});

test("a screenshot above the pixel limit is rejected", async () => {
  await expect(
    renderer.takeScreenshot("<p>Big</p>", { width: 8192, height: 8192, scale: 2 }, NEVER_ABORTED_SIGNAL),
  ).rejects.toThrow("200 megapixels");
});

test("the columns and images that no row uses are reported once", async () => {
  const images = await Promise.all(
    ["red", "blue", "green"].map(async (name) => studio.upload(`${name}.png`, await createSwatch(name))),
  );
  const rows = ["red", "blue"].map((photo) => ({ photo, owner: "Lin" }));
  const { fillSteps } = await fillRows(createLayoutHtml('<img src="{{photo}}">'), rows, { images });
  expect(getFlags(fillSteps)).toEqual([
    ["The layout does not use the column “owner”.", "The layout does not use the image “green.png”."],
    [],
  ]);
});

test("the photo of a row that failed is not reported as unused", async () => {
  const images = await Promise.all(
    ["red", "blue"].map(async (name) => studio.upload(`${name}.png`, await createSwatch(name))),
  );
  const rows = [{ photo: "red", title: "One" }, { photo: "blue" }];
  const { fillSteps } = await fillRows(createLayoutHtml('<img src="{{photo}}">{{title}}'), rows, { images });
  expect(fillSteps.map(({ status }) => status)).toEqual(["done", "failed"]);
  expect(getFlags(fillSteps)).toEqual([[], []]);
});

test("a row is flagged for an empty required cell, and for each photo that is enlarged, however it is placed", async () => {
  const names = ["img", "background", "svg", "contained", "tiled"];
  const images = await Promise.all(
    names.map(async (name, index) => studio.upload(`${name}.png`, await createPng("red", 50, 10 + index))),
  );
  const layout = createLayoutHtml(
    `<img src="{{img}}"><p style="background: linear-gradient(#0000, #0003), url({{background}}) 0 0 / cover"></p>
    <svg viewBox="0 0 25 25"><image href="{{svg}}" width="25" height="25" preserveAspectRatio="xMinYMin slice"/></svg>
    <img src="{{contained}}" style="object-fit: contain"><p style="background: url({{tiled}})"></p>
    <b>{{title}}{{topic ??}}</b>`,
    "body > * { float: left; width: 60px; height: 60px }",
  );
  const { fillSteps } = await fillRows(
    layout,
    [{ ...Object.fromEntries(names.map((name) => [name, name])), title: "", topic: "" }],
    { images },
  );
  expect(
    getFlags(fillSteps)[0]
      .map((flag) => flag.replace(/,.*/, ""))
      .sort(),
  ).toEqual([
    "“background.png” is 50 × 11 px and is enlarged to 273 × 60 px",
    "“img.png” is 50 × 10 px and is enlarged to 300 × 60 px",
    "“svg.png” is 50 × 12 px and is enlarged to 250 × 60 px",
    "“title” is empty. If it is optional",
  ]);
});
