import { Check, Maximize2 } from "lucide-react";
import type { CSSProperties, MouseEvent, ReactNode } from "react";
import { joinLabels } from "../../../core/format";
import type { Value } from "../../../core/values";
import type { Path } from "../../../core/workflow/run";
import { useGraphNode } from "../../../editor/document/document";
import { findStepAtPath, useSteps } from "../../../editor/results/result-store";
import { chooseCandidate } from "../../../editor/results/run-actions";
import { Button, IconButton } from "../../../ui/Button";
import { Dialog } from "../../../ui/Dialog";
import { getValueCells, isVisualValue } from "../cells";
import { closeDialog, openCellInViewer, openChooser } from "../dialogs";
import { Thumbnail } from "../Thumbnail";
import { ValueLines } from "../ValueLines";
import styles from "./Chooser.module.css";

const closeChooser = (): void => closeDialog("chooser");

/**
 * Returns the number of grid rows. Portrait images are larger in one row than in two, so one row takes four of them.
 */
function getRowCount(candidates: Value[]): 1 | 2 {
  const areAllPortrait = candidates.every((value) => value.type === "image" && value.height > value.width);
  return candidates.length <= (areAllPortrait ? 4 : 3) ? 1 : 2;
}

/** A dialog that shows the candidates of a Pick or Router node side by side. A click or a digit key chooses one. */
export function Chooser({ nodeId, path }: { nodeId: string; path: Path }): ReactNode {
  const node = useGraphNode(nodeId);
  const steps = useSteps(nodeId);
  const step = findStepAtPath(steps, path);
  const choice = step?.details?.choice;
  if (!node || !choice) return null;
  const candidates = choice.candidates.flatMap((value, index) => (value ? { value, index } : []));
  const cells = candidates.flatMap(({ value, index }) => getValueCells(value, [index]));
  const waitsForUser = node.definition?.choice?.waits;

  function submitChoice(index: number | null): void {
    void chooseCandidate(nodeId, path, index);
    const nextStep = steps.find((otherStep) => otherStep !== step && otherStep.status === "waiting");
    if (nextStep) openChooser(nextStep);
    else closeChooser();
  }

  /**
   * Ignores the second click of a double click, which would otherwise choose in the dialog of the next waiting step.
   */
  function handleClick({ detail }: MouseEvent, index: number | null): void {
    if (detail < 2) submitChoice(index);
  }

  const rowCount = getRowCount(candidates.map(({ value }) => value));
  const columnCount = Math.min(4, Math.ceil(candidates.length / rowCount));
  return (
    <Dialog
      title={joinLabels(node.title, path.length > 0 && `item ${path.join(".")}`, "choose one")}
      size="full"
      actions={
        (waitsForUser || choice.by === "designer") && (
          <Button onClick={(event) => handleClick(event, null)}>
            {waitsForUser ? "Reject all" : "Use the model's pick"}
          </Button>
        )
      }
      onClose={closeChooser}
      onKeyDown={({ key, repeat, ctrlKey, metaKey }) =>
        /^\d$/.test(key) &&
        !repeat &&
        !ctrlKey &&
        !metaKey &&
        choice.candidates.length <= 10 &&
        choice.candidates[+key] &&
        submitChoice(+key)
      }
    >
      <ul
        className={styles.candidates}
        style={{ "--columns": columnCount, "--rows": candidates.length > 8 ? 2.2 : rowCount } as CSSProperties}
      >
        {candidates.map(({ value, index }) => {
          const [firstVisualCell] = getValueCells(value, [index]).filter((cell) => isVisualValue(cell.value));
          const isChosen = choice.chosen.includes(index);
          return (
            <li key={index} data-selected={isChosen}>
              {firstVisualCell ? (
                <div className={styles.thumbnail}>
                  <Thumbnail value={value} width={1024} alt={`Candidate ${index}`} />
                </div>
              ) : (
                // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable
                <section className={styles.text} aria-label={`Candidate ${index}`} tabIndex={0}>
                  <ValueLines value={value} />
                </section>
              )}
              <div className={styles.actions}>
                <kbd>{index}</kbd>
                {firstVisualCell && (
                  <IconButton
                    icon={Maximize2}
                    label={`View ${index}`}
                    onClick={() => openCellInViewer(nodeId, cells, firstVisualCell)}
                  />
                )}
                <Button
                  icon={isChosen ? Check : undefined}
                  aria-label={`${isChosen ? "Keep" : "Choose"} ${index}`}
                  onClick={(event) => handleClick(event, index)}
                >
                  {isChosen ? "Keep" : "Choose"}
                </Button>
              </div>
            </li>
          );
        })}
      </ul>
    </Dialog>
  );
}
