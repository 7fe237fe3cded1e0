import { type FieldHint, getFieldHints } from "../../core/workflow/fields";
import type { GraphNode } from "../../core/workflow/graph-node";

export function findField(
  node: GraphNode,
  predicate: (hint: FieldHint, name: string) => boolean,
): [string, FieldHint] | undefined {
  return node.definition && getFieldHints(node.definition.params).find(([name, hint]) => predicate(hint, name));
}

/** Returns the node's prompt with its template variables unresolved, or an empty string if it has no prompt field. */
export function getPrompt(node: GraphNode): string {
  const [name] = findField(node, (hint) => hint.templateMode === "prompt") ?? [];
  return name ? String(node.params[name]) : "";
}
