import { expect, test } from "vitest";
import { workflowSchema } from "../../../src/core/workflow/document";
import { analyzeWorkflow } from "../../../src/core/workflow/graph";
import { nodeRegistry } from "../../../src/nodes";
import { Scheduler } from "./scheduler";

const DONE_RESULT = { status: "done", outputs: { output: { type: "text", text: "text" } } };
const FAILED_RESULT = { status: "failed", error: { code: "quota", message: "No credit." } };

/** `left` and `right` are both wired into `join`. */
function createGraph() {
  const nodes = ["left", "right", "join"].map((id) => ({ id, type: "compose", data: { template: id } }));
  const edges = ["left", "right"].map((source) => ({ source, target: "join" }));
  return analyzeWorkflow(workflowSchema.parse({ nodes, edges }), nodeRegistry);
}

/** Returns an executor whose steps end only when the test calls `endStep`. */
function createExecutor() {
  const evaluatedSteps = [];
  const resolvers = new Map();
  return {
    invalidNodeIds: new Set(),
    queueStep() {},
    evaluateStep({ node, blockedResult }) {
      evaluatedSteps.push(blockedResult ? `${node.id} (blocked)` : node.id);
      return blockedResult ? Promise.resolve(blockedResult) : new Promise((resolve) => resolvers.set(node.id, resolve));
    },
    evaluatedSteps,
    async endStep(nodeId, result = DONE_RESULT) {
      await flushMicrotasks();
      resolvers.get(nodeId)(result);
      await flushMicrotasks();
    },
  };
}

const flushMicrotasks = () => new Promise((resolve) => setImmediate(resolve));

test("a failure blocks the downstream step, and is the run's error", async () => {
  const executor = createExecutor();
  const errors = new Scheduler(createGraph(), executor).run();
  await executor.endStep("left", FAILED_RESULT);
  await executor.endStep("right");
  expect(executor.evaluatedSteps).toEqual(["left", "right", "join (blocked)"]);
  expect(await errors).toMatchObject([{ error: FAILED_RESULT.error }]);
});

test("retry evaluates the failed step again, but not a step in flight, and the old failure blocks nothing", async () => {
  const executor = createExecutor();
  const scheduler = new Scheduler(createGraph(), executor);
  const errors = scheduler.run();
  await executor.endStep("left", FAILED_RESULT);
  scheduler.retry(["@left", "@join"]);
  for (const nodeId of ["right", "left", "join"]) await executor.endStep(nodeId);
  expect(executor.evaluatedSteps).toEqual(["left", "right", "left", "join"]);
  expect(await errors).toEqual([]);
});

test("restart evaluates a node again only after its step in flight has ended", async () => {
  const [oldExecutor, newExecutor] = [createExecutor(), createExecutor()];
  const scheduler = new Scheduler(createGraph(), oldExecutor);
  void scheduler.run();
  await oldExecutor.endStep("left");
  scheduler.restart(createGraph(), newExecutor);
  await flushMicrotasks();
  expect(newExecutor.evaluatedSteps).toEqual(["left"]);
  await oldExecutor.endStep("right");
  expect(newExecutor.evaluatedSteps).toEqual(["left", "right"]);
  expect(oldExecutor.evaluatedSteps).toEqual(["left", "right"]);
});
