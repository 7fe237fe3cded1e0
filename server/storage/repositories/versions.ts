import { AppError } from "../../../src/core/errors";
import type { Workflow } from "../../../src/core/workflow/document";
import type { VersionReason, WorkflowVersion } from "../../../src/core/workflow/versions";
import type { Database } from "../database";
import { parseDocument } from "./documents";

/** The minimum time between periodic versions. Autosave writes much more often. */
const VERSION_INTERVAL_MS = 5 * 60_000;

export class VersionStore {
  constructor(private readonly db: Database) {}

  /** Whether the document last saved at `savedAt` should be stored as a version before it is replaced. */
  isDue(workflowId: string, savedAt: number): boolean {
    const lastVersion = this.db.get<{ savedAt: number | null }>(
      "SELECT max(saved_at) AS savedAt FROM workflow_versions WHERE workflow_id = ? AND reason = 'earlier'",
      workflowId,
    );
    return Date.now() - savedAt > VERSION_INTERVAL_MS || savedAt - (lastVersion?.savedAt ?? 0) > VERSION_INTERVAL_MS;
  }

  save(workflowId: string, document: string, reason: VersionReason, savedAt: number): void {
    const lastVersion = this.db.get<{ document: string }>(
      "SELECT document FROM workflow_versions WHERE workflow_id = ? ORDER BY id DESC LIMIT 1",
      workflowId,
    );
    if (lastVersion?.document === document) return;
    this.db.run(
      "INSERT INTO workflow_versions (workflow_id, reason, saved_at, document) VALUES (?, ?, ?, ?)",
      workflowId,
      reason,
      savedAt,
      document,
    );
  }

  list(workflowId: string): WorkflowVersion[] {
    return this.db.all<WorkflowVersion>(
      `SELECT id, reason, saved_at AS savedAt, json_array_length(document, '$.nodes') AS nodes
       FROM workflow_versions WHERE workflow_id = ? ORDER BY id DESC`,
      workflowId,
    );
  }

  get(workflowId: string, id: number): Workflow {
    const row = this.db.get<{ document: string }>(
      "SELECT document FROM workflow_versions WHERE workflow_id = ? AND id = ?",
      workflowId,
      id,
    );
    if (!row) throw new AppError("not-found", `Workflow "${workflowId}" has no version ${id}.`);
    return parseDocument(row.document, "workflow_versions", id);
  }
}
