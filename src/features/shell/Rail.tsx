import type { ReactElement } from "react";
import { commands } from "../../editor/commands";
import { useView } from "../../editor/session/view";
import { ErrorBoundary } from "../../ui/ErrorBoundary";
import { AskPanel } from "../assistant/AskPanel";
import { CommandButton } from "../canvas/CommandButton";
import { ContextPanel } from "../context/ContextPanel";
import { TemplatesPanel } from "../library/TemplatesPanel";
import { GalleryPanel } from "../results/gallery/GalleryPanel";
import { HistoryPanel } from "../runs/HistoryPanel";
import { Palette } from "./Palette";
import styles from "./Studio.module.css";

const PANELS = {
  palette: Palette,
  templates: TemplatesPanel,
  context: ContextPanel,
  history: HistoryPanel,
  gallery: GalleryPanel,
  ask: AskPanel,
};

/** The navigation rail on the left, and the side panel that is open. */
export function Rail(): ReactElement {
  const panel = useView((view) => view.panel);
  const PanelComponent = panel && PANELS[panel];
  return (
    <>
      <nav className={styles.rail} aria-label="Panels">
        {(["palette", "templates", "context", "history", "gallery"] as const).map((id) => (
          <CommandButton key={id} command={commands[id]} tooltipSide="right" aria-pressed={panel === id} />
        ))}
        <span className={styles.spacer} />
        <CommandButton command={commands.help} tooltipSide="right" />
        <CommandButton command={commands.settings} tooltipSide="right" />
      </nav>
      {panel && PanelComponent && (
        <aside className={styles.sidePanel} aria-label={commands[panel].label}>
          <ErrorBoundary key={panel} name="This panel">
            <PanelComponent />
          </ErrorBoundary>
        </aside>
      )}
    </>
  );
}
