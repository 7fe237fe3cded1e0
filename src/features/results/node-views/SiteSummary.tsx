import { useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { formatBytes, formatCount, joinLabels } from "../../../core/format";
import { isPagePath } from "../../../core/site-paths";
import { queries } from "../../../editor/queries/queries";
import styles from "./body.module.css";

/** Shows the page count, the file count and the size of the site `asset`. */
export function SiteSummary({ asset }: { asset: string }): ReactElement {
  const { data: files } = useQuery(queries.siteFiles(asset));
  return (
    <p className={styles.pager}>
      {files &&
        joinLabels(
          formatCount(files.filter(({ path }) => isPagePath(path)).length, "page"),
          formatCount(files.length, "file"),
          formatBytes(files.reduce((sum, { bytes }) => sum + bytes, 0)),
        )}
    </p>
  );
}
