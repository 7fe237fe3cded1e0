import { AppError } from "../../../src/core/errors";
import { formatCount } from "../../../src/core/format";
import { fromJson, type Json, type ListValue, toText, type Value } from "../../../src/core/values";
import type { NodeParams } from "../../../src/core/workflow/node-definition";
import { formatIndexedHandle } from "../../../src/core/workflow/ports";
import type { pick } from "../../../src/nodes/flow/pick";
import type { router } from "../../../src/nodes/flow/router";
import { markInstant, type Runner } from "../../engine/runner";
import { getDataField, getInputList } from "./lists";

type RouterParams = NodeParams<typeof router>;

/** The engine calls it only after the designer has chosen, so `step.choice` is defined. */
export const runPick: Runner<typeof pick> = markInstant((step) => {
  const candidates = getInputList(step, "candidates").items;
  const index = step.choice as number;
  return {
    outputs: { output: candidates[index] as Value },
    details: { choice: { candidates, chosen: [index], by: "designer" } },
  };
});

export const runRouter: Runner<typeof router> = markInstant((step) => {
  const { params, choice } = step;
  const list = getInputList(step, "candidates");
  const [selection] = step.inputs.selection ?? [];
  const picks = [getDataField(selection, params.selectionProperty) ?? []].flat();
  const winnerIndexes = rankWinners(picks, list, params, choice);

  const outputs: Record<string, Value> = {};
  for (const [rank, index] of winnerIndexes.entries()) {
    outputs[params.outputCount === 1 ? "winner" : formatIndexedHandle("winner", rank)] = list.items[index] as Value;
  }
  const flags: string[] = [];
  if (params.contextProperty) {
    const isOverridden = choice !== undefined && !findMatchingIndexes(picks[0], list, params).includes(choice);
    const field = getDataField(selection, params.contextProperty);
    if (field === undefined) throwSelectionError(`The selection has no field “${params.contextProperty}”.`);
    const context = isOverridden ? findCandidateContext(choice, selection, params.contextProperty) : field;
    if (context === undefined) {
      flags.push(
        `Context is empty, because “${params.contextProperty}” was written for the model's pick. A Judge writes one for each candidate that it sees.`,
      );
    }
    outputs.context = { type: "text", text: toText(fromJson(context ?? "")) };
  }
  const by = choice === undefined ? "model" : "designer";
  return { outputs, details: { flags, choice: { candidates: list.items, chosen: winnerIndexes, by } } };
});

runRouter.selection = {
  port: "selection",
  getUsage: ({ selectionProperty, selectionType, outputCount, contextProperty }) => ({
    pickField: selectionProperty,
    winnerCount: outputCount,
    indexFields: selectionType === "index" ? [selectionProperty] : [],
    columnFields: contextProperty ? getColumnFields(contextProperty) : [],
  }),
};

/** Returns `params.outputCount` indexes: the designer's `choice` first, followed by the model's `picks`. */
function rankWinners(picks: Json[], list: ListValue, params: RouterParams, choice: number | undefined): number[] {
  const winnerIndexes = choice === undefined ? [] : [choice];
  for (const pick of picks) {
    if (winnerIndexes.length === params.outputCount) break;
    const index = resolvePick(pick, list, params);
    if (index === choice) continue;
    if (winnerIndexes.includes(index)) throwSelectionError(`The ranking names candidate ${index} twice.`);
    winnerIndexes.push(index);
  }
  if (winnerIndexes.length === params.outputCount) return winnerIndexes;
  if (picks.length === 0) throwSelectionError(`The selection has no pick in “${params.selectionProperty}”.`);
  const problem = `The Router needs ${params.outputCount} winners, and “${params.selectionProperty}” has ${formatCount(picks.length, "pick")}.`;
  throw new AppError("invalid", `${problem} Read a ranking, or ask for fewer.`);
}

function findMatchingIndexes(pick: Json | undefined, list: ListValue, { selectionType }: RouterParams): number[] {
  if (typeof pick !== "string" && typeof pick !== "number") return [];
  const expectedName = String(pick).trim();
  return list.items.flatMap((item, index) => {
    const itemText = item?.type === "text" || item?.type === "data" ? toText(item) : undefined;
    const names = selectionType === "index" ? [String(index)] : [itemText, list.labels?.[index]];
    return names.some((name) => name?.trim() === expectedName) ? [index] : [];
  });
}

/** Returns the index of the one candidate that `pick` names. */
function resolvePick(pick: Json, list: ListValue, params: RouterParams): number {
  const [index, ...otherIndexes] = findMatchingIndexes(pick, list, params);
  const prefix = `The pick is ${JSON.stringify(pick)}`;
  if (index === undefined) {
    const indexProblem = `is not an index of the ${formatCount(list.items.length, "candidate")}, counted from 0`;
    const problem = params.selectionType === "index" ? indexProblem : "is the text of no candidate";
    throwSelectionError(`${prefix}, which ${problem}.`);
  }
  if (otherIndexes.length > 0) throwSelectionError(`${prefix}, which matches ${otherIndexes.length + 1} candidates.`);
  if (!list.items[index]) throwSelectionError(`${prefix}, and that candidate failed.`);
  return index;
}

/** A Judge's `refinements` and `reasons` have one entry per candidate; `refinement` and `reasoning` are the winner's. */
function getColumnFields(property: string): string[] {
  return [`${property.replace(/ing$/, "")}s`, `${property}s`];
}

function findCandidateContext(index: number, selection: Value | undefined, property: string): Json | undefined {
  return getColumnFields(property)
    .map((field) => getDataField(selection, `${field}.${index}`))
    .find((entry) => entry !== undefined);
}

function throwSelectionError(problem: string): never {
  throw new AppError("invalid", `${problem} Choose the winner yourself, or run the node that picks again.`);
}
