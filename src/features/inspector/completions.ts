import type { GraphNode } from "../../core/workflow/graph-node";
import { type FieldType, getFieldNames, getFieldType } from "../../core/workflow/output-schema";
import type { Shape } from "../../core/workflow/ports";
import { checkTemplateVariable, type GraphContext, getReadableOutputs } from "../../core/workflow/references";
import { findTemplateVariables } from "../../core/workflow/template-variables";

export interface Completion {
  /** The variable's path, without the braces. */
  name: string;
  /** The source of the value, such as a node's title. */
  description: string;
}

/** Returns the dotted path of every field in `type`, including nested fields. */
export function getFieldPaths(type: FieldType | undefined): string[] {
  return getFieldNames(type).flatMap((name) => [
    name,
    ...getFieldPaths(type && getFieldType(type, [name])).map((childPath) => `${name}.${childPath}`),
  ]);
}

function createCompletions(name: string, description: string, shape: Shape | undefined): Completion[] {
  const fieldPaths = shape?.depth === 0 ? getFieldPaths(shape.fields) : [];
  return [name, ...fieldPaths.map((field) => `${name}.${field}`)].map((path) => ({ name: path, description }));
}

/** Returns every template variable that is valid in `node`: its input, then upstream outputs, then context blocks. */
export function getCompletions(node: GraphNode, graph: GraphContext): Completion[] {
  return [
    ...createCompletions("input", "What is wired in", node.shapes.input),
    ...getReadableOutputs(node, graph).flatMap(({ source, port }) =>
      // Omit indexed outputs that have no wire, to keep the list short.
      port.mode === "indexed" && !graph.wires.some((wire) => wire.source === source.id && wire.sourceHandle === port.id)
        ? []
        : createCompletions(`${source.id}.${port.id}`, source.title, port.shape),
    ),
    ...Object.entries(graph.blocks).map(([key, block]) => ({ name: `context.${key}`, description: block.name || key })),
  ].filter(({ name }) =>
    findTemplateVariables(`{{${name}}}`).some((variable) => !checkTemplateVariable(variable, node, graph)),
  );
}

/**
 * Finds the template variable that is being typed at `caretIndex`. `start` and `end` span the variable, including any
 * closing braces, and `query` is its text before the caret.
 */
export function findOpenVariable(
  text: string,
  caretIndex: number,
): { start: number; end: number; query: string } | undefined {
  const openingMatch = /(?<!\\)\{\{([^{}\n]*)$/.exec(text.slice(0, caretIndex));
  if (!openingMatch) return undefined;
  const suffix = /^[^{}\n]*\}\}/.exec(text.slice(caretIndex))?.[0] ?? "";
  return {
    start: openingMatch.index,
    end: caretIndex + suffix.length,
    query: (openingMatch[1] ?? "").trim().toLowerCase(),
  };
}
