import { AppError } from "../../../src/core/errors";
import { fromJson, toText, type Value } from "../../../src/core/values";
import type { loop } from "../../../src/nodes/flow/loop";
import type { until } from "../../../src/nodes/flow/until";
import { markInstant, type Runner } from "../../engine/runner";
import { getDataField, getInputList } from "./lists";

export const runLoop: Runner<typeof loop> = markInstant(({ inputs }) => ({
  outputs: { value: inputs.input?.[0] as Value, feedback: { type: "text", text: "" } },
}));

export const runUntil: Runner<typeof until> = markInstant((step) => {
  const { threshold, scoreProperty } = step.params;
  const candidates = getInputList(step, "value").items;
  const scores = getInputList(step, "verdict").items.map((verdict, roundIndex) =>
    candidates[roundIndex] ? getScore(verdict, scoreProperty) : undefined,
  );
  const maxScore = Math.max(...scores.filter((score) => score !== undefined));
  const bestIndex = scores.indexOf(maxScore);
  const output = candidates[bestIndex];
  if (!output) {
    throw new AppError("invalid", `The verdict has no number in “${scoreProperty}”. Choose the field with the score.`);
  }

  const flags: string[] = [];
  if (scores.at(-1) === undefined) flags.push(`Round ${scores.length} failed, so this is the best of those before it.`);
  else if (maxScore < threshold) flags.push(`No round reached ${threshold}. The best scored ${maxScore}.`);
  return { outputs: { output }, details: { flags, choice: { candidates, chosen: [bestIndex], by: "model" } } };
});

runUntil.getNextRoundInputs = ({ threshold, scoreProperty, feedbackProperty }, { value, verdict }) => {
  const score = getScore(verdict, scoreProperty);
  if (!value || score === undefined || score >= threshold) return undefined;
  const feedback = feedbackProperty ? getDataField(verdict, feedbackProperty) : undefined;
  return { value, feedback: { type: "text", text: toText(fromJson(feedback ?? "")) } };
};

function getScore(verdict: Value | null | undefined, property: string): number | undefined {
  const score = getDataField(verdict, property);
  return typeof score === "number" ? score : undefined;
}
