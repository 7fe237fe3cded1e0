import { AppError } from "../../../src/core/errors";
import { flattenValue, type ImageValue, type ListValue, type PageValue, type Value } from "../../../src/core/values";

export type VisualValue = ImageValue | PageValue;

/** The images or pages at one index of an input list. There are several if the input is a list of lists. */
export interface Candidate {
  index: number;
  visuals: VisualValue[];
  /** The label of the fan-out item that the candidate was produced for. */
  label?: string;
}

/** A Judge's assessment of the candidate at `index`. `score` is from 0 to 100. */
export interface Assessment {
  index: number;
  score: number;
  reason: string;
  refinement: string;
}

/** Joins the values of a port's wires into one list. A failed item keeps its index. */
export function concatenateLists(values: Value[] = []): ListValue {
  const lists = values.map((value): ListValue => (value.type === "list" ? value : { type: "list", items: [value] }));
  const labels = lists.flatMap((list) => list.items.map((_, index) => list.labels?.[index] ?? null));
  return { type: "list", items: lists.flatMap(({ items }) => items), labels };
}

/** Omits failed items, so a candidate's `index` may differ from its index in the returned array. */
export function getCandidates(values?: Value[]): Candidate[] {
  const { items, labels } = concatenateLists(values);
  return items
    .map((item, index) => ({ index, label: labels?.[index] ?? undefined, visuals: flattenValue(item).map(toVisual) }))
    .filter(({ visuals }) => visuals.length > 0);
}

function toVisual(value: Value): VisualValue {
  if (value.type === "image" || value.type === "page") return value;
  throw new AppError("invalid", `This node takes only images and pages, and its input contains ${value.type}.`);
}
