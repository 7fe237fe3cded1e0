import type { ReactNode } from "react";
import { formatCount } from "../../core/format";
import { commands, toMenuCommand } from "../../editor/commands";
import { useDocument } from "../../editor/document/document";
import { useUploadCount } from "../../editor/file-import/drop";
import { Button } from "../../ui/Button";
import { Spinner } from "../../ui/status";
import styles from "./Canvas.module.css";

/** Shows the number of pending uploads, or the starting actions if the workflow has no nodes or notes. */
export function CanvasNotice(): ReactNode {
  const isEmpty = useDocument(({ workflow }) => workflow.nodes.length + workflow.notes.length === 0);
  const { fileCount: uploadCount } = useUploadCount();
  if (uploadCount > 0) {
    return (
      <output className={styles.uploadStatus}>
        <Spinner /> Adding {formatCount(uploadCount, "file")}…
      </output>
    );
  }
  if (!isEmpty) return null;
  const actions = [commands.addNode, commands.addFiles, commands.templates, commands.ask].map(toMenuCommand);
  return (
    <div className={styles.emptyState}>
      <h2>Start with anything</h2>
      <p>Drop or paste a page, a web address, images or a CSV here. Or double-click anywhere to add a node.</p>
      <div>
        {actions.map(({ label, icon, run }) => (
          <Button key={label} icon={icon} onClick={run}>
            {{ Templates: "Use a template", Ask: "Describe it" }[label] ?? label}
          </Button>
        ))}
      </div>
    </div>
  );
}
