import type { Table } from "./table";

const MAX_ENTRY_COUNT = 100;

export interface TableEdit {
  /** Names the edit beside the Undo button. Typing has none. */
  message?: string;
  /** Consecutive edits with the same `gesture` are undone together. */
  gesture?: string;
}

/** An edit, and the table that undoing or redoing it restores. */
type HistoryEntry = TableEdit & { table: Table };

export interface TableHistory {
  table: Table;
  undoEntries: HistoryEntry[];
  redoEntries: HistoryEntry[];
}

export function createHistory(table: Table): TableHistory {
  return { table, undoEntries: [], redoEntries: [] };
}

export function recordEdit(history: TableHistory, table: Table, edit: TableEdit): TableHistory {
  const { undoEntries, redoEntries } = history;
  const continuesGesture = edit.gesture && redoEntries.length === 0 && undoEntries.at(-1)?.gesture === edit.gesture;
  const newEntries = continuesGesture ? [] : [{ ...edit, table: history.table }];
  return { table, undoEntries: [...undoEntries, ...newEntries].slice(-MAX_ENTRY_COUNT), redoEntries: [] };
}

/** Returns `history` itself if it has no entry in `direction`. */
export function stepHistory(history: TableHistory, direction: "undo" | "redo"): TableHistory {
  const [source, target] =
    direction === "undo" ? (["undoEntries", "redoEntries"] as const) : (["redoEntries", "undoEntries"] as const);
  const entry = history[source].at(-1);
  if (!entry) return history;
  return {
    ...history,
    table: entry.table,
    [source]: history[source].slice(0, -1),
    [target]: [...history[target], { ...entry, table: history.table }],
  };
}
