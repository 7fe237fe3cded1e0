import fc from "fast-check";
import { expect, test } from "vitest";
import { toJson } from "../../src/core/values";
import { getStepKey, hasEnded } from "../../src/core/workflow/run";
import { createReply, evaluateProgram, programArbitrary, toWorkflow } from "./random-graphs";
import { createStudioFixture } from "./support";

const fixture = createStudioFixture();

function getOutputsByStepKey({ steps }) {
  const entries = steps.flatMap((step) => {
    const value = step.outputs.output ?? step.outputs.winner;
    return value ? [[getStepKey(step), toJson(value)]] : [];
  });
  return Object.fromEntries(entries);
}

/** Whether the number of steps depends on a model's reply: in a loop, or in a fan-out over a generated list. */
function hasDynamicScope(program) {
  return program.some(({ op, count, body, bodies = body ? [body] : [] }) => {
    return op === "loop" || (op === "each" && !count) || bodies.some(hasDynamicScope);
  });
}

/** Compares `estimate` with the `callCount` of `run`, and returns the name of the case that applied. */
function checkEstimate(estimate, program, run, callCount) {
  if (!estimate.exact) {
    expect(program).toSatisfy(hasDynamicScope);
    return "inexact";
  }
  if (run.steps.some(({ status }) => status !== "done")) {
    expect(callCount).toBeLessThanOrEqual(estimate.spend.calls);
    return "exact, with failed or skipped steps";
  }
  expect(callCount).toBe(estimate.spend.calls);
  return callCount > 1 ? "exact, with several calls" : "exact, with at most one call";
}

test("on random graphs with delays and failures, runs, previews and estimates match a sequential evaluation", async () => {
  await fixture.studio.put("/preferences", { cap: { calls: 100_000, dollars: 100_000 } });
  const seenStatuses = new Set();
  const seenDepths = new Set();
  const seenEstimateCases = new Set();
  const property = fc.asyncProperty(programArbitrary, fc.nat(1000), async (program, salt) => {
    fixture.fake.reset();
    fixture.fake.setScript(({ text, schema }) => {
      const reply = createReply(text, salt);
      if (!reply) return { fail: "refusal" };
      return { delayMs: reply.delayMs, ...(schema ? { json: reply.data } : { text: reply.text }) };
    });
    const expectedOutputs = evaluateProgram(program, salt);
    const workflow = await fixture.create(toWorkflow(program));
    const estimate = await workflow.estimate();
    const run = await workflow.run();
    const callCount = fixture.fake.calls.length;

    expect(getOutputsByStepKey(run)).toEqual(expectedOutputs);
    expect(run.steps.every(({ status }) => hasEnded(status))).toBe(true);
    seenEstimateCases.add(checkEstimate(estimate, program, run, callCount));
    expect((await workflow.estimate()).spend.calls).toBe(0);
    expect(getOutputsByStepKey(await workflow.preview())).toEqual(expectedOutputs);
    const secondRun = await workflow.run();
    expect(getOutputsByStepKey(secondRun)).toEqual(expectedOutputs);
    expect([secondRun.status, fixture.fake.calls.length]).toEqual([run.status, callCount]);
    for (const { status, path } of run.steps) {
      seenStatuses.add(status);
      seenDepths.add(path.length);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 40, endOnFailure: true });
  expect([...seenStatuses]).toEqual(expect.arrayContaining(["done", "failed", "skipped"]));
  expect([...seenDepths]).toEqual(expect.arrayContaining([0, 1, 2]));
  expect([...seenEstimateCases]).toEqual(
    expect.arrayContaining(["inexact", "exact, with failed or skipped steps", "exact, with several calls"]),
  );
});
