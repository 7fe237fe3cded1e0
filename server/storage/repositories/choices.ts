import { z } from "zod";
import { type Candidates, candidatesSchema, type Path } from "../../../src/core/workflow/run";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";
import { parsePathColumn, type ResultSlot } from "./results";

export interface StoredChoice {
  item: string;
  path: Path;
  /**
   * The values that the designer chose from. Null for a choice of release 0.1.0 whose candidates were not recovered.
   */
  candidates: Candidates | null;
  candidatesHash: string;
  /** An index into `candidates`, or null to reject them all. */
  chosen: number | null;
  /** The hash of the first candidate list for which a run found this choice to be stale. */
  staleForHash: string | null;
  itemFields: string[] | null;
}

interface ChoiceRow {
  item: string;
  path: string;
  candidates: string | null;
  candidates_hash: string;
  chosen: number | null;
  stale_for_hash: string | null;
  item_fields: string | null;
}

const storedCandidatesSchema = candidatesSchema.nullable();
export const itemFieldsSchema = z.array(z.string()).nullable();

const SLOT_FILTER = "workflow_id = ? AND node_id = ? AND item = ?";

function toChoice(row: ChoiceRow, nodeId: string): StoredChoice {
  return {
    item: row.item,
    path: parsePathColumn(row.path),
    candidates: parseJsonColumn(storedCandidatesSchema, row.candidates ?? "null", "choices.candidates", nodeId),
    candidatesHash: row.candidates_hash,
    chosen: row.chosen,
    staleForHash: row.stale_for_hash,
    itemFields: parseJsonColumn(itemFieldsSchema, row.item_fields ?? "null", "choices.item_fields", nodeId),
  };
}

/** Stores the designer's choices at Pick nodes and overrides of a model's choice. */
export class ChoiceStore {
  constructor(private readonly db: Database) {}

  /** Returns the slot's choices, newest first. */
  list({ workflowId, nodeId, item }: ResultSlot): StoredChoice[] {
    return this.db
      .all<ChoiceRow>(`SELECT * FROM choices WHERE ${SLOT_FILTER} ORDER BY sequence DESC`, workflowId, nodeId, item)
      .map((row) => toChoice(row, nodeId));
  }

  /** Returns the newest choice of each of the node's items. */
  listLatest(workflowId: string, nodeId: string): StoredChoice[] {
    const sql =
      "SELECT * FROM choices WHERE workflow_id = ? AND node_id = ? GROUP BY item HAVING sequence = max(sequence)";
    return this.db.all<ChoiceRow>(sql, workflowId, nodeId).map((row) => toChoice(row, nodeId));
  }

  add(slot: ResultSlot, choice: Pick<StoredChoice, "path" | "candidates" | "candidatesHash" | "chosen">): void {
    const slotValues = [slot.workflowId, slot.nodeId, slot.item];
    this.db.run(
      `INSERT OR REPLACE INTO choices (workflow_id, node_id, item, path, candidates, candidates_hash, chosen, sequence)
       VALUES (?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(sequence), 0) + 1 FROM choices WHERE ${SLOT_FILTER}))`,
      ...slotValues,
      choice.path.join("."),
      JSON.stringify(choice.candidates),
      choice.candidatesHash,
      choice.chosen,
      ...slotValues,
    );
  }

  /** Moves the choices of `storedItem` to the given slot. */
  updateIdentity({ workflowId, nodeId, item }: ResultSlot, path: Path, storedItem: string, itemFields: string[]): void {
    const sql = `UPDATE OR REPLACE choices SET item = ?, path = ?, item_fields = ? WHERE ${SLOT_FILTER}`;
    this.db.run(sql, item, path.join("."), JSON.stringify(itemFields), workflowId, nodeId, storedItem);
  }

  /** Marks the slot's choices as stale. The warning is then reported only for `candidatesHash`. */
  markStale({ workflowId, nodeId, item }: ResultSlot, candidatesHash: string): void {
    const sql = `UPDATE choices SET stale_for_hash = ? WHERE ${SLOT_FILTER} AND stale_for_hash IS NULL`;
    this.db.run(sql, candidatesHash, workflowId, nodeId, item);
  }

  clear({ workflowId, nodeId, item }: ResultSlot): void {
    this.db.run(`DELETE FROM choices WHERE ${SLOT_FILTER}`, workflowId, nodeId, item);
  }
}
