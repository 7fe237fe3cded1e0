import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { type ReactElement, type ReactNode, useMemo, useState } from "react";
import { getAssetUrl } from "../../../client/assets";
import { formatBytes, formatCount } from "../../../core/format";
import { isTextPath } from "../../../core/site-paths";
import { queries } from "../../../editor/queries/queries";
import { Button } from "../../../ui/Button";
import { EmptyState, Spinner } from "../../../ui/status";
import { type ChangedFile, useChangedFiles } from "../changed-files";
import styles from "./Dialogs.module.css";
import { computeDiffRows } from "./diff-rows";

const INITIAL_ROW_COUNT = 500;
/** A collapsed file is neither loaded nor compared. */
const INITIALLY_EXPANDED_FILE_COUNT = 6;
const IMAGE_PATH_PATTERN = /\.(png|jpe?g|gif|webp|avif)$/i;

interface SiteVersions {
  /** If null, every file is shown as added. */
  beforeAssetId: string | null;
  afterAssetId: string;
}

function DiffRows({ beforeText, afterText }: { beforeText: string; afterText: string }): ReactElement {
  const rows = useMemo(() => computeDiffRows(beforeText, afterText), [beforeText, afterText]);
  const [visibleRowCount, setVisibleRowCount] = useState(INITIAL_ROW_COUNT);
  if (!rows) return <EmptyState>These versions have too little code in common to line them up.</EmptyState>;
  if (rows.length === 0) return <EmptyState>No line of text differs.</EmptyState>;
  return (
    <div className={styles.codeDiff}>
      {rows.slice(0, visibleRowCount).map(({ sign, lineNumber, parts }, rowIndex) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the order of `rows` never changes
        <div key={rowIndex} data-sign={sign}>
          <span>{sign === "gap" ? "⋯" : `${lineNumber} ${sign}`}</span>
          <code>
            {/* biome-ignore lint/suspicious/noArrayIndexKey: the order of `parts` never changes */}
            {parts.map(({ text, isChanged }, partIndex) => (isChanged ? <mark key={partIndex}>{text}</mark> : text))}
          </code>
        </div>
      ))}
      {rows.length > visibleRowCount && (
        <Button size="small" onClick={() => setVisibleRowCount(visibleRowCount * 4)}>
          Show more of the other {formatCount(rows.length - visibleRowCount, "line")}
        </Button>
      )}
    </div>
  );
}

function TextDiff({ file, beforeAssetId, afterAssetId }: SiteVersions & { file: ChangedFile }): ReactElement {
  const beforeQuery = useQuery(queries.siteText(file.before ? beforeAssetId : null, file.path));
  const afterQuery = useQuery(queries.siteText(file.after ? afterAssetId : null, file.path));
  const error = beforeQuery.error ?? afterQuery.error;
  if (error) return <EmptyState>{error.message}</EmptyState>;
  if (beforeQuery.data === undefined || afterQuery.data === undefined) return <EmptyState>Loading…</EmptyState>;
  return <DiffRows beforeText={beforeQuery.data} afterText={afterQuery.data} />;
}

function BinaryDiff({ file: { path, before, after } }: { file: ChangedFile }): ReactElement {
  const renderVersion = (label: string, version: ChangedFile["before"]): ReactNode =>
    version && (
      <div>
        {IMAGE_PATH_PATTERN.test(path) && <img src={getAssetUrl(version.asset)} alt="" loading="lazy" />}
        {label}: {formatBytes(version.bytes)}
      </div>
    );
  return (
    <div className={styles.binaryDiff}>
      {renderVersion("Before", before)}
      {renderVersion("After", after)}
    </div>
  );
}

function FileDiff({
  isInitiallyOpen,
  ...props
}: SiteVersions & { file: ChangedFile; isInitiallyOpen: boolean }): ReactElement {
  const [isOpen, setIsOpen] = useState(isInitiallyOpen);
  const { path, status } = props.file;
  return (
    <details open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight aria-hidden />
        {path}
        <span>{status}</span>
      </summary>
      {isOpen && (isTextPath(path) ? <TextDiff {...props} /> : <BinaryDiff file={props.file} />)}
    </details>
  );
}

/** Shows the diff of every file that differs between two page values, starting with `firstPath`. */
export function CodeDiff({ firstPath, ...versions }: SiteVersions & { firstPath?: string }): ReactElement {
  const { files, error } = useChangedFiles(versions.beforeAssetId, versions.afterAssetId);
  if (error) return <EmptyState>{error.message}</EmptyState>;
  if (!files) return <Spinner />;
  if (files.length === 0) return <EmptyState>The code is the same, byte for byte.</EmptyState>;
  const sortedFiles = files.toSorted((a, b) => Number(b.path === firstPath) - Number(a.path === firstPath));
  return (
    <section className={styles.fileDiffs} aria-label="Code changes">
      {sortedFiles.map((file, index) => (
        <FileDiff key={file.path} {...versions} file={file} isInitiallyOpen={index < INITIALLY_EXPANDED_FILE_COUNT} />
      ))}
    </section>
  );
}
