import { formatCount } from "../../../src/core/format";
import { flattenValue, type ListValue, type Value } from "../../../src/core/values";
import type { Wire } from "../../../src/core/workflow/document";
import type { GraphNode } from "../../../src/core/workflow/graph-node";
import { getHandleIndex, type InputPort } from "../../../src/core/workflow/ports";
import { getContentId, getJudgedCandidates } from "../choices/candidates";
import {
  computeItemKeys,
  createBranch,
  type EdgeResult,
  getOccurrence,
  type OutputReader,
  type UpstreamError,
} from "./scope-frame";
import {
  createFailedResult,
  createSkippedResult,
  PENDING,
  type ReadyStep,
  type StepInputs,
  type StepLocation,
  type StepResult,
} from "./step";

export interface ResolvedInputs extends Pick<ReadyStep, "inputs" | "blockedResult"> {
  upstreamErrors: readonly UpstreamError[];
}

export function getUpstreamErrors(edgeResults: readonly EdgeResult[]): UpstreamError[] {
  return [...new Set(edgeResults.flatMap((result) => ("upstreamErrors" in result ? result.upstreamErrors : [])))];
}

/**
 * Builds the inputs of a step that requires all of them. `edgeResults` begins with one entry for each of `wires`;
 * the remaining entries belong to template variables.
 */
export function resolveInputs(
  node: GraphNode,
  wires: readonly Wire[],
  edgeResults: readonly EdgeResult[],
): ResolvedInputs {
  const inputs: StepInputs = {};
  wires.forEach(({ targetHandle }, index) => {
    const result = edgeResults[index];
    if (result?.status === "value") inputs[targetHandle] = [...(inputs[targetHandle] ?? []), result.value];
  });
  const blockedResult = checkMissingInputs(edgeResults) ?? checkEmptyLists(node, inputs);
  return { inputs, blockedResult, upstreamErrors: getUpstreamErrors(edgeResults) };
}

function checkMissingInputs(edgeResults: readonly EdgeResult[]): StepResult | undefined {
  const emptyResults = edgeResults.filter((result) => "reason" in result);
  const missingResult = emptyResults.find(({ status }) => status === "missing");
  if (missingResult) return createFailedResult({ code: "invalid", message: missingResult.reason });
  const gap = emptyResults.find(({ upstreamErrors }) => upstreamErrors.length > 0) ?? emptyResults[0];
  if (gap) return createSkippedResult(gap.reason);
  return edgeResults.some(({ status }) => status === "pending") ? PENDING : undefined;
}

function checkEmptyLists(node: GraphNode, inputs: StepInputs): StepResult | undefined {
  const isEmptyList = (value: Value): boolean =>
    value.type === "list" && !value.items.some((item) => flattenValue(item).length > 0);
  const requiresItem = (port: InputPort): boolean => !port.optional || port.id === "input";
  const emptyPort = node.inputs.find((port) => inputs[port.id]?.every(isEmptyList) && requiresItem(port));
  // A fan-out accepts an empty list, and opens no frame for it.
  if (!emptyPort || node.outputs.some(({ opensScope }) => opensScope === "items")) return undefined;
  return createSkippedResult(`The list at “${emptyPort.label}” of ${node.title} is empty, so the step was skipped.`);
}

/** Returns the list that a fan-out step iterates over, or undefined for any other step. */
export function getFanOutItems(node: GraphNode, outputs: StepResult["outputs"]): ListValue | undefined {
  const list = outputs?.[node.outputs.find(({ opensScope }) => opensScope === "items")?.id ?? ""];
  return list?.type === "list" ? list : undefined;
}

/** Returns the result for the item at `index` of a fan-out. `occurrence` is given only for a numbered port. */
export function getItemEdgeResult(
  location: StepLocation,
  list: ListValue,
  index: number,
  occurrence?: number,
): EdgeResult {
  const { node, frame } = location;
  const value = list.items[index];
  const contentId = occurrence === undefined ? undefined : getContentId(value);
  const branches = [...location.branches, { ...createBranch(node.id, frame, list, index), occurrence, contentId }];
  if (value) return { status: "value", value, isCached: true, branches };
  if (value === null) return { status: "gap", reason: `Item ${index} failed earlier.`, upstreamErrors: [], branches };
  const reason = `${node.title} has ${formatCount(list.items.length, "item")}, so there is no item ${index} for this wire.`;
  return { status: "missing", reason, upstreamErrors: [], branches };
}

export function createOutputReader(
  location: StepLocation,
  result: StepResult,
  upstreamErrors: readonly UpstreamError[] = [],
): OutputReader {
  const { node, branches } = location;
  if (result.status === "failed" || result.status === "skipped") {
    const reason = result.status === "failed" ? `${node.title} failed.` : (result.error?.message ?? "");
    return () => ({ status: "gap", reason, upstreamErrors, branches });
  }
  if (result.status !== "done") return () => ({ status: "pending", branches });
  const list = getFanOutItems(node, result.outputs);
  let itemKeys: string[] | undefined;
  return (port) => {
    const index = getHandleIndex(port);
    if (list && index !== undefined) {
      itemKeys ??= computeItemKeys(list.items);
      return getItemEdgeResult(location, list, index, getOccurrence(itemKeys[index]));
    }
    const value = result.outputs?.[port];
    const candidates = getJudgedCandidates(result.details);
    if (value) return { status: "value", value, isCached: result.cached === true, candidates, branches };
    const reason = `${node.title} produced no value at its output “${port}”.`;
    return { status: "missing", reason, upstreamErrors: [], branches };
  };
}
