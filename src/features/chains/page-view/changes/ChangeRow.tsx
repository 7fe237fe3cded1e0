import { type ComponentProps, type ReactElement, useId } from "react";
import type { Change } from "../../../../core/editing/changes";
import { formatCount, joinLabels } from "../../../../core/format";
import styles from "./Changes.module.css";
import type { ChangeToggle } from "./use-change-selection";

interface ChangeRowProps extends ChangeToggle, Omit<ComponentProps<"li">, "onToggle"> {
  change: Change;
  /** The page in view. */
  path: string | null;
  /** Where the change comes from, or why it cannot be toggled. */
  note?: string;
  isDisabled?: boolean;
  onShowCode?(): void;
}

function describeReach({ pages, location }: Change, path: string | null): string {
  const page = pages.find((item) => item.path === path);
  const [firstPage] = pages;
  if (!firstPage) return "";
  if (!page && pages.length > 1) return `on ${pages.length} other pages`;
  if (!page) return firstPage.path === location.path ? "" : `on ${firstPage.path}`;
  return joinLabels(
    page.elementCount > 1 && formatCount(page.elementCount, "place"),
    pages.length > 1 && formatCount(pages.length, "page"),
  );
}

export function ChangeRow(props: ChangeRowProps): ReactElement {
  const { change, path, note, isIncluded, isDisabled, error, onToggle, onShowCode, children, ...rest } = props;
  const descriptionId = useId();
  const { summary, details, location } = change;
  const reach = joinLabels(note, describeReach(change, path));
  const locationText = location.line === null ? location.path : `${location.path}:${location.line}`;
  return (
    <li className={styles.change} data-included={isIncluded} {...rest}>
      <label>
        <input
          type="checkbox"
          checked={isIncluded}
          disabled={isDisabled}
          aria-describedby={descriptionId}
          onChange={(event) => onToggle(event.target.checked)}
        />
        <span>{summary}</span>
      </label>
      <p id={descriptionId} className={styles.location}>
        {reach && `${reach} · `}
        {onShowCode ? (
          <button type="button" title={`Show the changes to ${location.path}`} onClick={onShowCode}>
            {locationText}
          </button>
        ) : (
          <span>{locationText}</span>
        )}
      </p>
      {details.length > 0 && (
        <details className={styles.details}>
          <summary>What it includes</summary>
          <ul>
            {details.map((detail) => (
              <li key={detail}>{detail}</li>
            ))}
          </ul>
        </details>
      )}
      {children}
      {error && (
        <p className={styles.error} role={isDisabled ? undefined : "alert"}>
          {error}
        </p>
      )}
    </li>
  );
}
