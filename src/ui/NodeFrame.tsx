import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { ErrorBoundary } from "./ErrorBoundary";
import styles from "./NodeFrame.module.css";

interface NodeFrameProps {
  title: ReactNode;
  /** Called when the title is double-clicked. */
  onRename?(): void;
  icon?: LucideIcon;
  /** Rendered to the right of `title`. */
  status?: ReactNode;
  /** The `data-state` attribute, which selects the border style in `NodeFrame.module.css`. */
  state?: string;
  selected?: boolean;
  /** Omits the heading, which is too small to read. */
  isLowDetail?: boolean;
  minHeight?: number;
  className?: string;
  children: ReactNode;
}

/** The box of a node or card. `title` is positioned above the box, outside the size that React Flow measures. */
export function NodeFrame({
  title,
  onRename,
  icon: Icon,
  status,
  state,
  selected,
  isLowDetail,
  minHeight,
  className,
  children,
}: NodeFrameProps): ReactElement {
  return (
    <>
      {!isLowDetail && (
        <div className={styles.heading}>
          {Icon && <Icon aria-hidden />}
          {/* biome-ignore lint/a11y/noStaticElementInteractions: F2 is the keyboard equivalent. */}
          <span className={styles.title} onDoubleClick={onRename}>
            {title}
          </span>
          <span className={styles.status}>{status}</span>
        </div>
      )}
      <div
        className={clsx(styles.box, selected && styles.selected, className)}
        data-state={state}
        style={{ minHeight }}
      >
        <ErrorBoundary name="This node">{children}</ErrorBoundary>
        {Icon && <Icon className={styles.fallbackIcon} aria-hidden />}
      </div>
    </>
  );
}
