import type { ReactElement, ReactNode } from "react";
import styles from "./Panel.module.css";

interface PanelProps {
  title: ReactNode;
  actions?: ReactNode;
  footer?: ReactNode;
  /** A `PanelBody` or `PanelTabs` element. */
  children: ReactNode;
}

/** Lays out a side panel as a header with `title` and `actions`, then `children`, then an optional `footer`. */
export function Panel({ title, actions, footer, children }: PanelProps): ReactElement {
  return (
    <div className={styles.panel}>
      <header>
        <h2>{title}</h2>
        {actions}
      </header>
      {children}
      {footer && <footer>{footer}</footer>}
    </div>
  );
}

export function PanelBody({ children }: { children: ReactNode }): ReactElement {
  return <div className={styles.body}>{children}</div>;
}
