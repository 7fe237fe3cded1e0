import { existsSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { listFiles } from "../../server/storage/assets/list-files";
import { resolveWorkspace } from "../../server/storage/workspace";
import { workflowSchema } from "../../src/core/workflow/document";
import { createWorkflowClient, getStep } from "../engine/support";
import { createPng, startFakeModels } from "../fake-models";
import { createPageHtml as buildPage, createReplyScript } from "../iteration/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { openWorkflow } from "../support/canvas";
import { runCommand, spawnStudio } from "../support/process";
import { createTempDirectory, startStudio } from "../support/studio";

const buildBlurWorkflow = (asset) =>
  buildWorkflowFile({ photo: ["input-image", { assets: [asset] }], blur: ["blur", { sigma: 1 }] }, "photo > blur");
const uploadImage = async (studio, color) => (await studio.upload("a.png", await createPng(color))).asset;
const listAssetFiles = async ({ dir }) =>
  (await listFiles(join(dir, "artifacts"))).filter(({ name }) => /^[0-9a-f]{64}\./.test(name));
const expireUploads = ({ services }) => services.db.run("UPDATE recent_uploads SET uploaded_at = 0");

async function deleteWorkflow(studio, id) {
  await studio.call("DELETE", `/workflows/${id}`);
  await studio.call("DELETE", "/trash");
}

/** Returns the output of each preview. All but the last are unreferenced. */
async function previewEdits(workflow) {
  const assets = [];
  for (const sigma of [2, 3, 4]) {
    await workflow.set("blur", { sigma });
    assets.push(getStep(await workflow.preview(), "blur").outputs.output.asset);
  }
  return assets;
}

test("a file that is uploaded again survives emptying the trash before any workflow references it", async () => {
  const studio = await startStudio();
  const asset = await uploadImage(studio, "red");
  const { id } = await studio.post("/workflows", buildBlurWorkflow(asset));
  await uploadImage(studio, "red");
  await deleteWorkflow(studio, id);
  expect((await studio.call("GET", `/assets/${asset}`)).status).toBe(200);
});

test("emptying the trash leaves no file of a workflow's earlier edits", async () => {
  const studio = await startStudio();
  const workflow = createWorkflowClient(
    studio,
    await studio.post("/workflows", buildBlurWorkflow(await uploadImage(studio, "red"))),
  );
  for (const color of ["green", "blue"]) {
    await workflow.set("photo", { assets: [await uploadImage(studio, color)] });
    const assets = await previewEdits(workflow);
    await studio.get(`/assets/${assets[0]}/thumbnail`);
  }
  await deleteWorkflow(studio, workflow.id);
  expect(await listAssetFiles(studio)).toEqual([]);
});

test("a short command collects unreferenced files before it exits", async () => {
  const dir = createTempDirectory();
  const studio = await spawnStudio(dir);
  onTestFinished(studio.kill);
  const workflow = createWorkflowClient(
    studio,
    await studio.post("/workflows", buildBlurWorkflow(await uploadImage(studio, "red"))),
  );
  const assets = await previewEdits(workflow);
  await studio.kill();
  writeFileSync(join(dir, "text.json"), JSON.stringify(buildWorkflowFile({ text: ["input-text", { text: "a" }] })));

  expect((await runCommand(["run", "text.json", "--dir", dir], { cwd: dir })).code).toBe(0);
  const names = (await listAssetFiles(studio)).map(({ name }) => name);
  expect(assets.map((id) => names.includes(id))).toEqual([false, false, true]);
});

test("files are retained while a version, Undo or an inactive take references them", async () => {
  const fake = await startFakeModels(createReplyScript());
  onTestFinished(fake.close);
  const studio = await startStudio(fake.getEnv());
  const root = await studio.post("/chains?wait=true", { html: buildPage("Quay"), settings: { overall_goal: "Sell" } });
  await studio.post(`/chains/${root.chain_id}/iterate?wait=true`);
  const workflow = createWorkflowClient(
    studio,
    await studio.post("/workflows", buildBlurWorkflow(await uploadImage(studio, "red"))),
  );
  for (const color of ["green", "blue"]) await workflow.set("photo", { assets: [await uploadImage(studio, color)] });
  // The JPEGs are the first screens that were displayed while the cards were pending, which nothing references.
  const expectedNames = (await listAssetFiles(studio)).map(({ name }) => name).filter((name) => !name.endsWith(".jpg"));
  await uploadImage(studio, "olive");

  expireUploads(studio);
  await studio.call("DELETE", "/trash");
  expect((await listAssetFiles(studio)).map(({ name }) => name)).toEqual(expectedNames);
});

test("a file is retained while a draft in a browser references it", async () => {
  const studio = await startStudio();
  const asset = await uploadImage(studio, "red");
  const { page } = await openWorkflow(studio);
  async function setDrafts(drafts) {
    await page.evaluate((json) => localStorage.setItem("a-draft", json), JSON.stringify(drafts));
    await Promise.all([page.waitForResponse(/draft-assets/), page.reload()]);
    expireUploads(studio);
    await studio.call("DELETE", "/trash");
  }

  await setDrafts({ images: [{ asset }] });
  expect(studio.services.assets.has(asset)).toBe(true);
  await setDrafts({ images: [] });
  expect(studio.services.assets.has(asset)).toBe(false);
});

test("emptying the trash during a step keeps the files that the step has not recorded yet", async () => {
  const fake = await startFakeModels();
  onTestFinished(fake.close);
  const studio = await startStudio(fake.getEnv());
  const reply = {};
  fake.setScript(() => new Promise((resolve) => Object.assign(reply, { resolve })));
  const workflow = createWorkflowClient(
    studio,
    await studio.post("/workflows", buildWorkflowFile({ copy: ["text", { prompt: "A slogan" }] })),
  );
  const run = await workflow.start();
  await fake.waitForCalls(1);
  const unrecordedAsset = await studio.services.assets.put(Buffer.from("in progress"), "txt");

  await studio.call("DELETE", "/trash");
  expect(studio.services.assets.has(unrecordedAsset)).toBe(true);
  reply.resolve("Done");
  await workflow.wait(run);
});

test("a file that gains a reference while other garbage is being deleted is retained", async () => {
  const studio = await startStudio();
  const { assets, workflows } = studio.services;
  const garbageIds = await Promise.all(
    Array.from({ length: 200 }, (_, index) => assets.put(Buffer.from(`garbage ${index}`), "png")),
  );
  const listRemainingIds = () => garbageIds.filter((id) => existsSync(assets.getPath(id)));

  const response = studio.call("DELETE", "/trash");
  while (listRemainingIds().length === garbageIds.length) await setImmediate();
  const referencedId = listRemainingIds()[0];
  workflows.create(workflowSchema.parse(buildBlurWorkflow(referencedId)));
  await response;
  expect(listRemainingIds()).toEqual([referencedId]);
});

test("a new database does not delete the files of one that was moved away", async () => {
  const studio = await startStudio();
  const asset = await uploadImage(studio, "red");
  await studio.post("/workflows", buildBlurWorkflow(asset));
  await studio.stop();
  rmSync(resolveWorkspace(studio.dir).database);
  utimesSync(studio.services.assets.getPath(asset), 1, 1);

  await studio.restart();
  await studio.call("DELETE", "/trash");
  await studio.restart();
  expect(studio.services.assets.has(asset)).toBe(true);
});
