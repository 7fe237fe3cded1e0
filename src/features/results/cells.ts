import type { ImageValue, ListValue, PageValue, Value } from "../../core/values";
import type { GraphNode } from "../../core/workflow/graph-node";
import type { Path, Step } from "../../core/workflow/run";

export type SingleValue = Exclude<Value, ListValue>;
export type VisualValue = ImageValue | PageValue;

/** One value that a node displays: the output of a step, or one item of a list output. */
export interface Cell {
  /** The item indexes, outermost first, such as `2` or `0.2`. Empty if the node has a single value. */
  label: string;
  value: SingleValue | null;
  /** Undefined if the value is a parameter in the document instead of a step's output. */
  step?: Step;
}

export function isVisualValue(value: Value | null | undefined): value is VisualValue {
  return value?.type === "image" || value?.type === "page";
}

/** Returns the output to display: the first image or page in `outputs`, or else the first output. */
export function getMainOutput({ outputs }: Pick<Step, "outputs">): Value | null {
  const values = Object.values(outputs);
  return values.find(isVisualValue) ?? values[0] ?? null;
}

export function getValueCells(value: Value | null, path: Path = [], step?: Step): Cell[] {
  if (value?.type !== "list") return [{ label: path.join("."), value, step }];
  return value.items.flatMap((item, index) => getValueCells(item, [...path, index], step));
}

export function getStepCells(steps: readonly Step[]): Cell[] {
  return steps.flatMap((step) => getValueCells(getMainOutput(step), step.path, step));
}

/**
 * Formats the indexes in `label`. Items are 0-based, as in prompts. Rounds are 1-based, as in the Until node's output.
 */
export function formatItemLabel(node: GraphNode | undefined, label: string): string {
  const isRoundAtDepth = node?.scope.map(({ kind }) => kind === "rounds") ?? [];
  if (!label || !isRoundAtDepth.includes(true)) return label;
  return label
    .split(".")
    .map((index, depth) => (isRoundAtDepth[depth] ? `round ${+index + 1}` : index))
    .join(", ");
}

/** Returns a name such as `Item 2` or `Round 3`, or an empty string if `path` is empty. */
export function formatStepName(node: GraphNode, path: Path): string {
  return formatItemLabel(node, path.join(".")).replace(/^\d/, "Item $&").replace(/^r/, "R");
}
