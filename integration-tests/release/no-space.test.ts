import { randomBytes } from "node:crypto";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { startFakeModels } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { spawnStudio } from "../support/process";
import { createTempDirectory } from "../support/studio";
import { expectWorkspaceIntegrity } from "./invariants";

const createNoisePng = (edge) =>
  sharp(randomBytes(edge * edge * 3), { raw: { width: edge, height: edge, channels: 3 } })
    .png()
    .toBuffer();
const DISK_FULL_ERROR = { code: "storage", message: expect.stringContaining("no space left") };

test("on a full disk the server reports the error, keeps responding, and recovers without data loss", async () => {
  const directory = createTempDirectory();
  const largePng = await createNoisePng(1200);
  const fake = await startFakeModels(() => largePng);
  let studio = await spawnStudio(directory, fake.getEnv(), { maxFileSizeKiB: 2048 });
  onTestFinished(() => Promise.all([studio.kill(), fake.close()]));

  expect((await studio.call("POST", "/assets?name=large.png", largePng)).body.error).toEqual(DISK_FULL_ERROR);
  const { asset } = await studio.upload("small.png", await createNoisePng(64));
  const resizeRun = await studio.run(
    buildWorkflowFile(
      { photo: ["input-image", { assets: [asset] }], grow: ["resize", { width: 2000 }] },
      "photo > grow",
    ),
  );
  expect(resizeRun.steps.at(-1).error).toEqual(DISK_FULL_ERROR);

  const paidRun = await studio.run(buildWorkflowFile({ draw: ["generate-image", { prompt: "Noise" }] }));
  expect(paidRun.steps[0].error).toEqual(DISK_FULL_ERROR);
  expect((await studio.post(`/workflows/${paidRun.workflowId}/runs?wait=true`)).status).toBe("failed");
  expect(fake.calls).toHaveLength(1);

  let savedWorkflow = await studio.post("/workflows", { nodes: [], edges: [] });
  for (;;) {
    const response = await studio.call("PUT", `/workflows/${savedWorkflow.id}`, {
      ...savedWorkflow,
      name: randomBytes(100_000).toString("hex"),
    });
    if (response.status !== 200) {
      expect(response.body.error).toEqual(DISK_FULL_ERROR);
      break;
    }
    savedWorkflow = response.body;
  }
  // This run may succeed or fail. In both cases the server must keep responding.
  await studio.call("POST", `/workflows/${resizeRun.workflowId}/runs?wait=true`);
  expect(await studio.get(`/workflows/${savedWorkflow.id}`)).toEqual(savedWorkflow);

  await studio.kill();
  expectWorkspaceIntegrity(directory);
  studio = await spawnStudio(directory, fake.getEnv());
  expect(await studio.get(`/workflows/${savedWorkflow.id}`)).toEqual(savedWorkflow);
  expect((await studio.post(`/workflows/${resizeRun.workflowId}/runs?wait=true`)).status).toBe("done");
});
