import { expect, test } from "vitest";
import { workflowSchema } from "../../core/workflow/document";
import { mergeWorkflows } from "./merge";

function cloneAndMutate(workflow, mutate) {
  const copy = structuredClone(workflow);
  mutate(copy);
  return copy;
}

const createWire = (source, target) => ({ source, sourceHandle: "output", target, targetHandle: "input" });
const base = workflowSchema.parse({
  nodes: ["a", "b", "c"].map((id) => ({ id, type: "compose", position: { x: 0, y: 0 } })),
  edges: [createWire("a", "b")],
});
const mergeEdits = (editOurs, editTheirs) =>
  mergeWorkflows(base, ...[editOurs, editTheirs].map((mutate) => cloneAndMutate(base, (draft) => void mutate(draft))));

test("changes to different fields of one node are both retained", () => {
  const { workflow, hasConflict } = mergeEdits(
    (draft) => (draft.nodes[0].title = "Ours"),
    (draft) => (draft.nodes[0].data.template = "theirs"),
  );
  expect([workflow.nodes[0], hasConflict]).toMatchObject([{ title: "Ours", data: { template: "theirs" } }, false]);
});

test("if both sides changed one value, ours wins and a conflict is reported", () => {
  expect(
    mergeEdits(
      (draft) => (draft.name = "Ours"),
      (draft) => (draft.name = "Theirs"),
    ),
  ).toMatchObject({ workflow: { name: "Ours" }, hasConflict: true });
});

test("an edited node survives its removal with its wires, and a wire to a removed node is dropped", () => {
  const { workflow } = mergeEdits(
    (draft) => {
      draft.nodes[0].title = "Kept";
      draft.edges.push(createWire("a", "c"));
    },
    (draft) => Object.assign(draft, { nodes: [draft.nodes[1]], edges: [] }),
  );
  expect([workflow.nodes.map(({ id }) => id), workflow.edges]).toEqual([["a", "b"], [createWire("a", "b")]]);
});

test("two new nodes with one id are both retained, and our references use our new id", () => {
  const { workflow } = mergeEdits(
    (draft) => {
      draft.nodes.push({ id: "text", type: "input-text", data: { text: "ours" } });
      draft.edges.push(createWire("text", "c"));
      draft.nodes[2].data.template = "{{text.output}}";
    },
    (draft) => draft.nodes.push({ id: "text", type: "input-text", data: { text: "theirs" } }),
  );
  expect(workflow.nodes.slice(2).map(({ id, data }) => [id, data])).toEqual([
    ["c", { template: "{{text2.output}}" }],
    ["text2", { text: "ours" }],
    ["text", { text: "theirs" }],
  ]);
  expect(workflow.edges).toContainEqual(createWire("text2", "c"));
});

test("a wire that would form a cycle with the other side's wires is dropped as a conflict", () => {
  const { workflow, hasConflict } = mergeEdits(
    (draft) => draft.edges.push(createWire("c", "a")),
    (draft) => draft.edges.push(createWire("b", "c")),
  );
  expect([workflow.edges, hasConflict]).toEqual([[createWire("a", "b"), createWire("b", "c")], true]);
});
