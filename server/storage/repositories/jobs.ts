import { z } from "zod";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";

/** Each job type validates its own checkpoint. */
const checkpointSchema = z.unknown();

export interface JobRecord {
  id: string;
  workflowId: string;
  type: string;
  lockKey: string;
  /** A `suspended` job can continue after a restart. A `running` job that no process executes was interrupted. */
  status: "running" | "suspended";
  /** The JSON value that the job's owner needs to resume the job or to report its interruption. */
  checkpoint: unknown;
}

/** The jobs that have not ended. A row is deleted when its job ends, so the table stays small. */
export class JobStore {
  constructor(private readonly db: Database) {}

  insert({ id, workflowId, type, lockKey, status, checkpoint }: JobRecord): void {
    const values = [id, workflowId, type, lockKey, status, JSON.stringify(checkpoint)];
    this.db.run("INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?)", ...values);
  }

  update(id: string, { status, checkpoint }: Pick<JobRecord, "status" | "checkpoint">): void {
    this.db.run("UPDATE jobs SET status = ?, checkpoint = ? WHERE id = ?", status, JSON.stringify(checkpoint), id);
  }

  delete(id: string): void {
    this.db.run("DELETE FROM jobs WHERE id = ?", id);
  }

  /** Returns the jobs with `status`, oldest first. With `lockKey`, returns only those that hold that lock. */
  list(status: JobRecord["status"], lockKey?: string): JobRecord[] {
    const sql = `SELECT id, workflow_id AS workflowId, type, lock_key AS lockKey, status, checkpoint
      FROM jobs WHERE status = ? AND lock_key = coalesce(?, lock_key) ORDER BY rowid`;
    return this.db.all<JobRecord & { checkpoint: string }>(sql, status, lockKey ?? null).map((row) => ({
      ...row,
      checkpoint: parseJsonColumn(checkpointSchema, row.checkpoint, "jobs.checkpoint", row.id),
    }));
  }
}
