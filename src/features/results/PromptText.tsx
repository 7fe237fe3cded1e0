import type { ReactNode } from "react";
import type { GraphNode } from "../../core/workflow/graph-node";
import { findTemplateVariables, type TemplateVariable } from "../../core/workflow/template-variables";
import { getPrompt } from "./node-fields";
import styles from "./node-views/text.module.css";

/** Splits `text` into React nodes, and replaces each template variable with the result of `renderVariable`. */
export function renderTemplateVariables(
  text: string,
  renderVariable: (variable: TemplateVariable) => ReactNode,
): ReactNode[] {
  let offset = 0;
  const parts = findTemplateVariables(text).flatMap((variable) => {
    const precedingText = text.slice(offset, variable.start);
    offset = variable.start + variable.raw.length;
    return [precedingText, renderVariable(variable)];
  });
  return [...parts, text.slice(offset)];
}

/** Renders the node's prompt, or the summary of its definition if the prompt is empty. */
export function PromptText({ node }: { node: GraphNode }): ReactNode {
  const prompt = getPrompt(node);
  if (!prompt) return node.definition?.summary;
  return renderTemplateVariables(prompt, ({ start, path }) => (
    <span key={start} className={styles.variable}>
      {path.join(".")}
    </span>
  ));
}
