import type { ReactElement, ReactNode } from "react";
import styles from "./Panel.module.css";

interface SectionProps {
  title: string;
  /** Text or a button that is shown to the right of `title`. */
  accessory?: ReactNode;
  children?: ReactNode;
}

/** A section of a panel with `title` as its heading. */
export function Section({ title, accessory, children }: SectionProps): ReactElement {
  return (
    <div className={styles.section}>
      <div className={styles.heading}>
        <h3>{title}</h3>
        {accessory}
      </div>
      {children}
    </div>
  );
}
