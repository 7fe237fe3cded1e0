import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { unzipSync, Zip, ZipDeflate, zipSync } from "fflate";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { createCopiesNode, createListNode } from "../engine/support";
import { createPng, startFakeModels } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { spawnStudio } from "../support/process";
import { startStudio } from "../support/studio";

const MB = 2 ** 20;
const HEAP_MIB = 256;
/** An image at the pixel limit decodes to 600 MiB, so decoding one would exceed this. */
const MAX_RESIDENT_MIB = 550;

const directory = mkdtempSync(join(tmpdir(), "burnish-test-"));
const fake = await startFakeModels();
const studio = await spawnStudio(directory, { ...fake.getEnv(), NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` });
afterAll(async () => {
  await Promise.all([studio.close(), fake.close()]);
  rmSync(directory, { recursive: true });
});

afterEach(async () => {
  fake.reset();
  await studio.get("/health");
  if (process.platform !== "linux") return;
  const peakKiB = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${studio.pid}/status`, "utf8"))[1]);
  expect(peakKiB / 1024).toBeLessThan(MAX_RESIDENT_MIB);
});

/** Returns a valid black PNG with 1 bit per pixel, which compresses to a few kilobytes. */
function createBlackPng(width, height) {
  const encodeUint32 = (number) => Buffer.from(number.toString(16).padStart(8, "0"), "hex");
  const encodeChunk = (type, ...data) => {
    const body = Buffer.concat([Buffer.from(type), ...data]);
    return [encodeUint32(body.length - 4), body, encodeUint32(crc32(body))];
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    ...encodeChunk("IHDR", encodeUint32(width), encodeUint32(height), Buffer.from([1, 0, 0, 0, 0])),
    ...encodeChunk("IDAT", deflateSync(Buffer.alloc((1 + Math.ceil(width / 8)) * height))),
    ...encodeChunk("IEND"),
  ]);
}

function createZeroFilledZip(name, megabytes) {
  const chunks = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  const file = new ZipDeflate(name);
  zip.add(file);
  for (let remainingMb = megabytes; remainingMb > 0; remainingMb--) file.push(new Uint8Array(MB), remainingMb === 1);
  zip.end();
  return Buffer.concat(chunks);
}

const OVERSIZED_PNG = createBlackPng(20_000, 10_001);
const OVERSIZED_ZIP = createZeroFilledZip("index.html", 1_100);
const PATH_TRAVERSAL_ZIP = Buffer.from(
  zipSync({ "index.html": Buffer.from("<p>In"), "../out.html": Buffer.from("<p>Out") }),
);
const createPageOfSize = (bytes) => "<!doctype html><p>".padEnd(bytes, "a ");
const createNodeIds = (count) => Array.from({ length: count }, (_, index) => `n${index}`);
const buildWorkflowOfSize = (count) =>
  buildWorkflowFile(Object.fromEntries(createNodeIds(count).map((id) => [id, ["compose", { template: id }]])));
const buildNestedWorkflow = (...counts) =>
  buildWorkflowFile(
    { ...Object.fromEntries(counts.map((count, depth) => [`n${depth}`, createCopiesNode(count)])), say: "compose" },
    [...createNodeIds(counts.length), "say"].join(" > "),
  );

const post = async (path, body) => (await studio.call("POST", path, body)).body;

/**
 * Creates and runs the workflow in `file`. Returns the error body if creation fails, and otherwise the run's response
 * body.
 */
async function runWorkflow(file) {
  const workflow = await post("/workflows", file);
  return workflow.id ? post(`/workflows/${workflow.id}/runs?wait=true`) : workflow;
}

async function runNodeOnUpload(name, bytes, node) {
  const { type, asset } = await studio.upload(name, bytes);
  const input = type === "page" ? ["input-page", { asset }] : ["input-image", { assets: [asset] }];
  return runWorkflow(buildWorkflowFile({ file: input, work: node }, "file > work"));
}

/** Uploads one byte more than `megabytes` without `Content-Length`, so that the server must count the bytes. */
async function uploadStream(megabytes) {
  const body = ReadableStream.from([...Array(megabytes).fill(new Uint8Array(MB)), new Uint8Array(1)]);
  return (await fetch(`${studio.url}/api/assets?name=a.png`, { method: "POST", body, duplex: "half" })).json();
}

describe("an input just above a limit is rejected with an error that states the limit", { timeout: 20_000 }, () => {
  test.each([
    ["an uploaded page", "25 MB", () => post("/assets?name=a.html", Buffer.from(createPageOfSize(25 * MB + 1)))],
    ["a chain's page", "25 MB", () => post("/chains?wait=true", { html: createPageOfSize(25 * MB + 1) })],
    ["an upload without Content-Length", "100 MB", () => uploadStream(100)],
    ["a small file with a huge image", "200 megapixels", () => post("/assets?name=a.png", OVERSIZED_PNG)],
    [
      "a huge image from a model",
      "200 megapixels",
      () => {
        fake.setScript(() => OVERSIZED_PNG);
        return runWorkflow(buildWorkflowFile({ draw: ["generate-image", { prompt: "Night" }] }));
      },
    ],
    [
      "an enlargement",
      "200 megapixels",
      async () =>
        runNodeOnUpload("a.png", await createPng("red"), ["resize", { width: 14_143, height: 14_143, fit: "fill" }]),
    ],
    [
      "a render",
      "200 megapixels",
      () => runNodeOnUpload("a.html", "<p>Wide", ["render", { width: 5_000, height: 10_001, scale: 2 }]),
    ],
    [
      "a page's zip above the unpacked size limit",
      "the maximum is 500.0 MB",
      () => post("/assets?name=a.zip", OVERSIZED_ZIP),
    ],
    [
      "a workflow's zip above the unpacked size limit",
      "may unpack to at most",
      () => post("/workflow-files", OVERSIZED_ZIP),
    ],
    [
      "a page's zip with a path outside its root",
      "outside itself",
      () => post("/assets?name=a.zip", PATH_TRAVERSAL_ZIP),
    ],
    [
      "a workflow's zip with a path outside its root",
      "outside itself",
      () => post("/workflow-files", PATH_TRAVERSAL_ZIP),
    ],
    ["a new workflow", "2,000 nodes", () => post("/workflows", buildWorkflowOfSize(2_001))],
    ["an imported workflow", "2,000 nodes", () => post("/workflow-files", buildWorkflowOfSize(2_001))],
    [
      "a saved workflow",
      "2,000 nodes",
      async () => {
        const { id, revision } = await post("/workflows", buildWorkflowOfSize(1));
        return (await studio.call("PUT", `/workflows/${id}`, { ...buildWorkflowOfSize(2_001), revision })).body;
      },
    ],
    ["scopes", "4 deep", () => runWorkflow(buildNestedWorkflow(1, 1, 1, 1, 1))],
    ["copies", /1,?000/, () => runWorkflow(buildNestedWorkflow(1_001))],
    [
      "a list",
      "1,000",
      () =>
        runWorkflow(
          buildWorkflowFile(
            { rows: createListNode(...createNodeIds(1_001)), fan: "fanout", say: "text" },
            "rows > fan > say",
          ),
        ),
    ],
    ["steps", "20,000 steps", () => runWorkflow(buildNestedWorkflow(20, 999))],
  ])("%s: %s", async (_, limit, sendRequest) => {
    expect((await sendRequest()).error?.message).toMatch(limit);
    expect(fake.calls.filter(({ kind }) => kind !== "generate")).toEqual([]);
  });
});

test("a layout with too many elements fails its step, and names the limit", async () => {
  const separateStudio = await startStudio();
  const { asset } = await separateStudio.upload("a.html", `<h1>{{input}}</h1>${"<p>".repeat(500_000)}`);
  const nodes = { layout: ["input-page", { asset }], row: ["input-text", { text: "a" }], fill: "fill" };
  expect(
    (await separateStudio.run(buildWorkflowFile(nodes, "layout > fill.page", "row > fill.input"))).error.message,
  ).toMatch("500,000");
});

test("a page with too many elements for the built-in fixer is measured, and the fixer names its limit", async () => {
  const separateStudio = await startStudio();
  const html = `<!doctype html>${'<p style="color:#aaa">Faint</p>'.repeat(15_001)}`;
  const { body } = await separateStudio.call("POST", "/chains?wait=true", { html });
  expect(body.error.message).toMatch("15,000 elements");
  const [{ id }] = await separateStudio.get("/workflows");
  const [{ original }] = await separateStudio.get(`/workflows/${id}/chains`);
  expect(original.capture.findings.map(({ kind }) => kind)).toContain("viewport");
});

// The page is rendered twice, because only a repeated timeout is attributed to it.
test("a page that never finishes loading times out after 15 s, before any model call", {
  timeout: 2 * 30_000,
}, async () => {
  const { error } = await post("/chains?wait=true", { html: "<script>for (;;);</script>" });
  expect([error.message, fake.calls]).toEqual([expect.stringContaining("15 s"), []]);
});

describe("an input at a limit is processed", { timeout: 60_000 }, () => {
  test("25 MB of plain markup", async () => {
    const html = "<!doctype html>".padEnd(25 * MB, "<p><b>a</b>");
    const { asset } = await studio.upload("a.html", html);
    expect(unzipSync(await studio.get(`/assets/${asset}/export?format=zip`))["index.html"].length).toBe(html.length);
  });

  test.each([
    ["2,000 nodes", buildWorkflowOfSize(2_000), 2_000],
    ["scopes 4 deep", buildNestedWorkflow(1, 1, 1, 1), 5],
    ["1,000 items", buildNestedWorkflow(1_000), 1_001],
    ["20,000 steps", buildNestedWorkflow(7, 3, 951), 20_000],
  ])("%s", async (_, file, stepCount) => {
    const finishedRun = await runWorkflow(file);
    expect([finishedRun.status, finishedRun.steps?.length]).toEqual(["done", stepCount]);
  });
});
