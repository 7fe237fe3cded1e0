import clsx from "clsx";
import type { ReactElement } from "react";
import type { BrandKit } from "../../core/brand/kit";
import { formatCount, formatNames, joinLabels } from "../../core/format";
import styles from "./Brand.module.css";

const MAX_STRIPE_COUNT = 16;

export function summarizeKit({ colors, fonts }: BrandKit): string {
  const families = fonts.map(({ family }) => family);
  return joinLabels(formatCount(colors.length, "colour"), formatNames(families, 2));
}

/** The kit's first colors as stripes. */
export function KitPreview({ kit, className }: { kit: BrandKit; className?: string }): ReactElement {
  const colors = [...new Set(kit.colors.map(({ value }) => value))].slice(0, MAX_STRIPE_COUNT);
  return (
    <span className={clsx(styles.stripes, className)}>
      {colors.map((color) => (
        <span key={color} style={{ background: color }} />
      ))}
    </span>
  );
}
