import type { ReactElement } from "react";
import { toJson } from "../../../core/values";
import { isPending } from "../../../editor/results/result-events";
import type { Cell } from "../cells";
import { usePagination } from "../use-pagination";
import { summarizeJson } from "../ValueLines";
import { StepPlaceholder } from "./StepPlaceholder";
import styles from "./text.module.css";

/** Renders one row per cell, with the cell's index and its text or step status. */
export function TextRows({ cells, pageSize }: { cells: Cell[]; pageSize: number }): ReactElement {
  const [visibleCells, pager] = usePagination(cells, pageSize, ({ step }) => step);
  return (
    <>
      <ul className={styles.rows}>
        {visibleCells.map(({ label, value, step }) => {
          const text = summarizeJson(toJson(value)).slice(0, 400);
          return (
            <li key={label}>
              <span className={styles.secondaryText}>{label}</span>
              {step && (!value || isPending(step)) ? (
                <StepPlaceholder step={step} layout="row" />
              ) : (
                <p title={text}>{text}</p>
              )}
            </li>
          );
        })}
      </ul>
      {pager}
    </>
  );
}
