import { Command } from "cmdk";
import { Search as SearchIcon } from "lucide-react";
import { Dialog } from "radix-ui";
import { type CSSProperties, type ReactElement, useState } from "react";
import { filterByQuery } from "../../editor/commands/palette-entries";
import { getSearchResults, type SearchResult } from "../../editor/commands/search";
import { canvasApi } from "../../editor/session/canvas-api";
import type { SearchOptions as SearchRequest } from "../../editor/session/view";
import { useView } from "../../editor/session/view";
import overlay from "../../ui/overlay.module.css";
import styles from "./lists.module.css";

const MAX_RESULTS = 120;
const PLACEHOLDERS = { nodes: "Add a node", all: "Search nodes and commands", wires: "Wire to" };

/** Returns the focus to the canvas, unless the selected command has focused another element. */
export function refocusCanvas(event: Event): void {
  event.preventDefault();
  if (document.activeElement === document.body) canvasApi.focus(useView.getState().selectedNodeIds[0]);
}

function closeSearch(): void {
  useView.setState({ search: null });
}

function ResultRow({
  result: { key, label, summary, shortcut, icon: Icon, run },
}: {
  result: SearchResult;
}): ReactElement {
  function handleSelect(): void {
    closeSearch();
    run();
  }
  return (
    <Command.Item value={key} className={overlay.item} onSelect={handleSelect}>
      {Icon ? <Icon aria-hidden /> : <span className={styles.iconPlaceholder} />}
      <span className={styles.label}>{label}</span>
      {summary && <span className={styles.summary}>{summary}</span>}
      {shortcut && <span className={overlay.hint}>{shortcut}</span>}
    </Command.Item>
  );
}

/** Searches for a node to add, a command to run or a port to connect. It opens at `request.at` if that is set. */
export function Search(request: SearchRequest): ReactElement {
  const [query, setQuery] = useState("");
  const matches = filterByQuery(getSearchResults(request), query).slice(0, MAX_RESULTS);
  const headings = query.trim() ? [] : [...new Set(matches.map(({ heading }) => heading))];
  const placeholder = request.targetWire ? "Put a node in this wire" : PLACEHOLDERS[request.scope];
  const positionStyle =
    request.screenPosition &&
    ({ "--x": `${request.screenPosition.x}px`, "--y": `${request.screenPosition.y}px` } as CSSProperties);
  return (
    <Dialog.Root open onOpenChange={closeSearch} modal={false}>
      <Dialog.Portal>
        <Dialog.Content
          className={`${overlay.floating} ${styles.search}`}
          style={positionStyle}
          aria-describedby={undefined}
          onCloseAutoFocus={refocusCanvas}
        >
          <Dialog.Title hidden>{placeholder}</Dialog.Title>
          <Command label={placeholder} shouldFilter={false} vimBindings={false} loop>
            <div className={styles.query}>
              <SearchIcon aria-hidden />
              <Command.Input placeholder={`${placeholder}…`} value={query} onValueChange={setQuery} />
            </div>
            <Command.List label="Matches" hidden={matches.length === 0}>
              {headings.map((heading) => (
                <Command.Group key={heading} heading={heading}>
                  {matches
                    .filter((result) => result.heading === heading)
                    .map((result) => (
                      <ResultRow key={result.key} result={result} />
                    ))}
                </Command.Group>
              ))}
              {headings.length === 0 && matches.map((result) => <ResultRow key={result.key} result={result} />)}
            </Command.List>
            {matches.length === 0 && (
              <p className={styles.emptyMessage}>
                {query ? "Nothing matches. Try other words." : "No node here takes this. Add one first."}
              </p>
            )}
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
