import { z } from "zod";
import { AppError } from "../../../src/core/errors";
import { storedWorkflowSchema } from "../../../src/core/workflow/document";
import { migrateWorkflow } from "../../../src/core/workflow/node-migrations";
import {
  candidatesSchema,
  hasEnded,
  type Run,
  type RunSummary,
  runRequestSchema,
  runSummarySchema,
  type Step,
} from "../../../src/core/workflow/run";
import { nodeRegistry } from "../../../src/nodes";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";
import type { JobRecord } from "./jobs";
import type { Pagination } from "./results";
import { storedStepSchema } from "./step-schemas";

const runChoicesSchema = z.record(z.string(), z.object({ candidates: candidatesSchema, chosen: z.int().nullable() }));
/** By step key: the answers to the Picks of a run that has `inputs`. */
export type RunChoices = z.output<typeof runChoicesSchema>;

const runCheckpointSchema = z.object({
  workflow: storedWorkflowSchema,
  request: runRequestSchema,
  choices: runChoicesSchema.optional(),
});
/** What a run that waits for a choice needs in order to resume after a restart. */
export type RunCheckpoint = z.output<typeof runCheckpointSchema>;

/** Validates the `checkpoint` of a suspended run's job, and migrates the nodes of its workflow. */
export function parseRunCheckpoint({ id, checkpoint }: JobRecord): RunCheckpoint {
  const { workflow, ...otherFields } = parseJsonColumn(
    runCheckpointSchema,
    JSON.stringify(checkpoint),
    "jobs.checkpoint",
    id,
  );
  return { workflow: migrateWorkflow(workflow, nodeRegistry), ...otherFields };
}

interface RunRow {
  id: string;
  summary: string;
}

function toRunSummary({ id, summary }: RunRow): RunSummary {
  return parseJsonColumn(runSummarySchema, summary, "runs.summary", id);
}

function cancelIfActive(step: Step): Step {
  return hasEnded(step.status) ? step : { ...step, status: "cancelled" };
}

export const ACTIVE_RUN_FILTER = "status IN ('running', 'waiting')";

/** Stores the history of runs and their steps. */
export class RunStore {
  constructor(private readonly db: Database) {}

  save(run: RunSummary): void {
    this.db.run(
      `INSERT INTO runs (id, workflow_id, status, summary) VALUES (?, ?, ?, ?) ON CONFLICT (id)
       DO UPDATE SET status = excluded.status, summary = excluded.summary`,
      run.id,
      run.workflowId,
      run.status,
      JSON.stringify(run),
    );
  }

  saveStep(runId: string, position: number, step: Step): void {
    this.db.run("INSERT OR REPLACE INTO run_steps VALUES (?, ?, ?)", runId, position, JSON.stringify(step));
  }

  get(id: string): Run {
    const row = this.db.get<RunRow>("SELECT id, summary FROM runs WHERE id = ?", id);
    if (!row) throw new AppError("not-found", `There is no run “${id}” in this workspace.`);
    const summary = toRunSummary(row);
    const steps = this.db
      .all<{ step: string }>("SELECT step FROM run_steps WHERE run_id = ? ORDER BY position", id)
      .map(({ step }) => parseJsonColumn(storedStepSchema, step, "run_steps.step", id));
    // After a crash, steps are still stored as active. If the run has ended, they are reported as cancelled.
    return { ...summary, steps: hasEnded(summary.status) ? steps.map(cancelIfActive) : steps };
  }

  /** Returns the workflow's runs, newest first. */
  list(workflowId: string, { limit, offset }: Pagination): RunSummary[] {
    return this.db
      .all<RunRow>(
        "SELECT id, summary FROM runs WHERE workflow_id = ? ORDER BY seq DESC LIMIT ? OFFSET ?",
        workflowId,
        limit,
        offset,
      )
      .map(toRunSummary);
  }

  /** Marks run `id` as interrupted, unless it has already stored its end. */
  markInterrupted(id: string): void {
    this.db.run(
      `UPDATE runs SET status = 'interrupted',
         summary = json_remove(json_set(summary, '$.status', 'interrupted'), '$.pausedAtCap')
       WHERE ${ACTIVE_RUN_FILTER} AND id = ?`,
      id,
    );
  }
}
