import { z } from "zod";
import { createModelField, createPromptField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import type { FieldType } from "../../core/workflow/output-schema";
import { createSingleShape } from "../../core/workflow/ports";
import { createOutputPort, visionInputs } from "../ports";

/** `scores`, `reasons` and `refinements` are indexed by candidate, with null for a failed candidate. */
export type Verdict = {
  winner: number;
  /** Candidate indexes, best first. */
  ranking: number[];
  scores: (number | null)[];
  score: number;
  reasoning: string;
  refinement: string;
  reasons: (string | null)[];
  refinements: (string | null)[];
};

const VERDICT_FIELDS: Record<keyof Verdict, FieldType> = {
  winner: "number",
  ranking: ["number"],
  scores: ["number"],
  score: "number",
  reasoning: "string",
  refinement: "string",
  reasons: ["string"],
  refinements: ["string"],
};

export const judge = defineNode({
  type: "judge",
  version: 1,
  family: "vision",
  label: "Judge",
  summary: "Scores and ranks images or pages, and says how each could be better.",
  icon: "judge",
  view: "scores",
  context: "ai",
  params: z.object({
    prompt: createPromptField("The strongest piece of design: clear, distinctive and well crafted.", {
      label: "What to look for",
    }),
    model: createModelField("vision"),
  }),
  getInputPorts: () => visionInputs,
  getOutputPorts: () => [createOutputPort("Verdict", { ...createSingleShape("data"), fields: VERDICT_FIELDS })],
  getPlannedCalls: ({ model }) => [{ role: "vision", model }],
});
