import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listFiles } from "../../server/storage/assets/list-files";
import { createPng } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { startStudio } from "../support/studio";

const buildBlurWorkflow = (asset, sigma) =>
  buildWorkflowFile({ photo: ["input-image", { assets: [asset] }], blur: ["blur", { sigma }] }, "photo > blur");
const getBlurredAsset = ({ steps }) => steps.find(({ nodeId }) => nodeId === "blur").outputs.output.asset;

async function backdateAssetFiles({ dir }) {
  for (const { path } of await listFiles(join(dir, "artifacts", "assets"))) utimesSync(path, 1, 1);
}

test("emptying the trash deletes only unreferenced files", async () => {
  const studio = await startStudio();
  const [sharedAsset, exclusiveAsset, unusedAsset] = await Promise.all(
    ["red", "green", "blue"].map(async (color) => (await studio.upload("a.png", await createPng(color))).asset),
  );
  const retainedRun = await studio.run(buildBlurWorkflow(sharedAsset, 2));
  const trashedRuns = [
    await studio.run(buildBlurWorkflow(sharedAsset, 2)),
    await studio.run(buildBlurWorkflow(exclusiveAsset, 2)),
  ];
  for (const { workflowId } of trashedRuns) await studio.call("DELETE", `/workflows/${workflowId}`);
  const usageBefore = await studio.get("/storage");

  const { body } = await studio.call("DELETE", "/trash");
  const { assets } = studio.services;
  expect([sharedAsset, getBlurredAsset(retainedRun), unusedAsset].map((id) => assets.has(id))).toEqual([
    true,
    true,
    true,
  ]);
  expect([exclusiveAsset, getBlurredAsset(trashedRuns[1])].map((id) => assets.has(id))).toEqual([false, false]);
  expect((await studio.get("/workflows")).map(({ id }) => id)).toEqual([retainedRun.workflowId]);
  const usageAfter = await studio.get("/storage");
  expect(body).toEqual({
    workflows: 2,
    bytes: usageBefore.assets + usageBefore.disposable - usageAfter.assets - usageAfter.disposable,
  });
});

test("a workflow keeps the context of a parent that is permanently deleted", async () => {
  const studio = await startStudio();
  const blocks = { brand: { name: "Brand", content: "Warm.", injection: "all" } };
  const parent = await studio.post("/workflows", { nodes: [], edges: [], context: { blocks } });
  const child = await studio.post("/workflows", { nodes: [], edges: [], context: { extends: parent.id } });
  await studio.call("DELETE", `/workflows/${parent.id}`);
  await studio.call("DELETE", "/trash");
  expect((await studio.get(`/workflows/${child.id}`)).context).toEqual({ blocks });
});

test("intermediate images above the size limit are evicted and recomputed, unless they are pinned, recent or in a waiting run", async () => {
  const studio = await startStudio();
  const { assets, garbageCollector } = studio.services;
  const { asset } = await studio.upload("a.png", await createPng("teal"));
  const buildResizeWorkflow = (width) =>
    buildWorkflowFile(
      { photo: ["input-image", { assets: [asset] }], blur: ["resize", { width }], last: "convert" },
      "photo > blur > last",
    );
  const [unpinnedRun, pinnedRun] = [
    await studio.run(buildResizeWorkflow(20)),
    await studio.run(buildResizeWorkflow(30)),
  ];
  await studio.post(`/workflows/${pinnedRun.workflowId}/nodes/blur/pin`, { pinned: true });
  const nodes = {
    photo: ["input-image", { assets: [asset] }],
    fan: ["fanout", { mode: "count", count: 1 }],
    blur: "blur",
  };
  const waitingRun = await studio.run(
    buildWorkflowFile({ ...nodes, all: "collect", pick: "pick" }, "photo > fan > blur > all > pick"),
  );
  writeFileSync(`${assets.getPath(asset)}.1.partial`, "left by a crash");
  await backdateAssetFiles(studio);
  const recentRun = await studio.run(buildResizeWorkflow(40));

  await garbageCollector.sweep();
  expect(assets.has(getBlurredAsset(unpinnedRun))).toBe(true);
  expect((await listFiles(studio.dir)).filter(({ name }) => name.includes("partial"))).toEqual([]);
  await garbageCollector.sweep(0);
  expect(
    [asset, ...[unpinnedRun, pinnedRun, recentRun, waitingRun].map(getBlurredAsset)].map((id) => assets.has(id)),
  ).toEqual([true, false, true, true, true]);

  expect(getBlurredAsset(await studio.post(`/workflows/${unpinnedRun.workflowId}/runs?wait=true`))).toBe(
    getBlurredAsset(unpinnedRun),
  );
  expect(assets.has(getBlurredAsset(unpinnedRun))).toBe(true);
});
