import type { ReactElement } from "react";
import { allCommands } from "../../editor/commands";
import { type CommandSection, getShortcut } from "../../editor/commands/command";
import { formatShortcut } from "../../editor/commands/keys";
import { useView } from "../../editor/session/view";
import { Dialog } from "../../ui/Dialog";
import styles from "./lists.module.css";

/** The pointer gestures, which have no entry in the command table. */
const GESTURES: Record<CommandSection | "Wire", [label: string, input: string][]> = {
  "Move about": [
    ["Pan, or use two fingers", "Space+drag"],
    ["Zoom, or pinch", "Mod+wheel"],
  ],
  Select: [
    ["Select several", "Drag the canvas"],
    ["Add to the selection", "Shift+click"],
    ["Move without snapping", "Mod+drag"],
  ],
  Add: [
    ["Add a node here", "Double-click"],
    ["Bring files or text", "Drop or paste"],
  ],
  Wire: [
    ["See what fits", "Drop on the canvas"],
    ["Take the fitting port", "Drop on a node"],
    ["Re-plug or unplug", "Drag an end"],
    ["Put a node in a wire", "Drop it on the wire"],
  ],
  Edit: [["Drag off a copy", "Alt+drag"]],
  Run: [],
  Studio: [["Open a card’s page; Esc returns", "Double-click"]],
};

export function Help(): ReactElement {
  return (
    <Dialog title="Shortcuts" size="wide" onClose={() => useView.setState({ isHelpOpen: false })}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the list can scroll, and it has no focusable child. */}
      <div className={styles.help} tabIndex={0}>
        {Object.entries(GESTURES).map(([section, gestures]) => (
          <section key={section}>
            <h3>{section}</h3>
            <dl>
              {[
                ...gestures.map(([label, input]) => [label, formatShortcut(input)]),
                ...allCommands
                  .filter((command) => command.section === section && command.keys)
                  .map((command) => [command.label, getShortcut(command)]),
              ].map(([label, input]) => (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>
                    <kbd>{input}</kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
