import { type ReactElement, useState } from "react";
import {
  filterByQuery,
  groupByFamily,
  PALETTE_ENTRY_MIME_TYPE,
  type PaletteEntry,
  paletteEntries,
} from "../../editor/commands/palette-entries";
import { insertWorkflow } from "../../editor/document/insert";
import { useView } from "../../editor/session/view";
import { Input } from "../../ui/form";
import { Panel, PanelBody } from "../../ui/Panel";
import { EmptyState } from "../../ui/status";
import { Tooltip } from "../../ui/Tooltip";
import styles from "./lists.module.css";

function insertEntry({ createWorkflow }: PaletteEntry): void {
  insertWorkflow(createWorkflow(), { neighborId: useView.getState().selectedNodeIds.at(-1) });
}

function PaletteButton({ entry }: { entry: PaletteEntry }): ReactElement {
  const { id, label, summary, icon: Icon } = entry;
  return (
    <Tooltip text={summary} side="right">
      <button
        type="button"
        className={styles.entry}
        draggable
        onDragStart={(event) => event.dataTransfer.setData(PALETTE_ENTRY_MIME_TYPE, id)}
        onClick={() => insertEntry(entry)}
      >
        <Icon aria-hidden />
        {label}
      </button>
    </Tooltip>
  );
}

/** The side panel that lists all palette entries. */
export function Palette(): ReactElement {
  const [query, setQuery] = useState("");
  const matches = filterByQuery(paletteEntries, query);
  return (
    <Panel title="Nodes">
      <div className={styles.filter}>
        <Input
          type="search"
          aria-label="Find a node"
          placeholder="Find a node, then click or drag it"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && matches[0] && insertEntry(matches[0])}
        />
      </div>
      <PanelBody>
        {(query.trim() && matches.length > 0 ? [["Matches", matches] as const] : groupByFamily(matches)).map(
          ([heading, entries]) => (
            <section key={heading} className={styles.family}>
              <h3>{heading}</h3>
              {entries.map((entry) => (
                <PaletteButton key={entry.id} entry={entry} />
              ))}
            </section>
          ),
        )}
        {matches.length === 0 && <EmptyState>No node matches. Try what it should do, such as “resize”.</EmptyState>}
      </PanelBody>
    </Panel>
  );
}
