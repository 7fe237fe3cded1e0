import { expect, test } from "vitest";
import { workflowSchema } from "../../core/workflow/document";
import { applyHistoryChange, mergeWorkflows, removeDanglingEdges } from "./merge";

const createInput = (name, nodeId) => ({ name, nodeId, field: "text" });
const createWorkflow = (nodeIds, inputs = undefined) =>
  workflowSchema.parse({
    nodes: nodeIds.map((id) => ({ id, type: "input-text" })),
    edges: [],
    ...(inputs && { inputs }),
  });

test("two tabs that mark different fields under one name keep both inputs", () => {
  const [ours, theirs] = ["a", "b"].map((nodeId) => createWorkflow(["a", "b"], [createInput("text", nodeId)]));
  const { workflow } = mergeWorkflows(createWorkflow(["a", "b"]), ours, theirs);
  expect(workflow.inputs).toEqual([createInput("text", "a"), createInput("text-2", "b")]);
});

test("an input is removed with its node, and Undo restores both", () => {
  const before = createWorkflow(["a", "b"], [createInput("text", "a")]);
  const after = removeDanglingEdges({ ...before, nodes: before.nodes.slice(1) });
  expect(after).toStrictEqual(createWorkflow(["b"]));
  expect(applyHistoryChange(after, before, after).workflow).toEqual(before);
});
