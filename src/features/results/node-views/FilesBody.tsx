import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactElement } from "react";
import { formatBytes, formatCount, formatRelativeTime } from "../../../core/format";
import { showsMultipleItems } from "../../../core/workflow/body-size";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { getFileName } from "../../../core/workflow/run";
import { useDocument } from "../../../editor/document/document";
import { queries } from "../../../editor/queries/queries";
import { useResults, useSteps } from "../../../editor/results/result-store";
import { getNodeFiles, type NodeFile } from "../../../editor/results/saved-files";
import { Button } from "../../../ui/Button";
import { downloadFile, downloadFiles } from "../download-files";
import styles from "./files.module.css";

export function FileList({ files, limit }: { files: NodeFile[]; limit?: number }): ReactElement {
  const visibleFiles = files.slice(0, limit);
  return (
    <ul className={visibleFiles.length === 1 ? styles.singleFile : styles.files}>
      {visibleFiles.map((file, index) => (
        <li key={file.path}>
          <button type="button" title={file.path} onClick={() => downloadFile(files, index)}>
            <b>{getFileName(file)}</b>
            <span>{formatBytes(file.bytes)}</span>
            <Download role="img" aria-label="Download" />
          </button>
        </li>
      ))}
    </ul>
  );
}

export function DownloadAllButton({ nodeIds, fileCount }: { nodeIds: string[]; fileCount: number }): ReactElement {
  return (
    <Button size="small" icon={Download} className="nodrag" onClick={() => downloadFiles(nodeIds)}>
      Download {formatCount(fileCount, "file")}
    </Button>
  );
}

const MAX_LISTED_FILES = 4;

/**
 * Returns the time of the node's last save. It reads the node's history, so a later run that skips the node does not
 * clear it.
 */
function useLastSavedAt(nodeId: string): number | undefined {
  const workflowId = useDocument((state) => state.id);
  const runEndedAt = useResults(({ run }) => run?.endedAt);
  return useQuery(queries.lastResultTime(workflowId, nodeId, runEndedAt)).data ?? undefined;
}

function FilesPlaceholder({ node }: { node: GraphNode }): ReactElement {
  const savedAt = useLastSavedAt(node.id);
  return (
    <div className={styles.placeholder}>
      <b>{String(node.params.name || "") || (savedAt ? "Not saved in this run" : "Nothing saved yet")}</b>
      <span>{savedAt ? `Last saved ${formatRelativeTime(savedAt)}` : "Run saves to exports/"}</span>
    </div>
  );
}

export function FilesBody({ node }: { node: GraphNode }): ReactElement {
  const files = getNodeFiles(useSteps(node.id));
  if (files.length === 0) return <FilesPlaceholder node={node} />;
  return (
    <>
      <FileList files={files} limit={showsMultipleItems(node) ? MAX_LISTED_FILES : 1} />
      {files.length > 1 && showsMultipleItems(node) && (
        <DownloadAllButton nodeIds={[node.id]} fileCount={files.length} />
      )}
    </>
  );
}
