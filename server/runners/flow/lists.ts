import { AppError } from "../../../src/core/errors";
import { type Json, type ListValue, readField, toJson, type Value } from "../../../src/core/values";
import type { StepContext } from "../../engine/runner";

const MAX_LISTED_INDEXES = 5;

export function getInputList({ inputs }: Pick<StepContext<unknown>, "inputs">, port: string): ListValue {
  const [value] = inputs[port] ?? [];
  if (value?.type === "list") return value;
  throw new AppError("invalid", `Input “${port}” takes a list, and received one value. Add a Collect node before it.`);
}

/** `property` is a dot-separated path. If it is empty, the whole value is returned. */
export function getDataField(value: Value | null | undefined, property: string): Json | undefined {
  return readField(toJson(value ?? null), property ? property.split(".") : []) ?? undefined;
}

/** Returns a phrase such as “Items 3 and 4”. */
export function formatIndexes(singularNoun: string, pluralNoun: string, indexes: number[]): string {
  const labels = indexes.slice(0, MAX_LISTED_INDEXES).map(String);
  if (indexes.length > labels.length) labels.push(`${indexes.length - labels.length} more`);
  return `${indexes.length === 1 ? singularNoun : pluralNoun} ${new Intl.ListFormat("en-GB").format(labels)}`;
}
