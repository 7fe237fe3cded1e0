import { Copy, Ellipsis, Pencil, Trash2, Workflow } from "lucide-react";
import { type MouseEvent, type ReactElement, type SyntheticEvent, useState } from "react";
import { api } from "../../client/api";
import { getThumbnailUrl } from "../../client/assets";
import { formatRelativeTime } from "../../core/format";
import type { WorkflowSummary } from "../../core/workflow/library";
import { moveToTrash, renameWorkflow, restoreFromTrash } from "../../editor/session/library";
import { getLastViewUrl, navigateToLastView } from "../../editor/session/route";
import { Button } from "../../ui/Button";
import { Input } from "../../ui/form";
import { Menu, type MenuItem } from "../../ui/Menu";
import { showErrorToast } from "../../ui/toast";
import styles from "../library/Tile.module.css";

function handleCoverLoad({ currentTarget: image }: SyntheticEvent<HTMLImageElement>): void {
  image.dataset.tall = String(image.naturalHeight > image.naturalWidth);
}

export function WorkflowTile({ workflow }: { workflow: WorkflowSummary }): ReactElement {
  const { id, name, cover, updatedAt, trashed } = workflow;
  const [isRenaming, setIsRenaming] = useState(false);

  function handleOpen(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigateToLastView(id);
  }

  function commitName(inputText: string): void {
    setIsRenaming(false);
    if (inputText.trim() && inputText !== name) renameWorkflow(id, inputText.trim()).catch(showErrorToast);
  }

  const menuItems: MenuItem[] = [
    { label: "Rename", icon: Pencil, run: () => setIsRenaming(true) },
    { label: "Duplicate", icon: Copy, run: () => api.duplicateWorkflow({ workflowId: id }).catch(showErrorToast) },
    { label: "Move to trash", icon: Trash2, run: () => moveToTrash(workflow).catch(showErrorToast) },
  ];

  return (
    <li className={styles.tile}>
      <a className={styles.link} href={getLastViewUrl(id)} onClick={handleOpen}>
        <span className={styles.thumbnail}>
          {cover ? (
            <img src={getThumbnailUrl(cover, 512)} alt="" loading="lazy" onLoad={handleCoverLoad} />
          ) : (
            <Workflow aria-hidden />
          )}
        </span>
        <span className={styles.name}>
          <span title={name}>{name}</span>
        </span>
        <span className={styles.detail}>{formatRelativeTime(updatedAt)}</span>
      </a>
      {isRenaming && (
        <Input
          className={styles.nameInput}
          aria-label="Name"
          defaultValue={name}
          autoFocus
          onFocus={(event) => event.target.select()}
          onBlur={(event) => commitName(event.target.value)}
          onKeyDown={({ key, currentTarget }) => {
            if (key === "Escape") currentTarget.value = name;
            if (key === "Escape" || key === "Enter") currentTarget.blur();
          }}
        />
      )}
      {trashed && (
        <Button className={styles.action} aria-label={`Restore ${name}`} onClick={() => restoreFromTrash(id)}>
          Restore
        </Button>
      )}
      {!trashed && !isRenaming && (
        <Menu items={menuItems}>
          <Button className={styles.action} variant="ghost" icon={Ellipsis} aria-label={`Actions for ${name}`} />
        </Menu>
      )}
    </li>
  );
}
