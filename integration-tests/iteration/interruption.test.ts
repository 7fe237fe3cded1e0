import { expect, onTestFinished, test } from "vitest";
import { startFakeModels } from "../fake-models";
import { spawnStudio } from "../support/process";
import { createTempDirectory } from "../support/studio";
import { createPageHtml, createReplyScript, isCodeCall, isReviewCall } from "./support";

test("after the server is killed during an iteration, the chain offers a retry that reuses the critique", async () => {
  const directory = createTempDirectory();
  const fake = await startFakeModels(createReplyScript({ code: [{ fail: "hang" }, "NO CHANGE"] }));
  let studio = await spawnStudio(directory, fake.getEnv());
  onTestFinished(async () => {
    await studio.close();
    await fake.close();
  });
  const { chain_id } = await studio.post("/chains", { html: createPageHtml("Original") });
  await fake.waitForCalls(1, isCodeCall);
  await studio.kill();

  studio = await spawnStudio(directory, fake.getEnv());
  const { job, failure } = await studio.get(`/chains/${chain_id}`);
  expect(job).toBeNull();
  expect(failure).toMatchObject({ code: "cancelled", from: null, message: expect.stringContaining("was closed") });
  await studio.post(`/chains/${chain_id}/iterate?wait=true`, failure.retry);
  expect(await studio.get(`/chains/${chain_id}`)).toMatchObject({ failure: null, iterations: [{}] });
  expect(fake.calls.filter(isReviewCall)).toHaveLength(1);
});
