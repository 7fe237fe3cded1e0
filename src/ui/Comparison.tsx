import { ChevronsLeftRight } from "lucide-react";
import { type CSSProperties, type ReactElement, useState } from "react";
import styles from "./Comparison.module.css";

export interface ComparisonSide {
  src: string;
  label: string;
}

interface ComparisonProps {
  before: ComparisonSide;
  after: ComparisonSide;
  mode: "slider" | "side";
  /** `contain` fits both images in view. `width` fills the width and scrolls both together, for page screenshots. */
  fit?: "contain" | "width";
}

/** Shows `before` and `after` with a slider or side by side. It fills the remaining height of a flex column. */
export function Comparison({ before, after, mode, fit = "contain" }: ComparisonProps): ReactElement {
  const [splitPercent, setSplitPercent] = useState(50);
  return (
    <div className={styles.comparison} data-mode={mode} data-fit={fit}>
      <div className={styles.labels}>
        <span>{before.label}</span>
        <span>{after.label}</span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: A scrollable region must be focusable for keyboard users. */}
      <section className={styles.scroller} aria-label="Comparison" tabIndex={0}>
        <div className={styles.images} style={{ "--split": `${splitPercent}%` } as CSSProperties}>
          {[before, after].map(({ src, label }, index) => (
            <div key={index === 0 ? "before" : "after"} className={styles.side}>
              <img src={src} alt={label} draggable={false} />
            </div>
          ))}
          {mode === "slider" && (
            <>
              <input
                type="range"
                aria-label={`Divider between ${before.label} and ${after.label}`}
                step={0.1}
                value={splitPercent}
                onChange={(event) => setSplitPercent(event.target.valueAsNumber)}
                onKeyDown={(event) => {
                  const delta = { ArrowLeft: -5, ArrowRight: 5 }[event.key];
                  if (!delta) return;
                  event.preventDefault();
                  event.stopPropagation();
                  setSplitPercent(Math.min(100, Math.max(0, splitPercent + delta)));
                }}
              />
              <div className={styles.divider}>
                <ChevronsLeftRight aria-hidden />
              </div>
            </>
          )}
        </div>
      </section>
    </div>
  );
}
