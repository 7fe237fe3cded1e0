import type { Path } from "../../../src/core/workflow/run";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";
import { itemFieldsSchema } from "./choices";
import { parsePathColumn, type ResultSlot } from "./results";

/** The content that a pin belongs to, as of the last evaluation that visited it. */
export interface PinIdentity {
  itemFields: string[];
  /** A hash of the step's inputs. */
  inputHash: string;
  /** The content ids of the items that are wired to the numbered ports of the step. */
  branchItems: string;
}

export type Pin = { [Key in keyof PinIdentity]: PinIdentity[Key] | null } & {
  item: string;
  path: Path;
  resultId: string;
  /** True if the designer made a choice after pinning. The step's next result then replaces the pinned one. */
  superseded: boolean;
};

interface PinRow {
  node_id: string;
  item: string;
  path: string;
  result_id: string;
  superseded: number;
  item_fields: string | null;
  input_hash: string | null;
  branch_items: string | null;
}

const NODE_FILTER = "workflow_id = ? AND node_id = ?";

function toPin(row: PinRow): Pin {
  return {
    item: row.item,
    path: parsePathColumn(row.path),
    resultId: row.result_id,
    superseded: row.superseded === 1,
    itemFields: parseJsonColumn(itemFieldsSchema, row.item_fields ?? "null", "pins.item_fields", row.node_id),
    inputHash: row.input_hash,
    branchItems: row.branch_items,
  };
}

function toColumns(identity: PinIdentity | undefined): (string | null)[] {
  return identity
    ? [JSON.stringify(identity.itemFields), identity.inputHash, identity.branchItems]
    : [null, null, null];
}

/** Stores the results that are reused even if their inputs change. A node is pinned if it has at least one pin. */
export class PinStore {
  constructor(private readonly db: Database) {}

  getPinnedNodeIds(workflowId: string): Set<string> {
    const rows = this.db.all<{ id: string }>(
      "SELECT DISTINCT node_id AS id FROM pins WHERE workflow_id = ?",
      workflowId,
    );
    return new Set(rows.map(({ id }) => id));
  }

  get({ workflowId, nodeId, item }: ResultSlot): Pin | undefined {
    const row = this.db.get<PinRow>(`SELECT * FROM pins WHERE ${NODE_FILTER} AND item = ?`, workflowId, nodeId, item);
    return row && toPin(row);
  }

  /** Returns the node's pins, newest first. */
  list(workflowId: string, nodeId: string): Pin[] {
    return this.db
      .all<PinRow>(`SELECT * FROM pins WHERE ${NODE_FILTER} ORDER BY rowid DESC`, workflowId, nodeId)
      .map(toPin);
  }

  set({ workflowId, nodeId, item }: ResultSlot, path: Path, resultId: string, identity?: PinIdentity): void {
    this.db.run(
      `INSERT OR REPLACE INTO pins (workflow_id, node_id, item, path, result_id, item_fields, input_hash, branch_items)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[workflowId, nodeId, item, path.join("."), resultId, ...toColumns(identity)],
    );
  }

  /** Moves the pin of `storedItem` to the given slot. */
  updateIdentity(
    { workflowId, nodeId, item }: ResultSlot,
    path: Path,
    storedItem: string,
    identity: PinIdentity,
  ): void {
    this.db.run(
      `UPDATE OR REPLACE pins SET item = ?, path = ?, item_fields = ?, input_hash = ?, branch_items = ?
       WHERE ${NODE_FILTER} AND item = ?`,
      ...[item, path.join("."), ...toColumns(identity), workflowId, nodeId, storedItem],
    );
  }

  supersedePins({ workflowId, nodeId, item }: ResultSlot): void {
    this.db.run(`UPDATE pins SET superseded = 1 WHERE ${NODE_FILTER} AND item = ?`, workflowId, nodeId, item);
  }

  clear(workflowId: string, nodeId: string): void {
    this.db.run(`DELETE FROM pins WHERE ${NODE_FILTER}`, workflowId, nodeId);
  }
}
