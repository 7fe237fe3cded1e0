import { afterAll, expect, test } from "vitest";
import { Budget } from "../../server/jobs/budget";
import { withUsageTracking } from "../../server/jobs/metering";
import { MODELS } from "../fake-models";
import { createPageHtml, createReplyScript } from "../iteration/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { openStudio } from "../support/studio";
import { createFakeModelFixture, createRecordingOptions, createTestModels, createTextRequest } from "./support";

const fake = await createFakeModelFixture();
const studio = await openStudio(fake.getEnv("openai", "gemini", "openrouter"));
afterAll(studio.close);

const setCap = (cap) => studio.put("/preferences", { cap });

function buildImageWorkflow(settings, imageCount = 10) {
  const entries = Array.from({ length: imageCount }, (_, index) => [
    `image${index}`,
    ["generate-image", { prompt: `Lighthouse ${index}`, model: MODELS.openai.image, ...settings }],
  ]);
  return buildWorkflowFile(Object.fromEntries(entries));
}

async function estimateCost(settings) {
  const { id } = await studio.post("/workflows", buildImageWorkflow(settings, 1));
  return (await studio.get(`/workflows/${id}/estimate`)).spend.cost;
}

test.each(["high", "auto"])("parallel images of %s quality pause before they exceed the cap", async (quality) => {
  await setCap({ dollars: 0.5 });
  // Each image costs $0.126.
  fake.setScript(() => ({ usage: { input: 150, output: 4_160 } }));
  const run = await studio.run(buildImageWorkflow({ quality }));
  expect(run).toMatchObject({ status: "waiting", spend: { calls: 3, cost: expect.closeTo(0.378) } });
  await studio.post(`/runs/${run.id}/cancel`);
});

test("low-quality images that fit under the cap run without a pause", async () => {
  await setCap({ dollars: 0.15 });
  fake.setScript(() => ({ usage: { input: 10, output: 272 } }));
  fake.holdReplies();
  const runPromise = studio.run(buildImageWorkflow({ quality: "low" }));
  await expect.poll(() => fake.inFlight).toBe(10);
  fake.reset();
  expect((await runPromise).status).toBe("done");
});

test("the estimate depends on quality and aspect ratio", async () => {
  expect(await estimateCost({ quality: "low" })).toBeCloseTo(0.01);
  expect(await estimateCost({ quality: "high" })).toBeCloseTo(0.126);
  expect(await estimateCost({ quality: "high", aspect: "3:2" })).toBeCloseTo(0.189);
});

test.each(["gemini", "openrouter"])("the estimate for %s is higher for high quality than for low", async (provider) => {
  const model = MODELS[provider].image;
  expect(await estimateCost({ model, quality: "high" })).toBeGreaterThan(await estimateCost({ model, quality: "low" }));
});

async function spendUntilPaused(cap, request, usage) {
  fake.setScript(() => ({ usage }));
  const options = createRecordingOptions();
  let isPaused = false;
  const onPause = (limit) => {
    isPaused = limit !== undefined;
  };
  const budget = new Budget(createTestModels(fake.getEnv()), { calls: 200, dollars: cap }, { onPause });
  const spend = { calls: 0, cost: 0 };
  const client = withUsageTracking(budget.client, ({ cost }) => {
    spend.calls += 1;
    spend.cost += cost;
  });
  const calls = Promise.allSettled(Array.from({ length: 10 }, () => client.generateText(request, options)));
  await expect.poll(() => spend.calls === 10 || (isPaused && fake.inFlight === 0)).toBe(true);
  options.abort();
  await calls;
  return spend.cost;
}

test("the reservation grows with the prompt length", async () => {
  const request = createTextRequest(MODELS.openai.code, "word ".repeat(16_000));
  expect(await spendUntilPaused(1, request, { input: 20_000, output: 20_000 })).toBeLessThanOrEqual(1);
});

test("an image that cost more than its estimate raises the reservation of the next", async () => {
  await setCap({ dollars: 0.25 });
  // Each image costs $0.09, and its initial reservation is $0.048.
  fake.setScript(() => ({ usage: { input: 0, output: 3_000 } }));
  const workflow = buildImageWorkflow({ quality: "medium" }, 3);
  const edges = buildWorkflowFile({}, "image0 > image1.references", "image1 > image2.references").edges;
  const run = await studio.run({ ...workflow, edges });
  expect(run.spend.cost).toBeLessThanOrEqual(0.25);
  await studio.post(`/runs/${run.id}/cancel`);
});

test("a paused run reports the updated cap, and resumes once its calls fit under it", async () => {
  await setCap({ calls: 1 });
  const { id } = await studio.run(buildImageWorkflow({}, 3));
  await setCap({ calls: 2 });
  const getRun = () => studio.get(`/runs/${id}`);
  await expect.poll(getRun).toMatchObject({ status: "waiting", pausedAtCap: { calls: 2 }, spend: { calls: 2 } });
  await setCap({ calls: 3 });
  await expect.poll(getRun).toMatchObject({ status: "done" });
});

test("a paused Auto job applies the updated cap", async () => {
  await setCap({ calls: 1 });
  fake.setScript(createReplyScript());
  const { id } = await studio.post("/chains?wait=true", { html: createPageHtml("Start"), auto: { rounds: 1 } });
  await setCap({ calls: 2 });
  const getJob = async () => (await studio.get(`/chains/${id}`)).job;
  await expect.poll(getJob).toMatchObject({ auto: { pausedAtCap: { calls: 2 } } });
  await setCap({ calls: 50 });
  await expect.poll(getJob).toBeNull();
});
