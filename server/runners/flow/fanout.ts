import { AppError } from "../../../src/core/errors";
import { LIMITS } from "../../../src/core/limits";
import { fromJson, type Json, type ListValue, type Value } from "../../../src/core/values";
import { formatIndexedHandle } from "../../../src/core/workflow/ports";
import type { collect } from "../../../src/nodes/flow/collect";
import type { fanout } from "../../../src/nodes/flow/fanout";
import { markInstant, type Runner } from "../../engine/runner";
import { formatIndexes, getDataField, getInputList } from "./lists";

/** The item of a Fan-out that makes copies without an input. It adds no text to a prompt. */
const EMPTY_TEXT: Value = { type: "text", text: "" };

export const runFanout: Runner<typeof fanout> = markInstant(({ params, inputs, wiredOutputs }) => {
  const [input = EMPTY_TEXT] = inputs.input ?? [];
  const list: ListValue =
    params.mode === "count"
      ? { type: "list", items: Array.from({ length: params.count }, () => input) }
      : extractList(input, params.arrayProperty);
  if (list.items.length > LIMITS.items) {
    const count = list.items.length.toLocaleString("en");
    throw new AppError("limit", `A Fan-out takes at most 1,000 items, and this list has ${count}. Split the list.`);
  }

  const outputs: Record<string, Value> = { each: list };
  const wiredPorts = new Set(wiredOutputs);
  const unwiredIndexes: number[] = [];
  for (const [index, item] of wiredPorts.size > 0 ? list.items.entries() : []) {
    const port = formatIndexedHandle("out", index);
    if (!wiredPorts.has(port)) unwiredIndexes.push(index);
    else if (item) outputs[port] = item;
  }
  if (unwiredIndexes.length === 0) return { outputs };
  const flag = `${formatIndexes("Item", "Items", unwiredIndexes)} had no wire and went unused. Wire “Each item” to use them all.`;
  return { outputs, details: { flags: [flag] } };
});

export const runCollect: Runner<typeof collect> = markInstant((step) => {
  const output = getInputList(step, step.inputs.each ? "each" : "in");
  const gapIndexes = output.items.flatMap((item, index) => (item ? [] : [index]));
  if (gapIndexes.length === 0 || step.params.waitMode === "available") return { outputs: { output } };
  const flag = `${formatIndexes("Branch", "Branches", gapIndexes)} produced no result.`;
  return { outputs: { output }, details: { flags: [flag] } };
});

function extractList(input: Value, property: string): ListValue {
  if (input.type === "list") return input;
  const field = input.type === "data" ? getDataField(input, property) : undefined;
  const list = property ? field : findOnlyList(field);
  if (Array.isArray(list)) return { type: "list", items: list.map((item) => (item === null ? null : fromJson(item))) };
  const problem = property ? `The input has no list in “${property}”.` : "The input does not contain exactly one list.";
  throw new AppError("invalid", `${problem} Name the field that contains the list, or choose “A number of copies”.`);
}

/** For an object, returns its only array field, or undefined if it has none or several. Returns other data unchanged. */
function findOnlyList(data: Json | undefined): Json | undefined {
  if (typeof data !== "object" || data === null || Array.isArray(data)) return data;
  const lists = Object.values(data).filter(Array.isArray);
  return lists.length === 1 ? lists[0] : undefined;
}
