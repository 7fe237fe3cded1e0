import { Maximize2, RefreshCw, TriangleAlert, WandSparkles } from "lucide-react";
import { type ReactElement, useState } from "react";
import { formatCount, joinLabels } from "../../../core/format";
import { isSiteAsset } from "../../../core/site-paths";
import type { ImageValue } from "../../../core/values";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { isPending } from "../../../editor/results/result-events";
import { runFrom } from "../../../editor/results/run-actions";
import { Button } from "../../../ui/Button";
import { type Cell, formatItemLabel, isVisualValue } from "../cells";
import { openCellInViewer } from "../dialogs";
import { Thumbnail } from "../Thumbnail";
import { usePagination } from "../use-pagination";
import { EditRequestForm } from "../viewer/EditRequestForm";
import bodyStyles from "./body.module.css";
import styles from "./image.module.css";
import { SiteSummary } from "./SiteSummary";
import { StepPlaceholder } from "./StepPlaceholder";

const PAGE_SIZE = 4;

interface ImageCellProps {
  node: GraphNode;
  cell: Cell;
  isOnlyCell: boolean;
  onView(): void;
  onEdit(image: ImageValue): void;
}

function ImageCell({ node, cell: { label, value, step }, isOnlyCell, onView, onEdit }: ImageCellProps): ReactElement {
  const itemSuffix = label && ` item ${label}`;
  const flagText = step?.path.length ? step.details?.flags?.join(" ") : undefined;
  const isStepPending = step && isPending(step);
  return (
    <li className={styles.cell} data-status={step?.status} onDoubleClick={onView}>
      <Thumbnail value={value} width={isOnlyCell ? 512 : 256} alt={`${node.title}${itemSuffix}`} />
      {step && (!value || isStepPending) && <StepPlaceholder step={step} layout={isOnlyCell ? "box" : "cell"} />}
      {label && <span className={styles.index}>{formatItemLabel(node, label)}</span>}
      {flagText && !isOnlyCell && (
        <span className={styles.flag} title={flagText}>
          <TriangleAlert role="img" aria-label={flagText} />
        </span>
      )}
      {isVisualValue(value) && !isStepPending && (
        <div className={`${styles.toolbar} nodrag`}>
          {node.definition?.getPlannedCalls && step?.path.length ? (
            <Button
              size="small"
              icon={RefreshCw}
              title="Make this one again"
              aria-label={`Make${itemSuffix} again`}
              onClick={() => runFrom(node.id, step.path)}
            />
          ) : null}
          {value.type === "image" && (
            <Button
              size="small"
              icon={WandSparkles}
              title="What should change?"
              aria-label={`Change${itemSuffix || " this image"}`}
              onClick={() => onEdit(value)}
            />
          )}
          <Button size="small" icon={Maximize2} title="View" aria-label={`View${itemSuffix}`} onClick={onView} />
        </div>
      )}
    </li>
  );
}

function formatGridSummary(cells: Cell[]): string {
  const [firstSize, secondSize] = new Set(
    cells.flatMap(({ value }) => (value?.type === "image" ? `${value.width} × ${value.height}` : [])),
  );
  return joinLabels(formatCount(cells.length, "item"), !secondSize && firstSize);
}

/** Renders a single cell, or `cells` in pages of `PAGE_SIZE`. It fills the remaining height of a flex column. */
export function ImageGrid({ node, cells }: { node: GraphNode; cells: Cell[] }): ReactElement {
  const [visibleCells, pager] = usePagination(cells, PAGE_SIZE, ({ step }) => step);
  const [imageToEdit, setImageToEdit] = useState<ImageValue>();
  const isOnlyCell = cells.length === 1;
  const onlyValue = isOnlyCell ? cells[0]?.value : undefined;
  return (
    <div className={styles.container}>
      <ul className={isOnlyCell ? styles.singleCell : styles.grid}>
        {visibleCells.map((cell) => (
          <ImageCell
            key={cell.label}
            node={node}
            cell={cell}
            isOnlyCell={isOnlyCell}
            onView={() => openCellInViewer(node.id, cells, cell)}
            onEdit={setImageToEdit}
          />
        ))}
      </ul>
      {pager ?? (!isOnlyCell && <p className={bodyStyles.pager}>{formatGridSummary(cells)}</p>)}
      {onlyValue?.type === "page" && isSiteAsset(onlyValue.asset) && <SiteSummary asset={onlyValue.asset} />}
      {imageToEdit && (
        <EditRequestForm nodeId={node.id} image={imageToEdit} autoFocus onFinish={() => setImageToEdit(undefined)} />
      )}
    </div>
  );
}
