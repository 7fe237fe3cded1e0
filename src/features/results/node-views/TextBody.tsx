import type { ReactElement } from "react";
import type { GraphNode } from "../../../core/workflow/graph-node";
import type { Step } from "../../../core/workflow/run";
import { useSteps } from "../../../editor/results/result-store";
import { getMainOutput, getStepCells } from "../cells";
import { getPrompt } from "../node-fields";
import { PromptText } from "../PromptText";
import { ValueLines } from "../ValueLines";
import { ContextChips } from "./ContextChips";
import { StepPlaceholder, useProgress } from "./StepPlaceholder";
import { TextRows } from "./TextRows";
import styles from "./text.module.css";

function StepOutput({ step }: { step: Step }): ReactElement {
  const streamedText = useProgress(step)?.text;
  const value = getMainOutput(step);
  if (streamedText) {
    return (
      <div className={styles.stream}>
        <p className={styles.wrappedText}>{streamedText.slice(-600)}</p>
      </div>
    );
  }
  return <div className={styles.output}>{value ? <ValueLines value={value} /> : <StepPlaceholder step={step} />}</div>;
}

export function TextBody({ node }: { node: GraphNode }): ReactElement {
  const steps = useSteps(node.id);
  const [firstStep] = steps;
  const prompt = getPrompt(node);
  // Hide the prompt after a failure, because the error message needs the full height.
  const hasFailed = firstStep?.status === "failed" && firstStep.path.length === 0;
  return (
    <div className={styles.container}>
      {((prompt && !hasFailed) || !firstStep) && (
        <p className={firstStep ? styles.promptLine : styles.prompt}>
          <PromptText node={node} />
        </p>
      )}
      {firstStep &&
        (firstStep.path.length > 0 ? (
          <TextRows cells={getStepCells(steps)} pageSize={4} />
        ) : (
          <StepOutput step={firstStep} />
        ))}
      {!firstStep?.path.length && !hasFailed && <ContextChips node={node} />}
    </div>
  );
}
