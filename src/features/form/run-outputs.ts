import { formatNames } from "../../core/format";
import { flattenValue, type Value } from "../../core/values";
import type { Graph } from "../../core/workflow/graph";
import { getReachableNodeIds } from "../../core/workflow/plan";
import { compareByPath, getFileName, hasEnded, type Run, type Step } from "../../core/workflow/run";
import { UNUSED_FLAG_PREFIX } from "../../nodes/page/fill";

/** A saved file, or a value of a node that has no outgoing wire. */
export interface Output {
  key: string;
  name: string;
  /** Undefined for a file that has no preview. */
  value?: Value;
  /** Undefined for text and data. */
  asset?: string;
  /** The warnings of the steps that it was made from. */
  flags: string[];
  /** The number of its item in the outermost Fan-out, from 1. The number in a file name counts from 0. */
  itemNumber?: number;
}

export interface RunMessage {
  isError: boolean;
  text: string;
}

/** Fill reports the columns and images that no row uses on its first row, although they concern all rows. */
function isItemFlag(flag: string): boolean {
  return !flag.startsWith(UNUSED_FLAG_PREFIX);
}

function toPreviewValue(asset: string): Value | undefined {
  if (/\.(html|site)$/.test(asset)) return { type: "page", asset };
  return /\.(png|jpe?g|webp|gif|avif|svg|ico|tiff|heic|v)$/.test(asset)
    ? { type: "image", asset, width: 0, height: 0 }
    : undefined;
}

function listFinalSteps({ steps }: Run, { nodes, wires }: Graph): Step[] {
  const sourceIds = new Set(wires.map(({ source }) => source));
  const nodeIds = [...nodes.keys()].filter((nodeId) => !sourceIds.has(nodeId));
  return nodeIds.flatMap((nodeId) => steps.filter((step) => step.nodeId === nodeId).sort(compareByPath));
}

export function listOutputs(run: Run, graph: Graph): Output[] {
  const flaggedSteps = run.steps.filter(({ details }) => details?.flags?.length);
  const downstreamIdsByNode = new Map(
    [...new Set(flaggedSteps.map(({ nodeId }) => nodeId))].map((id) => [
      id,
      getReachableNodeIds([id], graph.wires, "downstream"),
    ]),
  );
  return listFinalSteps(run, graph).flatMap(({ nodeId, path, outputs, details }) => {
    const sourceSteps = flaggedSteps.filter(
      (step) =>
        downstreamIdsByNode.get(step.nodeId)?.has(nodeId) && step.path.every((index, depth) => path[depth] === index),
    );
    const flags = [...new Set(sourceSteps.flatMap((step) => step.details?.flags?.filter(isItemFlag) ?? []))];
    const title = [graph.nodes.get(nodeId)?.title, ...path.map((index) => index + 1)].join(" ");
    const files = (details?.files ?? []).map((file) => ({
      name: getFileName(file),
      asset: file.asset,
      value: toPreviewValue(file.asset),
    }));
    const values = Object.values(outputs)
      .flatMap(flattenValue)
      .map((value) => ({ name: title, value, asset: "asset" in value ? value.asset : undefined }));
    const itemNumber = path[0] === undefined ? undefined : path[0] + 1;
    return [...files, ...values].map((output, index) => ({
      ...output,
      flags,
      itemNumber,
      key: `${nodeId} ${path} ${index}`,
    }));
  });
}

/** Returns the fraction of the run's known steps that have ended. */
export function getProgress({ steps }: Run): number {
  return steps.filter(({ status }) => hasEnded(status)).length / Math.max(steps.length, 1);
}

/** Returns the errors, then the warnings. Items with the same message share one entry, which `itemNoun` introduces. */
export function listMessages(run: Run, itemNoun: string): RunMessage[] {
  function groupMessages(isError: boolean, getTexts: (step: Step) => string[]): RunMessage[] {
    const numbersByText = new Map<string, number[]>();
    for (const step of run.steps.toSorted(compareByPath)) {
      // The number 0 stands for a step outside every Fan-out, whose message concerns the whole run.
      const itemNumber = (step.path[0] ?? -1) + 1;
      for (const text of getTexts(step)) numbersByText.set(text, [...(numbersByText.get(text) ?? []), itemNumber]);
    }
    return [...numbersByText].map(([text, numbers]) => {
      const uniqueNumbers = [...new Set(numbers)].map(String);
      const prefix = `${itemNoun}${uniqueNumbers.length > 1 ? "s" : ""} ${formatNames(uniqueNumbers, 6)}: `;
      return { isError, text: !numbers.includes(0) && isItemFlag(text) ? prefix + text : text };
    });
  }
  const errors = groupMessages(true, ({ status, error }) =>
    error && (status === "failed" || error.code === "cancelled") && status !== "cancelled" ? [error.message] : [],
  );
  const runErrors = errors.length === 0 && run.error ? [{ isError: true, text: run.error.message }] : [];
  return [...errors, ...runErrors, ...groupMessages(false, ({ details }) => details?.flags ?? [])];
}
