import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { formatBytes } from "../../core/format";
import { queries } from "../../editor/queries/queries";
import styles from "./Storage.module.css";

/** Shows the workspace's disk usage by category. */
export function Storage(): ReactNode {
  const { data: usage, error } = useQuery(queries.diskUsage());
  if (!usage) return <p className={styles.directory}>{error?.message ?? "Measuring…"}</p>;
  return (
    <>
      <p className={styles.directory}>{usage.folder}</p>
      <dl className={styles.sizes}>
        <dt>Images, pages and fonts</dt>
        <dd>{formatBytes(usage.assets)}</dd>
        <dt>Workflows and history</dt>
        <dd>{formatBytes(usage.database)}</dd>
        <dt>Previews and in-between images, kept under {formatBytes(usage.disposableCap)}</dt>
        <dd>{formatBytes(usage.disposable)}</dd>
        <dt>Exports</dt>
        <dd>{formatBytes(usage.exports)}</dd>
      </dl>
    </>
  );
}
