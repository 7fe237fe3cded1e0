import { findField } from "../../../src/core/name-matching";
import { type Json, type ListValue, readField, toText, type Value } from "../../../src/core/values";
import { toCacheParams } from "../../../src/core/workflow/node-migrations";
import type { Candidates } from "../../../src/core/workflow/run";
import { hashJson } from "../cache/hash";
import type { ResolvedStep } from "../cache/resolved-step";
import type { RunnerOutput, VerdictFields, VerdictUsage } from "../runner";
import type { ReadyStep } from "../scheduler/step";
import type { LoadedWorkflow } from "../workflow-loader";
import {
  countMissing,
  findCandidateIndex,
  getJudgedCandidates,
  hashCandidateSet,
  hasSameOrder,
  mapIndexes,
} from "./candidates";

/** Matches the headings that label the candidates in a vision request. */
const CANDIDATE_MENTION_PATTERN = /\b(candidate|image) (\d+)\b/gi;

/** Returns how the node's output is read as a verdict. It is empty if no node reads the output as one. */
function getUsages({ node }: ReadyStep, { graph, runners }: LoadedWorkflow): VerdictUsage[] {
  const verdict = runners[node.node.type]?.verdict;
  if (!verdict) return [];
  const usages = graph.wires.flatMap(({ source, target, targetHandle }) => {
    const reader = source === node.id ? graph.nodes.get(target) : undefined;
    const selection = reader && runners[reader.node.type]?.selection;
    return selection?.port === targetHandle && reader ? [selection.getUsage(reader.params)] : [];
  });
  // `verdict.usage` is applied last, so that a complete `ranking` overwrites a single entry such as `ranking.1`.
  return verdict.usage ? [...usages, verdict.usage] : usages;
}

/** Whether the step's output refers to its inputs by index. It is false for a Write step without a list input. */
export function isVerdict(step: ReadyStep, loadedWorkflow: LoadedWorkflow): boolean {
  const list = loadedWorkflow.runners[step.node.node.type]?.verdict?.getCandidates(step.inputs);
  return list !== undefined && getUsages(step, loadedWorkflow).length > 0;
}

function replaceField(target: Json, field: string, value: Json): void {
  const path = field.split(".");
  const parent = readField(target, path.slice(0, -1));
  if (typeof parent !== "object" || parent === null) return;
  const key = findField(Object.fromEntries(Object.keys(parent).map((name) => [name, name])), path.at(-1) ?? "");
  if (key !== undefined) Object.assign(parent, { [key]: value });
}

/** Rewrites the indexes in `data` from the order of `source` to the order of `target`. */
function reindexVerdict(data: Json, fieldSets: VerdictFields[], source: Candidates, target: Candidates): Json {
  const newIndexes = mapIndexes(source, target);
  const oldIndexes = mapIndexes(target, source);
  const mapPick = (pick: Json): number | null => newIndexes[Number(pick ?? Number.NaN)] ?? null;
  const reindexedData = structuredClone(data);
  for (const { indexFields, columnFields } of fieldSets) {
    for (const field of indexFields) {
      const picks = readField(data, field.split(".")) ?? null;
      const ranking = Array.isArray(picks) && [...new Set(picks.map(mapPick))].filter((index) => index !== null);
      replaceField(reindexedData, field, ranking || mapPick(picks));
    }
    for (const field of columnFields) {
      const column = readField(data, field.split("."));
      if (!Array.isArray(column)) continue;
      const reorderedColumn = oldIndexes.map((index) => column[index ?? -1] ?? null);
      replaceField(reindexedData, field, reorderedColumn);
    }
  }
  const reasoning = readField(data, ["reasoning"]);
  const renumberMention = (_: string, noun: string, index: string): string =>
    `${noun} ${mapPick(index) ?? "(removed)"}`;
  if (typeof reasoning === "string")
    replaceField(reindexedData, "reasoning", reasoning.replace(CANDIDATE_MENTION_PATTERN, renumberMention));
  return reindexedData;
}

function areWinnersPresent(
  data: Json,
  usage: VerdictUsage,
  judgedCandidates: Candidates,
  { items, labels }: ListValue,
): boolean {
  const picks = [readField(data, usage.pickField.split(".")) ?? []].flat().slice(0, usage.winnerCount);
  return picks.every((pick) => {
    if (usage.indexFields.includes(usage.pickField))
      return findCandidateIndex(judgedCandidates[Number(pick)], items) !== undefined;
    const isNamed = (name: string | null | undefined): boolean => name?.trim() === String(pick).trim();
    const namedItem = items.find((item, index) => item && (isNamed(toText(item)) || isNamed(labels?.[index])));
    return namedItem
      ? findCandidateIndex(namedItem, judgedCandidates) !== undefined
      : countMissing(judgedCandidates, items) === 0;
  });
}

/**
 * Returns `output` with its indexes in the order of the step's current candidates, or undefined if a winner is no
 * longer among them. An output that is not a verdict, or has no recorded candidates, is returned unchanged.
 */
export function rebaseVerdict(
  output: RunnerOutput,
  step: ReadyStep,
  loadedWorkflow: LoadedWorkflow,
): RunnerOutput | undefined {
  const { outputs, details } = output;
  const list = loadedWorkflow.runners[step.node.node.type]?.verdict?.getCandidates(step.inputs);
  const judgedCandidates = getJudgedCandidates(details);
  if (!judgedCandidates || outputs.output?.type !== "data" || (list && hasSameOrder(judgedCandidates, list.items)))
    return output;
  const usages = getUsages(step, loadedWorkflow);
  if (usages.length === 0) return output;
  const { data } = outputs.output;
  if (!list || !usages.every((usage) => areWinnersPresent(data, usage, judgedCandidates, list))) return undefined;

  const candidates = list.items;
  const newIndexes = mapIndexes(judgedCandidates, candidates);
  const choice = details?.choice;
  const candidateDetails = choice
    ? { choice: { ...choice, candidates, chosen: choice.chosen.flatMap((index) => newIndexes[index] ?? []) } }
    : { candidates };
  const flag =
    countMissing(candidates, judgedCandidates) > 0
      ? "This earlier verdict has not seen every candidate. Use Run from here to judge them all."
      : "This verdict was made for an earlier list, so a number in its text may differ from the numbers shown.";
  return {
    outputs: { output: { type: "data", data: reindexVerdict(data, usages, judgedCandidates, candidates) } },
    details: { ...details, ...candidateDetails, flags: [...(details?.flags ?? []), flag] },
  };
}

/**
 * Reindexes the verdict that a Router receives if it judged the Router's own candidates in another order. Lists with
 * different content, such as pages and their renders, correspond by index.
 */
export function alignSelection(step: ReadyStep, { runners }: LoadedWorkflow): ReadyStep {
  const { definition, node, params } = step.node;
  const selection = runners[node.type]?.selection;
  const judgedCandidates = selection && step.readCandidates(selection.port);
  if (!selection || !judgedCandidates) return step;
  const [verdict] = step.inputs[selection.port] ?? [];
  const [list] = step.inputs[definition?.choice?.port ?? ""] ?? [];
  if (verdict?.type !== "data" || list?.type !== "list" || hasSameOrder(judgedCandidates, list.items)) return step;
  if (countMissing(judgedCandidates, list.items) > 0 && countMissing(list.items, judgedCandidates) > 0) return step;
  const alignedVerdict: Value = {
    type: "data",
    data: reindexVerdict(verdict.data, [selection.getUsage(params)], judgedCandidates, list.items),
  };
  return { ...step, inputs: { ...step.inputs, [selection.port]: [alignedVerdict] } };
}

/** Returns the cache key of a verdict restored from the history. The order of the candidates does not affect it. */
export function getRestoredVerdictKey({
  runner,
  definition,
  inputs,
  params,
  context,
}: ResolvedStep): string | undefined {
  const list = runner.verdict?.getCandidates(inputs);
  if (!list) return undefined;
  const references = hashCandidateSet(inputs.references ?? []);
  const cacheParams = toCacheParams(definition, params);
  return hashJson(["restored", definition.type, cacheParams, context, references, hashCandidateSet(list.items)]);
}
