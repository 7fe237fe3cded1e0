import { expect, test } from "vitest";
import { buildWorkflowFile } from "../../../integration-tests/support/build-workflow";
import { workflowSchema } from "../../core/workflow/document";
import { analyzeWorkflow } from "../../core/workflow/graph";
import { nodeRegistry } from "../../nodes";
import { listMessages, listOutputs } from "./run-outputs";

const nodes = { page: "input-page", fan: "fanout", mockup: "mockup", a: "save", b: "save", other: "fanout", c: "save" };
const file = buildWorkflowFile(nodes, "page > mockup > a", "fan > mockup.input", "page > b", "other > c");
const graph = analyzeWorkflow(workflowSchema.parse(file), nodeRegistry);

const createStep = (nodeId, path, details) => ({ nodeId, path, status: "done", outputs: {}, details });
const createSaveStep = (nodeId, path) => createStep(nodeId, path, { files: [{ path: nodeId + path, asset: "x.png" }] });
const run = {
  steps: [
    createStep("page", [], { flags: ["No font."] }),
    createStep("mockup", [0], { flags: ["No font.", "Cropped."] }),
    ...[createSaveStep("a", [0]), createSaveStep("a", [1]), createSaveStep("b", []), createSaveStep("c", [0])],
  ],
};

test("an output has the warnings of the steps that it was made from, and not those of another Fan-out", () => {
  expect(Object.fromEntries(listOutputs(run, graph).map(({ name, flags }) => [name, flags]))).toEqual({
    a0: ["No font.", "Cropped."],
    a1: ["No font."],
    b: ["No font."],
    c0: [],
  });
});

test("a warning names its rows only if it does not concern the whole run", () => {
  expect(listMessages(run, "Row").map(({ text }) => text)).toEqual(["No font.", "Row 1: Cropped."]);
});
