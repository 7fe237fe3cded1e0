import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openEventStream } from "../../server/cli/client";
import { startFakeModels } from "../fake-models";
import { createCritique, createPageHtml, isCodeCall, isReviewCall } from "../iteration/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { spawnStudio } from "../support/process";
import { createTempDirectory } from "../support/studio";
import { expectWorkspaceIntegrity } from "./invariants";

const ITEM_INDEXES = [0, 1, 2, 3];

/** Kill points are measured in events rather than time, so that they do not depend on the machine's speed. */
const KILL_POINTS = fc.sample(
  fc.record({
    eventThreshold: fc.integer({ min: 1, max: 60 }),
    delayMs: fc.integer({ min: 0, max: 40 }),
    eventSource: fc.constantFrom("run", "run", "iteration"),
  }),
  { seed: 2027, numRuns: 50, unbiased: true },
);

const buildImageWorkflow = (round) =>
  buildWorkflowFile(
    {
      list: ["input-list", { items: ITEM_INDEXES.map((item) => `<${round}.${item}>`) }],
      fan: "fanout",
      draw: "generate-image",
      blur: "blur",
      save: "save",
    },
    "list > fan > draw > blur > save",
  );

/**
 * Starts a run, an iteration and a save loop, kills `studio` at `killPoint`, and returns what the server had
 * acknowledged.
 */
async function runUntilKilled(studio, { round, killPoint, workflow, parentId, editedWorkflow }) {
  const acknowledged = {
    completedItems: [],
    reachedCheckStage: false,
    cardId: undefined,
    revision: editedWorkflow.revision,
  };
  let eventCount = 0;
  let triggerKill;
  const killTriggered = new Promise((resolve) => {
    triggerKill = resolve;
  });
  await openEventStream(
    studio,
    (event) => {
      if (event.step?.nodeId === "draw" && event.step.status === "done")
        acknowledged.completedItems.push(event.step.path[0]);
      if (event.type === "chain-progress" && event.stage === "checking") acknowledged.reachedCheckStage = true;
      const isCounted = killPoint.eventSource === "run" ? event.type === "step" : event.type.startsWith("chain");
      // An iteration has about a sixth as many events as the run.
      if (isCounted) eventCount += killPoint.eventSource === "run" ? 1 : 6;
      if (eventCount >= killPoint.eventThreshold) triggerKill();
    },
    new AbortController().signal,
  );

  const requests = Promise.allSettled([
    studio.post(`/workflows/${workflow.id}/runs?wait=true`),
    studio.post(`/iterations/${parentId}/iterate?wait=true`, { settings: { request: `<${round}>` } }).then(({ id }) => {
      acknowledged.cardId = id;
    }),
  ]);
  const saveLoop = (async () => {
    for (;;) {
      const { revision } = acknowledged;
      acknowledged.revision = (
        await studio.put(`/workflows/${editedWorkflow.id}`, {
          ...editedWorkflow,
          revision,
          name: `Save ${revision + 1}`,
        })
      ).revision;
      await sleep(15);
    }
  })().catch(() => {});
  await Promise.race([killTriggered, requests]);
  await sleep(killPoint.delayMs);
  await studio.kill();
  await Promise.all([requests, saveLoop]);
  return acknowledged;
}

test("killing the server at 50 points loses no acknowledged work and repeats no completed call", async () => {
  const fake = await startFakeModels(({ index, ...call }) => {
    const restyledPage = createPageHtml("Quay", { head: `<style>h1 { order: ${index}; }</style>` });
    const text = isCodeCall(call) ? restyledPage : isReviewCall(call) ? createCritique(60) : undefined;
    return { text, delayMs: (index * 37) % 120 };
  });
  const directory = createTempDirectory();
  let studio = await spawnStudio(directory, fake.getEnv());
  onTestFinished(() => Promise.all([studio.kill(), fake.close()]));
  const root = await studio.post("/chains?wait=true", {
    html: createPageHtml("Start"),
    settings: { overall_goal: "Sell coffee" },
  });
  const expectedCardIds = [root.id];
  let editedWorkflow = await studio.post("/workflows", { name: "Save 1", nodes: [], edges: [] });
  const interruptedCounts = { runs: 0, iterations: 0 };

  for (const [round, killPoint] of KILL_POINTS.entries()) {
    const workflow = await studio.post("/workflows", buildImageWorkflow(round));
    const parentId = expectedCardIds.at(-1);
    const firstCallIndex = fake.calls.length;
    const acknowledged = await runUntilKilled(studio, { round, killPoint, workflow, parentId, editedWorkflow });
    expectWorkspaceIntegrity(directory);

    studio = await spawnStudio(directory, fake.getEnv());
    editedWorkflow = await studio.get(`/workflows/${editedWorkflow.id}`);
    expect(editedWorkflow.revision).toBeGreaterThanOrEqual(acknowledged.revision);
    expect(editedWorkflow.name).toBe(`Save ${editedWorkflow.revision}`);
    const callsBeforeKill = fake.calls.slice(firstCallIndex);
    const [lastRun] = await studio.get(`/workflows/${workflow.id}/runs`);
    expect(["interrupted", "done", undefined]).toContain(lastRun?.status);
    const [committedCard] = await studio.get(`/iterations/${parentId}/children`);
    if (acknowledged.cardId) expect(committedCard.id).toBe(acknowledged.cardId);
    interruptedCounts.runs += lastRun?.status === "interrupted" ? 1 : 0;
    interruptedCounts.iterations += committedCard ? 0 : 1;

    const [run, card] = await Promise.all([
      studio.post(`/workflows/${workflow.id}/runs?wait=true`),
      committedCard ??
        studio.post(`/iterations/${parentId}/iterate?wait=true`, { settings: { request: `<${round}>` } }),
    ]);
    expect(run.status).toBe("done");
    expectedCardIds.push(card.id);
    const callsAfterRestart = fake.calls.slice(firstCallIndex + callsBeforeKill.length);
    expect(
      acknowledged.completedItems.filter((item) =>
        callsAfterRestart.some(({ text }) => text.includes(`<${round}.${item}>`)),
      ),
    ).toEqual([]);
    if (callsBeforeKill.some(isCodeCall)) expect(callsAfterRestart.filter(isReviewCall)).toEqual([]);
    if (acknowledged.reachedCheckStage) expect(callsAfterRestart.filter(isCodeCall)).toEqual([]);
  }

  expect((await studio.get(`/chains/${root.chain_id}`)).iterations.map(({ id }) => id)).toEqual(expectedCardIds);
  expect(Math.min(interruptedCounts.runs, interruptedCounts.iterations)).toBeGreaterThan(10);
});
