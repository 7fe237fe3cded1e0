import type { compose, context, text, textNodes } from "../../src/nodes/text";
import type { Runner, RunnerMap } from "../engine/runner";
import { markInstant } from "../engine/runner";
import { requestTextOrData, requirePrompt } from "./text-model";

/** The response is inserted into captions and prompts, where a greeting or a code fence would be treated as content. */
const SYSTEM_PROMPT = `You are one step in a designer's workflow, and your answer is used exactly as you give it. \
Give only what is asked for: no introduction, no closing remark, no question, and no Markdown unless it is asked for.`;

const runText: Runner<typeof text> = (step) => {
  requirePrompt(step);
  const { model, prompt } = step.params;
  return requestTextOrData(step, { model, system: SYSTEM_PROMPT, parts: [{ text: prompt }] }, "Writing");
};

runText.verdict = { getCandidates: ({ input }) => input?.find((value) => value.type === "list") };

const runCompose: Runner<typeof compose> = markInstant(({ params }) => ({
  outputs: { output: { type: "text", text: params.template } },
}));

const runContext: Runner<typeof context> = markInstant((step) => ({
  outputs: { output: { type: "data", data: step.context } },
}));

export const textRunners: RunnerMap<typeof textNodes> = {
  text: runText,
  compose: runCompose,
  context: runContext,
};
