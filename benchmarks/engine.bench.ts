import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startFakeModels } from "../integration-tests/fake-models";
import { buildWorkflowFile } from "../integration-tests/support/build-workflow";
import { spawnStudio } from "../integration-tests/support/process";
import { MAX_LATENCY_MS, measureLatency } from "./latency-monitor";
import { getMedian, measureTime, reportResult } from "./measure";

const SLOW_REPLY_MS = 900;
const FAST_REPLY_MS = 100;

const fake = await startFakeModels();
const workspaceDirectory = mkdtempSync(join(tmpdir(), "burnish-bench-"));
const studio = await spawnStudio(workspaceDirectory, fake.getEnv());
let workflowCount = 0;

/** Creates a workflow that sends `itemCount` items through `steps`. Its items are unique, so that no result is reused. */
async function createWorkflow(itemCount, steps) {
  const items = Array.from({ length: itemCount }, (_, index) => `item ${index} of workflow ${workflowCount}`);
  const stepNodes = Object.fromEntries(steps.map((step, index) => [`step${index}`, step]));
  const nodes = { items: ["input-list", { items }], fan: "fanout", ...stepNodes, all: "collect" };
  workflowCount += 1;
  return (await studio.post("/workflows", buildWorkflowFile(nodes, Object.keys(nodes).join(" > ")))).id;
}

/** Measures the duration of a run, and the latency of health requests during it. */
async function measureRun(id) {
  const initialCallCount = fake.calls.length;
  const startRun = () => studio.post(`/workflows/${id}/runs?wait=true`);
  const { result: endedRun, durationMs, maxLatencyMs } = await measureLatency(studio, startRun, 20);
  if (endedRun.status !== "done" || endedRun.steps.some(({ status }) => status !== "done"))
    throw new Error(`Run ${endedRun.id} has a step that is not done.`);
  return { durationMs, maxLatencyMs, callCount: fake.calls.length - initialCallCount };
}

async function sampleThreeRuns(takeSample) {
  const samples = [await takeSample(), await takeSample(), await takeSample()];
  return (getValue) => getMedian(samples.map(getValue));
}

try {
  await studio.put("/preferences", { cap: { calls: 10_000, dollars: 1000 } });
  const writeNodes = [0, 1, 2].map((step) => ["text", { prompt: `step ${step}: {{fan.each}}` }]);
  await measureRun(await createWorkflow(8, writeNodes));

  fake.setScript(({ text }) => {
    const [, step, item] = /step (\d): item (\d)/.exec(text);
    return { text: "done", delayMs: item % 3 === Number(step) ? SLOW_REPLY_MS : FAST_REPLY_MS };
  });
  const getBranchMedian = await sampleThreeRuns(async () => {
    const id = await createWorkflow(8, writeNodes);
    return { firstRun: await measureRun(id), secondRun: await measureRun(id) };
  });
  const firstRunMs = getBranchMedian((sample) => sample.firstRun.durationMs);
  const name = "8 branches of 3 simulated model steps, against the critical path";
  reportResult({ name, value: firstRunMs, baseline: SLOW_REPLY_MS + 2 * FAST_REPLY_MS, limit: 1.1 });
  reportResult({
    name: "Running it again",
    value: getBranchMedian((sample) => sample.secondRun.durationMs),
    baseline: firstRunMs,
    limit: 0.1,
  });
  reportResult({
    name: "Calls made by running it again",
    value: getBranchMedian((sample) => sample.secondRun.callCount),
    unit: "calls",
    limit: 0,
  });

  const composeNodes = Array.from({ length: 10 }, (_, step) => ["compose", { template: `${step} {{input}}` }]);
  await measureRun(await createWorkflow(100, composeNodes));
  const getSmallMedian = await sampleThreeRuns(async () => measureRun(await createWorkflow(100, composeNodes)));
  const getLargeMedian = await sampleThreeRuns(async () => measureRun(await createWorkflow(1000, composeNodes)));
  reportResult({
    name: "10,000 trivial steps, against 1,000",
    value: getLargeMedian((sample) => sample.durationMs),
    baseline: getSmallMedian((sample) => sample.durationMs),
    limit: 12,
  });
  reportResult({
    name: "Slowest answer meanwhile",
    value: getLargeMedian((sample) => sample.maxLatencyMs),
    limit: MAX_LATENCY_MS,
  });

  fake.setScript(() => ({ text: "done", delayMs: FAST_REPLY_MS }));
  const id = await createWorkflow(1000, [["text"]]);
  const wideRun = await measureRun(id);
  const minDurationMs = Math.ceil(1000 / 16) * FAST_REPLY_MS;
  reportResult({
    name: "1,000 simulated calls, against 16 at a time with no overhead",
    value: wideRun.durationMs,
    baseline: minDurationMs,
  });
  reportResult({ name: "Slowest answer meanwhile", value: wideRun.maxLatencyMs, limit: MAX_LATENCY_MS });
  reportResult({ name: "Its estimate", value: await measureTime(() => studio.get(`/workflows/${id}/estimate`)) });
  reportResult({
    name: "Its preview",
    value: await measureTime(() => studio.post(`/workflows/${id}/runs?wait=true`, { preview: true })),
  });
} finally {
  await studio.close();
  await fake.close();
  rmSync(workspaceDirectory, { recursive: true, force: true });
}
