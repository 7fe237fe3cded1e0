import { z } from "zod";
import { DEFAULT_CODE_TEMPLATE, DEFAULT_VISION_TEMPLATE } from "../../core/iteration/templates";
import {
  createLineField,
  createModelField,
  createNumberField,
  createOptionalNumberField,
  createTextField,
  type FieldHint,
} from "../../core/workflow/fields";
import { defineNode, type PlannedCall } from "../../core/workflow/node-definition";
import { contextInput, createOutputPort, referencesInput, textInput } from "../ports";

const TEMPLATE_HINT: Partial<FieldHint> = { widget: "template", templateMode: "raw", advanced: true };

export const iterate = defineNode({
  type: "iterate",
  version: 1,
  family: "page",
  label: "Iterate",
  summary: "Improves a page card by card, or writes one from a goal: render, critique, change, render.",
  icon: "iterate",
  view: "chain",
  context: "ai",
  alwaysRuns: true,
  params: z.object({
    overall_goal: createTextField("Goal", "", { placeholder: "What is the page for, and how should it feel?" }),
    code_instructions: createTextField("Instructions for the code model", "", {
      placeholder: "Anything to keep or avoid?",
    }),
    vision_instructions: createTextField("Instructions for the vision model", "", {
      placeholder: "Anything to look at closely?",
    }),
    code_model: createModelField("code", { label: "Code model" }),
    vision_model: createModelField("vision", { label: "Vision model" }),
    rounds: createNumberField("Rounds", 1, {
      min: 1,
      max: 100,
      help: "With more than one, a run keeps the best page.",
    }),
    targetScore: createOptionalNumberField("Stop at score", { min: 0, max: 100 }),
    path: createLineField("Page of the site", "", {
      placeholder: "The entry page",
      help: "The path of the page to start on, such as about.html.",
      advanced: true,
    }),
    code_template: createTextField("Code prompt template", DEFAULT_CODE_TEMPLATE, TEMPLATE_HINT),
    vision_template: createTextField("Vision prompt template", DEFAULT_VISION_TEMPLATE, TEMPLATE_HINT),
  }),
  migrations: [{ upgrade: {}, downgrade: ({ path, ...params }) => (path ? { ...params, path } : params) }],
  getInputPorts: () => [
    { id: "page", label: "Page", types: ["page"], cardinality: "one", optional: true },
    { ...referencesInput, id: "images", label: "Images", secondary: false },
    { ...textInput, label: "Request" },
    contextInput,
  ],
  getOutputPorts: () => [createOutputPort("Page", "page")],
  getPlannedCalls: ({ code_model, vision_model, rounds, targetScore }, { page }) => {
    const visionCall: PlannedCall = { role: "vision", model: vision_model };
    const codeCall: PlannedCall = { role: "code", model: code_model };
    if (rounds === 1 && targetScore === undefined) return page ? [visionCall, codeCall] : [codeCall];
    // Each round makes one code call, one review and two comparisons with the best page, one in each order.
    return [visionCall, ...Array.from({ length: rounds }, () => [codeCall, visionCall, visionCall, visionCall]).flat()];
  },
  findSetupError: ({ overall_goal }, shapes) =>
    overall_goal.trim() || shapes.page || shapes.input ? undefined : "Type a goal, or wire in a page.",
});
