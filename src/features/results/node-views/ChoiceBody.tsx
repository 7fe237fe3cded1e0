import type { ReactElement } from "react";
import { toText } from "../../../core/values";
import type { GraphNode } from "../../../core/workflow/graph-node";
import type { Step } from "../../../core/workflow/run";
import { useSteps } from "../../../editor/results/result-store";
import { Button } from "../../../ui/Button";
import { type Cell, getValueCells } from "../cells";
import { openChooser } from "../dialogs";
import { Thumbnail } from "../Thumbnail";
import { usePagination } from "../use-pagination";
import styles from "./choice.module.css";
import { ResultPlaceholder } from "./ImageBody";
import { ImageGrid } from "./ImageGrid";

/** Returns whether the user can override the choice. A list of candidates allows it, and a Loop's rounds do not. */
function canChoose(node: GraphNode, step: Step): boolean {
  return !node.closedScope && step.details?.choice !== undefined;
}

function getWinnerCells(node: GraphNode, step: Step): Cell[] {
  const ports = node.outputs.filter((port) => !port.secondary);
  const chosenIndexes = ports.length > 1 ? step.details?.choice?.chosen : undefined;
  return ports.flatMap((port, portIndex) =>
    getValueCells(step.outputs[port.id] ?? null, chosenIndexes ? [chosenIndexes[portIndex] ?? portIndex] : [], step),
  );
}

function PendingChoice({ step }: { step: Step }): ReactElement {
  const candidates = [...(step.details?.choice?.candidates ?? []).entries()].filter(([, value]) => value);
  return (
    <>
      <div className={styles.candidates}>
        {candidates.slice(0, 4).map(([index, value]) => (
          <span key={index}>
            <Thumbnail value={value} width={256} />
          </span>
        ))}
      </div>
      <Button variant="primary" className="nodrag" onClick={() => openChooser(step)}>
        Choose from {candidates.length}…
      </Button>
    </>
  );
}

function ChoiceResult({ node, step }: { node: GraphNode; step: Step }): ReactElement {
  const { context } = step.outputs;
  const contextText = context && toText(context);
  const winnerCells = getWinnerCells(node, step);
  return (
    <>
      <ImageGrid node={node} cells={step.status === "done" ? winnerCells : winnerCells.slice(0, 1)} />
      {(contextText || canChoose(node, step)) && (
        <div className={styles.footer}>
          {contextText && <p title={contextText}>{contextText}</p>}
          {canChoose(node, step) && (
            <Button variant="ghost" size="small" className="nodrag" onClick={() => openChooser(step)}>
              {step.status === "done" ? "Choose another…" : "Choose by hand…"}
            </Button>
          )}
        </div>
      )}
    </>
  );
}

export function ChoiceBody({ node }: { node: GraphNode }): ReactElement {
  const steps = useSteps(node.id);
  const waitingStep = steps.find(({ status }) => status === "waiting");
  const [[step], pager] = usePagination(steps, 1);
  if (waitingStep) return <PendingChoice step={waitingStep} />;
  if (!step) return <ResultPlaceholder node={node} />;
  return (
    <>
      <ChoiceResult node={node} step={step} />
      {pager}
    </>
  );
}
