import { z } from "zod";
import { AppError } from "../../../src/core/errors";
import { captureSchema } from "../../../src/core/iteration/capture";
import { chainFailureSchema } from "../../../src/core/iteration/chain";
import { settingsSchema } from "../../../src/core/iteration/settings";
import { NO_SPEND, spendSchema } from "../../../src/core/models";
import { type Path, pathSchema } from "../../../src/core/workflow/run";
import type { Database } from "../database";
import { createId } from "../ids";
import { parseJsonColumn } from "../json-column";

/**
 * The node and item of a chain. Inside a Fan-out, `item` is derived from content, so it is stable when `path` changes.
 */
export interface ChainSlot {
  workflowId: string;
  nodeId: string;
  item: string;
  path: Path;
  /** Set in a run that has `inputs`, whose chains take no slot on the canvas. */
  runInputs?: { affectsNode: boolean };
}

/** The `chains.state` column. Renaming a key requires a database migration. */
const chainStateSchema = z.object({
  /** The initial settings of a root card. They track the node's settings; each card stores its own copy. */
  settings: settingsSchema,
  original: z.string().nullable(),
  /** The page of `original` that the chain starts on, and that `originalCapture` shows. */
  originalPath: z.string(),
  originalCapture: captureSchema.nullable(),
  /** The page that the node last received. It becomes `original` of the new chain after "Start over". */
  latestInputPage: z.string().nullable(),
  latestInputPath: z.string(),
  /** When the node's context or wired images last changed. */
  inputsChangedAt: z.number(),
  /** The cache key of the step that the chain belongs to. Null if no run created the chain. */
  key: z.string().nullable(),
  /** Whether that step finished all of its rounds. */
  isStepComplete: z.boolean(),
  pinned: z.boolean(),
  marked: z.string().nullable(),
  /** The id of an Auto take that has not been compared with the best page yet. */
  candidateId: z.string().nullable(),
  failure: chainFailureSchema.nullable(),
  autoOutcome: z.string().nullable(),
  spend: spendSchema,
});
export type ChainState = z.output<typeof chainStateSchema>;

export interface StoredChain extends ChainSlot, ChainState {
  id: string;
  /** False if a newer chain has replaced this one for `item`. */
  current: boolean;
  /** False if `item` is no longer in the Fan-out's list. */
  hasSlot: boolean;
  revision: number;
  createdAt: number;
}

interface ChainRow {
  id: string;
  workflow_id: string;
  node_id: string;
  item: string;
  path: string;
  current: number;
  has_slot: number;
  revision: number;
  created_at: number;
  state: string;
}

const NODE_FILTER = "workflow_id = ? AND node_id = ?";
const ITEM_FILTER = `${NODE_FILTER} AND item = ?`;

function parsePath({ id, path }: Pick<ChainRow, "id" | "path">): Path {
  return parseJsonColumn(pathSchema, path, "chains.path", id);
}

export class ChainStore {
  /** State changes that could not be written, by chain id. */
  readonly #bufferedChanges = new Map<string, Partial<ChainState>>();

  constructor(private readonly db: Database) {}

  /** Creates a chain and assigns `slot` to it, replacing any chain that had the slot. */
  create(
    slot: ChainSlot,
    initialState: Pick<ChainState, "settings" | "original" | "originalPath" | "key"> & Partial<ChainState>,
  ): StoredChain {
    const id = createId();
    const state: ChainState = {
      originalCapture: null,
      latestInputPage: initialState.original,
      latestInputPath: initialState.originalPath,
      inputsChangedAt: 0,
      isStepComplete: false,
      pinned: false,
      marked: null,
      candidateId: null,
      failure: null,
      autoOutcome: null,
      spend: NO_SPEND,
      ...initialState,
    };
    return this.db.transaction(() => {
      this.db.run(
        `INSERT INTO chains (id, workflow_id, node_id, item, path, current, has_slot, created_at, state)
         VALUES (?, ?, ?, ?, ?, 0, 0, ?, ?)`,
        ...[id, slot.workflowId, slot.nodeId, slot.item, JSON.stringify(slot.path), Date.now(), JSON.stringify(state)],
      );
      return slot.runInputs ? this.get(id) : this.assignSlot(id, slot);
    });
  }

  get(id: string): StoredChain {
    return this.#toChain(this.#getRow(id));
  }

  /** Returns the workflow's chains, oldest first. */
  listByWorkflow(workflowId: string): StoredChain[] {
    return this.db
      .all<ChainRow>("SELECT * FROM chains WHERE workflow_id = ? ORDER BY rowid", workflowId)
      .map((row) => this.#toChain(row));
  }

  /** Returns the chains of `item`, newest first. */
  listByItem({ workflowId, nodeId, item }: ChainSlot): StoredChain[] {
    const sql = `SELECT * FROM chains WHERE ${ITEM_FILTER} ORDER BY rowid DESC`;
    return this.db.all<ChainRow>(sql, workflowId, nodeId, item).map((row) => this.#toChain(row));
  }

  /** Returns the chains that the canvas displays for a node. */
  listVisible({
    workflowId,
    nodeId,
  }: Pick<ChainSlot, "workflowId" | "nodeId">): Pick<StoredChain, "id" | "item" | "path">[] {
    const sql = `SELECT id, item, path FROM chains WHERE ${NODE_FILTER} AND current AND has_slot`;
    return this.db
      .all<Pick<ChainRow, "id" | "item" | "path">>(sql, workflowId, nodeId)
      .map((row) => ({ ...row, path: parsePath(row) }));
  }

  /** Returns the ids of the visible chains that have this `item` or this `path`. */
  findChainsInSlot({ workflowId, nodeId, item, path }: ChainSlot): string[] {
    const selectVisible =
      "SELECT id FROM chains WHERE workflow_id = @workflowId AND node_id = @nodeId AND current AND has_slot";
    const sql = `${selectVisible} AND item = @item UNION ${selectVisible} AND path = @path`;
    return this.db
      .all<{ id: string }>(sql, { workflowId, nodeId, item, path: JSON.stringify(path) })
      .map(({ id }) => id);
  }

  /** Makes the chain `id` the only current chain of `item`, and the only visible chain at `path`. */
  assignSlot(id: string, { workflowId, nodeId, item, path }: ChainSlot): StoredChain {
    const pathJson = JSON.stringify(path);
    this.db.transaction(() => {
      this.db.run(`UPDATE chains SET current = 0 WHERE ${ITEM_FILTER}`, workflowId, nodeId, item);
      this.db.run(`UPDATE chains SET has_slot = 0 WHERE ${NODE_FILTER} AND path = ?`, workflowId, nodeId, pathJson);
      this.db.run("UPDATE chains SET current = 1, has_slot = 1, item = ?, path = ? WHERE id = ?", item, pathJson, id);
    });
    return this.get(id);
  }

  /** Moves the chains of `previousItem` to `item`. The chains that `item` already had are no longer current. */
  renameItem({ workflowId, nodeId, item }: ChainSlot, previousItem: string): void {
    this.db.run(`UPDATE chains SET current = 0 WHERE ${ITEM_FILTER}`, workflowId, nodeId, item);
    this.db.run(`UPDATE chains SET item = ? WHERE ${ITEM_FILTER}`, item, workflowId, nodeId, previousItem);
  }

  unassignSlot(id: string): void {
    this.db.run("UPDATE chains SET has_slot = 0 WHERE id = ?", id);
  }

  update(id: string, changes: Partial<ChainState>): StoredChain {
    const state = { ...this.#getState(this.#getRow(id)), ...changes };
    this.db.run("UPDATE chains SET state = ? WHERE id = ?", JSON.stringify(state), id);
    this.#bufferedChanges.delete(id);
    return this.get(id);
  }

  /**
   * Like `update`, but never throws. If the write fails, as on a full disk, `changes` is written with the next update.
   */
  updateOrBuffer(id: string, changes: Partial<ChainState>): void {
    try {
      this.update(id, changes);
    } catch {
      this.#bufferedChanges.set(id, { ...this.#bufferedChanges.get(id), ...changes });
    }
  }

  #getRow(id: string): ChainRow {
    const row = this.db.get<ChainRow>("SELECT * FROM chains WHERE id = ?", id);
    if (!row) throw new AppError("not-found", `There is no chain “${id}” in this workspace.`);
    return row;
  }

  #getState({ id, state }: ChainRow): ChainState {
    return { ...parseJsonColumn(chainStateSchema, state, "chains.state", id), ...this.#bufferedChanges.get(id) };
  }

  #toChain(row: ChainRow): StoredChain {
    return {
      ...this.#getState(row),
      id: row.id,
      workflowId: row.workflow_id,
      nodeId: row.node_id,
      item: row.item,
      path: parsePath(row),
      current: row.current === 1,
      hasSlot: row.has_slot === 1,
      revision: row.revision,
      createdAt: row.created_at,
    };
  }
}
