import { expect, test } from "vitest";
import { applyEvents, removeEvaluatedNodes } from "./result-events";

const EMPTY_STATE = { nodes: {}, progress: {}, run: null };
const OUTPUTS = { output: { type: "text", text: "result" } };

const createStepEvent = (nodeId, path, status, outputs = {}) => ({
  type: "step",
  step: { nodeId, path, status, outputs },
});
const createProgressEvent = (fields) => ({ type: "step-progress", nodeId: "a", path: [], ...fields });

test("steps are sorted by path, regardless of the order of their events", () => {
  const events = [
    [1, 0],
    [0, 10],
    [0, 2],
  ].map((path) => createStepEvent("a", path, "done"));
  expect(applyEvents(EMPTY_STATE, events).nodes.a.steps.map(({ path }) => path)).toEqual([
    [0, 2],
    [0, 10],
    [1, 0],
  ]);
});

test("an event for one node preserves the identity of the other nodes", () => {
  const state = applyEvents(EMPTY_STATE, [createStepEvent("a", [], "done"), createStepEvent("b", [], "queued")]);
  expect(applyEvents(state, [createStepEvent("b", [], "running")]).nodes.a).toBe(state.nodes.a);
});

test("a step retains its previous outputs while it runs again, and loses them when it fails", () => {
  const doneState = applyEvents(EMPTY_STATE, [createStepEvent("a", [], "done", OUTPUTS)]);
  const rerunState = applyEvents(doneState, [createStepEvent("a", [], "queued"), createStepEvent("a", [], "running")]);
  expect(rerunState.nodes.a.steps).toMatchObject([{ status: "running", outputs: OUTPUTS }]);
  expect(applyEvents(rerunState, [createStepEvent("a", [], "failed")]).nodes.a.steps[0].outputs).toEqual({});
});

test("a node that moves into a Fan-out drops its step with the empty path", () => {
  const state = applyEvents(EMPTY_STATE, [createStepEvent("a", [], "done")]);
  expect(applyEvents(state, [createStepEvent("a", [0], "queued")]).nodes.a.steps).toHaveLength(1);
});

test("streamed text accumulates within a stage, resets on the next stage, and is removed when the step ends", () => {
  const firstStage = applyEvents(EMPTY_STATE, [
    createProgressEvent({ stage: "Writing", text: "Em" }),
    createProgressEvent({ text: "ber" }),
  ]);
  expect(Object.values(firstStage.progress)).toEqual([{ stage: "Writing", text: "Ember" }]);
  const secondStage = applyEvents(firstStage, [createProgressEvent({ stage: "Fixing", text: "Oak" })]);
  expect(Object.values(secondStage.progress)).toEqual([{ stage: "Fixing", text: "Oak" }]);
  expect(applyEvents(secondStage, [createStepEvent("a", [], "done")]).progress).toEqual({});
});

test("a late event of an older run does not replace the newer run", () => {
  const events = [
    { id: "new", startedAt: 2 },
    { id: "old", startedAt: 1 },
  ].map((run) => ({ type: "run", run }));
  expect(applyEvents(EMPTY_STATE, events).run.id).toBe("new");
});

test("a step event removes its node from the out-of-date nodes", () => {
  expect([...removeEvaluatedNodes(new Set(["a", "b"]), [createStepEvent("a", [], "done")])]).toEqual(["b"]);
});
