import { getBrandBlocks } from "../../../src/core/brand/context-block";
import { AppError } from "../../../src/core/errors";
import {
  type Blocks,
  type StoredWorkflow,
  toStandaloneWorkflow,
  type Workflow,
} from "../../../src/core/workflow/document";
import type { WorkflowSummary } from "../../../src/core/workflow/library";
import type { VersionReason } from "../../../src/core/workflow/versions";
import { retainDocumentAssets } from "../assets/references";
import type { Database } from "../database";
import type { EventLog } from "../events";
import { createId } from "../ids";
import { BrandKitStore } from "./brand-kits";
import { parseDocument, serializeDocument } from "./documents";
import { RemovedNodeStore } from "./removed-nodes";
import { VersionStore } from "./versions";

interface WorkflowRow {
  revision: number;
  document: string;
  updated_at: number;
}

/** For each API collection, a query that selects the workflow id of one of its resources. */
const OWNER_QUERIES = new Map([
  ["workflows", "SELECT ?"],
  ["runs", "SELECT workflow_id FROM runs WHERE id = ?"],
  ["chains", "SELECT workflow_id FROM chains WHERE id = ?"],
  ["iterations", "SELECT workflow_id FROM iterations JOIN chains ON chains.id = chain_id WHERE iterations.id = ?"],
]);

export class WorkflowStore {
  readonly versions: VersionStore;
  readonly removedNodes: RemovedNodeStore;
  readonly brandKits: BrandKitStore;

  constructor(
    private readonly db: Database,
    private readonly events: EventLog,
  ) {
    this.versions = new VersionStore(db);
    this.removedNodes = new RemovedNodeStore(db);
    this.brandKits = new BrandKitStore(db, events);
  }

  /**
   * `origin` identifies the source file. If a workflow has that `origin` already, it is updated and keeps its results.
   */
  create({ brandKit, ...workflow }: Workflow, origin?: string): StoredWorkflow {
    if (brandKit)
      workflow.context = { ...workflow.context, brand: this.brandKits.importKit(brandKit, workflow.context.brand) };
    const existingRow = this.db.get<WorkflowRow & { id: string }>(
      "SELECT id, revision, document FROM workflows WHERE origin = ?",
      origin ?? null,
    );
    if (existingRow) {
      const { id, revision, document } = existingRow;
      this.setTrashed(id, false);
      if (serializeDocument(workflow) === JSON.stringify(parseDocument(document, "workflows", id))) return this.get(id);
      this.saveVersion(id);
      return this.update(id, revision, workflow);
    }
    const id = createId();
    const document = serializeDocument(workflow);
    this.db.transaction(() => {
      this.db.run(
        "INSERT INTO workflows (id, revision, name, origin, updated_at, document) VALUES (?, 1, ?, ?, ?, ?)",
        ...[id, workflow.name, origin ?? null, Date.now(), document],
      );
      retainDocumentAssets(this.db, id, document);
    });
    return this.#emitChange(id);
  }

  get(id: string): StoredWorkflow {
    const { revision, document } = this.#getRow(id);
    const workflow = parseDocument(document, "workflows", id);
    const brandKit = this.brandKits.findKit(workflow.context.brand);
    const inherited = { ...getBrandBlocks(brandKit), ...this.#getInheritedBlocks(workflow, new Set([id])) };
    return { ...workflow, ...(brandKit && { brandKit }), id, revision, inherited };
  }

  /** If `revision` is stale, stores `workflow` as a version, so that neither edit is lost, and throws a conflict. */
  update(id: string, revision: number, workflow: Workflow): StoredWorkflow {
    const row = this.#getRow(id);
    const savedWorkflow = parseDocument(row.document, "workflows", id);
    const document = serializeDocument(workflow);
    // `row.document` may predate a node migration, so it is compared in its migrated form.
    const isChanged = document !== JSON.stringify(savedWorkflow);
    if (revision !== row.revision) {
      if (isChanged) this.versions.save(id, document, "conflict", Date.now());
      const message = `This workflow was changed elsewhere: its revision is ${row.revision}, not ${revision}. Your copy was saved as a version. Fetch the current workflow and save again.`;
      throw new AppError("conflict", message, { current: this.get(id) });
    }
    this.db.transaction(() => {
      this.removedNodes.recordSave(id, savedWorkflow, workflow);
      if (isChanged && this.versions.isDue(id, row.updated_at)) this.saveVersion(id);
      this.db.run(
        "UPDATE workflows SET revision = revision + 1, name = ?, updated_at = ?, document = ? WHERE id = ?",
        ...[workflow.name, Date.now(), document, id],
      );
      retainDocumentAssets(this.db, id, document);
    });
    if (workflow.context.brand !== savedWorkflow.context.brand) this.events.emit({ type: "brand-kits" });
    return this.#emitChange(id);
  }

  /** Stores `workflow` as a version, or the saved document if `workflow` is omitted. */
  saveVersion(id: string, reason: VersionReason = "earlier", workflow?: Workflow): void {
    const { document, updated_at } = this.#getRow(id);
    if (workflow) this.versions.save(id, serializeDocument(workflow), reason, Date.now());
    else this.versions.save(id, document, reason, updated_at);
  }

  list(): WorkflowSummary[] {
    return this.#selectSummaries("ORDER BY updated_at DESC");
  }

  getSummary(id: string): WorkflowSummary {
    return this.findOwner("workflows", id) ?? throwNotFound(id);
  }

  /** Returns the workflow that owns the resource `id` of an API collection, such as "chains". */
  findOwner(collection: string, id: string): WorkflowSummary | undefined {
    const query = OWNER_QUERIES.get(collection);
    return query ? this.#selectSummaries(`WHERE id = (${query})`, id)[0] : undefined;
  }

  /** Sets `asset` as the workflow's thumbnail on the home screen. */
  setCover(id: string, asset: string): void {
    this.db.run("UPDATE workflows SET cover = ?, updated_at = ? WHERE id = ?", asset, Date.now(), id);
  }

  setTrashed(id: string, isTrashed: boolean): void {
    this.db.run("UPDATE workflows SET trashed_at = ? WHERE id = ?", isTrashed ? Date.now() : null, id);
    this.#emitChange(id);
  }

  /** Deletes the trashed workflows and returns their count. A workflow that extends one gets a copy of its blocks. */
  emptyTrash(): number {
    const childRows = this.db.all<{ id: string }>(
      `SELECT id FROM workflows WHERE trashed_at IS NULL
       AND document ->> '$.context.extends' IN (SELECT id FROM workflows WHERE trashed_at IS NOT NULL)`,
    );
    const trashedWorkflows = this.list().filter((workflow) => workflow.trashed);
    this.db.transaction(() => {
      for (const child of childRows.map(({ id }) => this.get(id)))
        this.update(child.id, child.revision, toStandaloneWorkflow(child));
      this.db.run("DELETE FROM workflows WHERE trashed_at IS NOT NULL");
      this.brandKits.emptyTrash();
    });
    for (const { id } of trashedWorkflows)
      this.events.emit({ type: "workflow", workflowId: id, revision: 0, trashed: true });
    return trashedWorkflows.length;
  }

  #selectSummaries(clause: string, ...values: unknown[]): WorkflowSummary[] {
    return this.db
      .all<Omit<WorkflowSummary, "trashed"> & { trashed: number }>(
        `SELECT id, name, cover, updated_at AS updatedAt, trashed_at IS NOT NULL AS trashed FROM workflows ${clause}`,
        ...values,
      )
      .map((row) => ({ ...row, trashed: row.trashed === 1 }));
  }

  #findRow(id: string): WorkflowRow | undefined {
    return this.db.get<WorkflowRow>("SELECT revision, updated_at, document FROM workflows WHERE id = ?", id);
  }

  #getRow(id: string): WorkflowRow {
    return this.#findRow(id) ?? throwNotFound(id);
  }

  #getInheritedBlocks({ context: { extends: parentId } }: Workflow, visitedIds: Set<string>): Blocks {
    if (!parentId || visitedIds.has(parentId)) return {};
    const row = this.#findRow(parentId);
    if (!row) return {};
    const parent = parseDocument(row.document, "workflows", parentId);
    return { ...this.#getInheritedBlocks(parent, visitedIds.add(parentId)), ...parent.context.blocks };
  }

  /** Emits a `workflow` event and returns the current workflow. */
  #emitChange(id: string): StoredWorkflow {
    const workflow = this.get(id);
    const { trashed } = this.getSummary(id);
    this.events.emit({ type: "workflow", workflowId: id, revision: workflow.revision, trashed });
    return workflow;
  }
}

function throwNotFound(id: string): never {
  throw new AppError("not-found", `There is no workflow “${id}” in this workspace.`);
}
