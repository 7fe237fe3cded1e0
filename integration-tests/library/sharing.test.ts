import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { inspect } from "node:util";
import fc from "fast-check";
import { unzipSync, zipSync } from "fflate";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { listFiles } from "../../server/storage/assets/list-files";
import { createPng, KEYS, startFakeModels } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { createLogoWorkflow } from "../support/logo-workflow";
import { openStudio, startStudio } from "../support/studio";

let fake;
let studio;
beforeAll(async () => {
  fake = await startFakeModels();
  studio = await openStudio(fake.getEnv());
});
afterAll(() => Promise.all([studio.close(), fake.close()]));

const readSavedFiles = ({ dir }, { steps }) =>
  steps.flatMap((step) => step.details?.files ?? []).map(({ path }) => readFileSync(join(dir, path)));

async function buildBlurWorkflow() {
  const { asset } = await studio.upload("photo.png", await createPng("teal"));
  return buildWorkflowFile(
    { photo: ["input-image", { assets: [asset] }], blur: "blur", save: "save" },
    "photo > blur > save",
  );
}

test("a zip opens on another workspace with the same results, and importing runs nothing", async () => {
  const sourceRun = await studio.run(await buildBlurWorkflow());
  const zip = await studio.get(`/workflows/${sourceRun.workflowId}/export?format=zip`);

  const targetStudio = await startStudio();
  const { id } = await targetStudio.post("/workflows", await targetStudio.post("/workflow-files", zip));
  expect(await targetStudio.get(`/workflows/${id}/runs`)).toEqual([]);
  const targetRun = await targetStudio.post(`/workflows/${id}/runs?wait=true`);
  expect(readSavedFiles(targetStudio, targetRun)).toHaveLength(1);
  expect(readSavedFiles(targetStudio, targetRun)).toEqual(readSavedFiles(studio, sourceRun));
});

test("an intermediate image that a workflow references is exported as a PNG", async () => {
  const { steps } = await studio.run(await buildBlurWorkflow());
  const { asset } = steps.find(({ nodeId }) => nodeId === "blur").outputs.output;
  const { id } = await studio.post("/workflows", buildWorkflowFile({ photo: ["input-image", { assets: [asset] }] }));
  const targetStudio = await startStudio();
  const { nodes } = await targetStudio.post("/workflow-files", await studio.get(`/workflows/${id}/export?format=zip`));
  expect(await targetStudio.get(`/assets/${nodes[0].data.assets[0]}`)).toEqual(await studio.get(`/assets/${asset}`));
});

test("an API key appears in no export, response, log or workspace file", async () => {
  const logs = ["log", "info", "debug", "warn", "error"].map((level) => vi.spyOn(console, level));
  vi.stubEnv("OPENAI_LOG", "debug");
  onTestFinished(() => void vi.restoreAllMocks().unstubAllEnvs());
  fake.setScript(({ index }) => (index === 1 ? { fail: "bad-key" } : undefined));
  const run = await studio.run(createLogoWorkflow());
  expect(fake.calls[1].headers.authorization).toContain(KEYS.openai);

  const url = `/workflows/${run.workflowId}`;
  const zipEntries = Object.values(unzipSync(await studio.get(`${url}/export?format=zip`))).map(Buffer.from);
  const exports = [JSON.stringify(await studio.get(`${url}/export`)), ...zipEntries.map(String)];
  for (const content of exports) expect(content).toContain("Brand principles");
  const files = (await listFiles(studio.dir)).map(({ path }) => readFileSync(path, "latin1"));
  const responsesAndLogs = inspect([run, await studio.get(`${url}/results`), logs.map(({ mock }) => mock.calls)], {
    depth: null,
  });
  expect([...exports, ...files, responsesAndLogs].filter((content) => content.includes(KEYS.openai))).toEqual([]);
});

test("git ignores API keys and workspace data when a clone is used as a workspace", () => {
  expect(readFileSync(".gitignore", "utf8").split(/\r?\n/)).toEqual(
    expect.arrayContaining([".env", "artifacts/*", "exports/"]),
  );
});

test("an export includes the inherited context blocks", async () => {
  const parent = await studio.post("/workflows", createLogoWorkflow());
  const ownBlocks = { tone: { name: "Tone", content: "Dry.", injection: "manual" } };
  const { id } = await studio.post("/workflows", {
    nodes: [],
    edges: [],
    context: { extends: parent.id, blocks: ownBlocks },
  });
  expect((await studio.get(`/workflows/${id}/export`)).context).toEqual({
    blocks: { ...parent.context.blocks, ...ownBlocks },
  });
});

test("a path in an imported file is never read by the server", async () => {
  const targetStudio = await startStudio();
  const path = join(
    studio.dir,
    "artifacts",
    studio.services.assets.getFilename((await buildBlurWorkflow()).nodes[0].data.assets[0]),
  );
  const file = buildWorkflowFile({ photo: ["input-image", { assets: [path] }], save: "save" }, "photo > save");
  const { id } = await targetStudio.post("/workflows", await targetStudio.post("/workflow-files", file));
  const response = await targetStudio.call("POST", `/workflows/${id}/runs`);
  expect(response.status).toBe(422);
  expect(response.body.problems[0].message).toMatch(/not an asset id/);
  expect(readdirSync(join(targetStudio.dir, "artifacts"))).not.toContain("assets");
});

test.each([
  ["no workflow", { "index.html": Buffer.from("<p>") }, /contains no workflow.json/],
  [
    "a missing asset",
    {
      "workflow.json": Buffer.from(
        JSON.stringify(buildWorkflowFile({ p: ["input-page", { asset: `${"a".repeat(64)}.html` }] })),
      ),
    },
    /is missing assets/,
  ],
])("a zip with %s is rejected", async (_, files, message) => {
  expect((await studio.call("POST", "/workflow-files", zipSync(files))).body.error.message).toMatch(message);
});

test("a file with any one corrupted value is rejected, or round-trips through export and import", async () => {
  const listPropertyPaths = (value, path = []) =>
    typeof value === "object"
      ? Object.entries(value).flatMap(([key, child]) => [[...path, key], ...listPropertyPaths(child, [...path, key])])
      : [];
  const arbitraryValue = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("fan", "__proto__", "constructor", "out[99999999]", "{{x}}"),
  );
  const property = fc.asyncProperty(
    fc.constantFrom(...listPropertyPaths(createLogoWorkflow())),
    arbitraryValue,
    async (path, value) => {
      const file = createLogoWorkflow();
      path.slice(0, -1).reduce((parent, key) => parent[key], file)[path.at(-1)] = value;
      const { status, body } = await studio.call("POST", "/workflows", file);
      if (status !== 200) return void expect([400, 422]).toContain(status);
      expect((await studio.call("GET", `/workflows/${body.id}/estimate`)).status).toBe(200);
      const exported = await studio.get(`/workflows/${body.id}/export`);
      expect(await studio.post("/workflow-files", exported)).toEqual(exported);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 100 });
});

test("a zip includes its fonts, so text renders identically in another workspace", async () => {
  const path = createRequire(import.meta.url).resolve("@fontsource-variable/inter/files/inter-latin-wght-italic.woff2");
  const font = await studio.upload("slanted.woff2", readFileSync(path));
  const file = buildWorkflowFile(
    { word: ["typeset", { text: "Lowtide", font: font.family }], save: "save" },
    "word > save",
  );
  const sourceRun = await studio.run({ ...file, fonts: [font] });
  const targetStudio = await startStudio();
  const zip = await studio.get(`/workflows/${sourceRun.workflowId}/export?format=zip`);
  const targetRun = await targetStudio.run(await targetStudio.post("/workflow-files", zip));
  expect(readSavedFiles(targetStudio, targetRun)).toHaveLength(1);
  expect(readSavedFiles(targetStudio, targetRun)).toEqual(readSavedFiles(studio, sourceRun));
});
