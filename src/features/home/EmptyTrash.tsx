import { type ReactElement, useState } from "react";
import { api } from "../../client/api";
import { formatBytes, formatCount } from "../../core/format";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { showErrorToast, showToast } from "../../ui/toast";
import styles from "./Home.module.css";

/** Emptying the trash cannot be undone, so it requires a confirmation. */
export function EmptyTrash({ workflowCount, onEmptied }: { workflowCount: number; onEmptied(): void }): ReactElement {
  const [isConfirming, setIsConfirming] = useState(false);

  async function emptyTrash(): Promise<void> {
    setIsConfirming(false);
    const { workflows, bytes } = await api.emptyTrash();
    showToast(`Deleted ${formatCount(workflows, "workflow")}${bytes > 0 ? ` and freed ${formatBytes(bytes)}` : ""}.`);
    onEmptied();
  }

  return (
    <>
      <Button onClick={() => setIsConfirming(true)}>Empty trash</Button>
      {isConfirming && (
        <Dialog title="Empty the trash?" onClose={() => setIsConfirming(false)}>
          <p>
            This deletes {formatCount(workflowCount, "workflow")} for good, with every card and result. Files that you
            exported, and images that other workflows use, stay.
          </p>
          <div className={styles.dialogActions}>
            <Button onClick={() => setIsConfirming(false)}>Keep</Button>
            <Button variant="primary" onClick={() => emptyTrash().catch(showErrorToast)}>
              Delete for good
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
