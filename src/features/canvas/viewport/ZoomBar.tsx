import { useViewportStore } from "@xyflow/react";
import type { ReactElement } from "react";
import { commands, toMenuCommand } from "../../../editor/commands";
import { useView } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Tooltip } from "../../../ui/Tooltip";
import styles from "../Canvas.module.css";
import { CommandButton } from "../CommandButton";

function ZoomPercentage(): ReactElement {
  const percent = useViewportStore(({ transform }) => Math.round(transform[2] * 100));
  const { label, shortcut, run } = toMenuCommand(commands.actualSize);
  return (
    <Tooltip text={label} shortcut={shortcut}>
      <Button variant="ghost" className={styles.zoomPercentage} onClick={run}>
        {percent}%
      </Button>
    </Tooltip>
  );
}

export function ZoomBar(): ReactElement {
  const isMinimapVisible = useView((view) => view.isMinimapVisible);
  return (
    <fieldset className={styles.zoomBar} aria-label="View">
      <CommandButton command={commands.zoomOut} />
      <ZoomPercentage />
      <CommandButton command={commands.zoomIn} />
      <CommandButton command={commands.fitAll} />
      <CommandButton command={commands.tidy} />
      <CommandButton command={commands.minimap} aria-pressed={isMinimapVisible} />
    </fieldset>
  );
}
