import { type ReactElement, useMemo } from "react";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { useSteps } from "../../../editor/results/result-store";
import { NODE_ICONS } from "../../../ui/node-icons";
import { getStepCells } from "../cells";
import { PromptText } from "../PromptText";
import styles from "./body.module.css";
import { ContextChips } from "./ContextChips";
import { ImageGrid } from "./ImageGrid";

/** The placeholder for a node with no result. It shows `children`, or else the node's prompt. */
export function ResultPlaceholder({ node, children }: { node: GraphNode; children?: string }): ReactElement {
  const Icon = NODE_ICONS[node.definition?.icon ?? "image"];
  return (
    <div className={styles.placeholder}>
      <Icon aria-hidden />
      <p>{children ?? <PromptText node={node} />}</p>
      <ContextChips node={node} />
    </div>
  );
}

export function ImageBody({ node }: { node: GraphNode }): ReactElement {
  const steps = useSteps(node.id);
  const cells = useMemo(() => getStepCells(steps), [steps]);
  const [firstStep] = steps;
  const haveSameError = steps.every(
    ({ status, error }) => status === "failed" && error?.message === firstStep?.error?.message,
  );
  // If all items failed with the same message, show it once at full size, with one Retry button for all items.
  if (firstStep && steps.length > 1 && haveSameError)
    return <ImageGrid node={node} cells={getStepCells([{ ...firstStep, path: [] }])} />;
  if (cells.length > 0) return <ImageGrid node={node} cells={cells} />;
  return <ResultPlaceholder node={node}>{steps.length > 0 ? "The list is empty." : undefined}</ResultPlaceholder>;
}
