import { hash } from "node:crypto";
import type { Value } from "../../../src/core/values";

const valueHashes = new WeakMap<Value, string>();

export function hashJson(content: unknown): string {
  return hash("sha256", JSON.stringify(content)).slice(0, 32);
}

/** Memoized by object identity, because 1,000 items may all read the same long list. */
export function hashValue(value: Value): string {
  const valueHash = valueHashes.get(value) ?? hashJson(value);
  valueHashes.set(value, valueHash);
  return valueHash;
}
