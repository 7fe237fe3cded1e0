import { ImageOff, ImagePlus, X } from "lucide-react";
import { memo, type ReactElement } from "react";
import { getThumbnailUrl } from "../../../client/assets";
import type { AssetRef } from "../../../core/values";
import styles from "./ListTable.module.css";
import { findPhoto } from "./photos";
import { type Cell, type CellPosition, formatCell } from "./table";

const COLOR_PATTERN = /^#([0-9a-f]{3}){1,2}$/i;

export interface RowActions {
  setCell(position: CellPosition, text: string): void;
  choosePhotos(position: CellPosition): void;
  removeRow(rowIndex: number): void;
}

export interface Column {
  name: string;
  isPhoto: boolean;
}

interface TableRowProps {
  rowIndex: number;
  /** Undefined for the blank row at the end, in which typing adds a row. */
  cells: Cell[] | undefined;
  columns: Column[];
  images: AssetRef[] | undefined;
  actions: RowActions;
}

/** The buttons are not tab stops, so that Tab moves from cell to cell. Typing in the cells can do all that they do. */
export const TableRow = memo(function TableRow({
  rowIndex,
  cells,
  columns,
  images = [],
  actions,
}: TableRowProps): ReactElement {
  const rowLabel = cells ? `row ${rowIndex + 1}` : "new row";
  return (
    <tr>
      <th scope="row" aria-label={rowLabel}>
        {cells ? rowIndex + 1 : "+"}
      </th>
      {columns.map(({ name, isPhoto }, columnIndex) => {
        const position = { rowIndex, columnIndex };
        const text = formatCell(cells?.[columnIndex]);
        const photo = isPhoto && text ? findPhoto(images, text) : undefined;
        const isMissing = isPhoto && text.trim() !== "" && !photo && !/^(https?|data):/i.test(text);
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a column keeps its index while it is renamed
          <td key={columnIndex} data-row={rowIndex} data-column={columnIndex}>
            <div className={styles.cell} title={isMissing ? `There is no photo “${text}” yet. Add it.` : undefined}>
              {isPhoto && (
                <button
                  type="button"
                  tabIndex={-1}
                  className={styles.photo}
                  data-missing={isMissing}
                  aria-label={`Choose ${name}, ${rowLabel}`}
                  onClick={() => actions.choosePhotos(position)}
                >
                  {photo && <img src={getThumbnailUrl(photo.asset, 96)} alt="" loading="lazy" />}
                  {!photo && (isMissing ? <ImageOff aria-hidden /> : <ImagePlus aria-hidden />)}
                </button>
              )}
              {COLOR_PATTERN.test(text) && <span className={styles.swatch} style={{ background: text }} />}
              <textarea
                rows={1}
                wrap="off"
                spellCheck={false}
                aria-label={`${name}, ${rowLabel}`}
                aria-invalid={isMissing || undefined}
                placeholder={!cells && columnIndex === 0 ? "Type or paste" : undefined}
                value={text}
                onChange={(event) => actions.setCell(position, event.target.value)}
              />
            </div>
          </td>
        );
      })}
      <td className={styles.rowAction}>
        {cells && (
          <button
            type="button"
            tabIndex={-1}
            className={styles.removeRow}
            aria-label={`Remove ${rowLabel}`}
            onClick={() => actions.removeRow(rowIndex)}
          >
            <X aria-hidden />
          </button>
        )}
      </td>
    </tr>
  );
});
