import { flattenValue, type ImageValue } from "../../../core/values";
import type { FieldHint } from "../../../core/workflow/fields";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { useInputs } from "../../../editor/results/result-store";

export interface WidgetProps<Param> {
  /** The element id that the field's label refers to. */
  id: string;
  node: GraphNode;
  name: string;
  hint: FieldHint;
  value: Param;
  isInvalid: boolean;
  /** Passing `undefined` resets the parameter to its default. */
  onChange(value: unknown): void;
}

export interface ControlProps extends Omit<WidgetProps<unknown>, "id" | "isInvalid"> {
  error?: string;
}

/** Returns the input images on `port`. Inside a fan-out, returns those of the first item. */
export function useSourceImages(node: GraphNode, port = "image"): ImageValue[] {
  const firstItemPath = node.scope.map(() => 0);
  return useInputs(node.id, port, firstItemPath)
    .flatMap(flattenValue)
    .filter((value) => value.type === "image");
}
