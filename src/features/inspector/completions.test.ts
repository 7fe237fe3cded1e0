import { expect, test } from "vitest";
import { createLogoWorkflow } from "../../../integration-tests/support/logo-workflow";
import { workflowSchema } from "../../core/workflow/document";
import { analyzeWorkflow } from "../../core/workflow/graph";
import { nodeRegistry } from "../../nodes";
import { findOpenVariable, getCompletions } from "./completions";

test("completions include only text outputs that are upstream and in scope", () => {
  const graph = analyzeWorkflow(workflowSchema.parse(createLogoWorkflow()), nodeRegistry);
  const getCompletionNames = (id) => getCompletions(graph.nodes.get(id), graph).map(({ name }) => name);
  expect(getCompletionNames("draw")).toEqual([
    "input",
    "fan.each",
    "concepts.output",
    "concepts.output.prompts",
    "context.brand",
  ]);
  expect(getCompletionNames("refine")).toEqual(expect.arrayContaining(["router.context", "look.output.refinement"]));
  for (const name of ["input", "fan.each", "router.winner"]) expect(getCompletionNames("refine")).not.toContain(name);
});

test("a completion replaces the entire variable at the caret, and an escaped brace starts no variable", () => {
  expect(findOpenVariable("A {{inp}} b", 6)).toEqual({ start: 2, end: 9, query: "in" });
  expect(findOpenVariable("A {{in and {{input}}", 6)).toMatchObject({ start: 2, end: 6 });
  expect(findOpenVariable("A {{input}} b", 12)).toBeUndefined();
  expect(findOpenVariable("A \\{{in", 7)).toBeUndefined();
});
