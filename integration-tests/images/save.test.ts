import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { buildWorkflowFile } from "../support/build-workflow";
import { createImageFixture, decodePixels, TWO_COLOR_SVG } from "./support";

const fixture = createImageFixture();
const createListNode = (...items) => ["input-list", { items }];
const createSaveNode = (name) => ["save", { name }];

/**
 * Runs the workflow, asserts that its single output directory contains exactly the reported files, and returns them.
 */
async function runAndListExports(nodes, ...wires) {
  const run = await fixture.studio.run({ name: "Kit", ...buildWorkflowFile(nodes, ...wires) });
  const paths = run.steps.flatMap(({ details }) => details?.files ?? []).map(({ path }) => path);
  const [outputDirectory, ...otherDirectories] = new Set(paths.map(dirname));
  expect([dirname(outputDirectory), otherDirectories]).toEqual(["exports", []]);
  const names = readdirSync(join(fixture.studio.dir, outputDirectory)).sort();
  expect(names).toEqual(paths.map((path) => basename(path)).sort());
  const readExport = (name) => readFileSync(join(fixture.studio.dir, outputDirectory, name), "utf8");
  return { run, folder: outputDirectory, names, readExport };
}

test("eight branches that save under one name make eight files, and so does the next run", async () => {
  const runEightBranches = (seed) =>
    runAndListExports(
      { fan: ["fanout", { mode: "count", count: 8 }], art: ["shapes", { seed }], save: createSaveNode("logo") },
      "fan > art > save",
    );
  const [firstRun, secondRun] = [await runEightBranches(1), await runEightBranches(100)];
  expect(firstRun.names).toEqual([0, 1, 2, 3, 4, 5, 6, 7].map((index) => `logo-${index}.svg`));
  expect(new Set([firstRun, secondRun].flatMap(({ names, readExport }) => names.map(readExport))).size).toBe(16);
});

test("names from rows stay as they are, unless two are the same", async () => {
  const nodes = {
    rows: createListNode("avatar", "banner", "banner"),
    fan: "fanout",
    save: createSaveNode("{{fan.each}}"),
  };
  const { names } = await runAndListExports(nodes, "rows > fan > save");
  expect(names).toEqual(["avatar.txt", "banner-1.txt", "banner-2.txt"]);
});

test("two nodes that save under one name keep both files", async () => {
  const nodes = {
    a: ["input-text", { text: "A" }],
    b: ["input-text", { text: "B" }],
    x: createSaveNode("note"),
    y: createSaveNode("note"),
  };
  const { names, readExport } = await runAndListExports(nodes, "a > x", "b > y");
  expect(names.map(readExport).sort()).toEqual(["A", "B"]);
});

test("any name gives a safe file inside the run's output directory", async () => {
  const rows = createListNode("../../x", "CON", "Logo: dark/light?", "..", "nul.final", "é".repeat(300));
  const { names } = await runAndListExports(
    { rows, fan: "fanout", save: createSaveNode("{{fan.each}}") },
    "rows > fan > save",
  );
  expect(names).toEqual([
    "Kit-3.txt",
    "Logo- dark-light.txt",
    "_CON.txt",
    "_nul.final.txt",
    "x.txt",
    `${"é".repeat(60)}.txt`,
  ]);
});

test("without a name parameter, files keep their original names", async () => {
  const { asset } = await fixture.studio.upload("flag.svg", TWO_COLOR_SVG);
  const files = ["input-image", { assets: ["north.svg", "south.svg"].map((name) => ({ asset, name })) }];
  const { names } = await runAndListExports(
    { files, fan: "fanout", soft: "blur", save: "save" },
    "files > fan > soft > save",
  );
  expect(names).toEqual(["north.png", "south.png"]);
});

test("nested list items are numbered by index, and failed items are reported", async () => {
  const nodes = {
    sizes: createListNode("8", "none", "16"),
    outer: "fanout",
    inner: ["fanout", { mode: "count", count: 2 }],
    art: ["shapes", { width: "{{input}}" }],
    pair: "collect",
    all: "collect",
    save: "save",
  };
  const { names, run } = await runAndListExports(nodes, "sizes > outer > inner > art > pair > all > save");
  expect(names).toEqual(["Kit-0-0.svg", "Kit-0-1.svg", "Kit-2-0.svg", "Kit-2-1.svg"]);
  expect(run.steps.find(({ nodeId }) => nodeId === "save").details.flags).toEqual([expect.stringContaining("1 item")]);
});

test("data is saved as JSON, and a page with a UTF-8 charset declaration", async () => {
  const { asset } = await fixture.studio.upload("home.html", "<!doctype html><h1>Crème</h1>");
  const nodes = {
    rows: createListNode({ a: 1 }),
    page: ["input-page", { asset }],
    x: createSaveNode("row"),
    y: createSaveNode("home"),
  };
  const { readExport } = await runAndListExports(nodes, "rows > x", "page > y");
  expect(JSON.parse(readExport("row.json"))).toEqual({ a: 1 });
  expect(readExport("home.html")).toMatch(/charset="utf-8".*Crème/s);
});

test("several results download as one zip, under safe and distinct names", async () => {
  const { asset } = await fixture.runPipeline(TWO_COLOR_SVG, "blur");
  const files = ["Logo", "logo.png", "../up", ""].map((name) => ({ asset, name }));
  const zip = await fixture.studio.post("/downloads", { name: "Kit", files });
  const entries = unzipSync(zip);
  // Byte 5 of a central directory entry is the host system. `unzip` decodes names as UTF-8 only for 3 (Unix).
  expect(zip[zip.lastIndexOf("PK\x01\x02") + 5]).toBe(3);
  expect(Object.keys(entries)).toEqual(["Logo.png", "logo (2).png", "up.png", "untitled.png"]);
  expect((await decodePixels(entries["up.png"])).size).toEqual([40, 80]);

  const missingAssetResponse = await fixture.studio.call("POST", "/downloads", {
    files: [{ asset: `${"0".repeat(64)}.png` }],
  });
  expect(missingAssetResponse.status).toBe(404);
});
