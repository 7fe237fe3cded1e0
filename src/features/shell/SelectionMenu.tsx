import { DropdownMenu } from "radix-ui";
import type { ReactElement } from "react";
import type { Point } from "../../core/workflow/document";
import { getSelectionCommands } from "../../editor/commands";
import { useView } from "../../editor/session/view";
import styles from "../../ui/overlay.module.css";
import { refocusCanvas } from "./Search";

export function SelectionMenu({ at }: { at: Point }): ReactElement {
  return (
    <DropdownMenu.Root open modal={false} onOpenChange={() => useView.setState({ menuPosition: null })}>
      <DropdownMenu.Trigger aria-label="Selection" style={{ position: "fixed", left: at.x, top: at.y }} />
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className={styles.menu}
          side="right"
          align="start"
          collisionPadding={8}
          onCloseAutoFocus={refocusCanvas}
        >
          {getSelectionCommands().map(({ label, icon: Icon, shortcut, run }) => (
            <DropdownMenu.Item key={label} className={styles.item} onSelect={run}>
              {Icon && <Icon aria-hidden />}
              {label}
              <span className={styles.hint}>{shortcut}</span>
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
