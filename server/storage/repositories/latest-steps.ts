import type { Path, Step } from "../../../src/core/workflow/run";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";
import { storedStepSchema } from "./step-schemas";

export interface LatestStep {
  step: Step;
  item: string;
  /** The cache key. Undefined if the step's inputs were never resolved. */
  key?: string;
}

interface LatestStepRow {
  step: string;
  item: string;
  key: string | null;
}

const SELECT_BY_NODE = "SELECT step, item, key FROM latest_steps WHERE workflow_id = ? AND node_id = ?";

function toLatestStep({ step, item, key }: LatestStepRow, nodeId: string): LatestStep {
  return { step: parseJsonColumn(storedStepSchema, step, "latest_steps.step", nodeId), item, key: key ?? undefined };
}

/** Stores the latest step of each node at each path, which is what the canvas displays. */
export class LatestStepStore {
  constructor(private readonly db: Database) {}

  set(workflowId: string, { step, item, key }: LatestStep): void {
    this.db.run(
      "INSERT OR REPLACE INTO latest_steps VALUES (?, ?, ?, ?, ?, ?, ?)",
      workflowId,
      step.nodeId,
      step.path.join("."),
      item,
      key ?? null,
      step.resultId ?? null,
      JSON.stringify(step),
    );
  }

  getAtPath(workflowId: string, nodeId: string, path: Path): LatestStep | undefined {
    const row = this.db.get<LatestStepRow>(`${SELECT_BY_NODE} AND path = ?`, workflowId, nodeId, path.join("."));
    return row && toLatestStep(row, nodeId);
  }

  listByNode(workflowId: string, nodeId: string): LatestStep[] {
    return this.db.all<LatestStepRow>(SELECT_BY_NODE, workflowId, nodeId).map((row) => toLatestStep(row, nodeId));
  }

  /** Deletes the node's steps whose path is not in `paths`. Returns whether any row was deleted. */
  deleteOtherPaths(workflowId: string, nodeId: string, paths: Path[]): boolean {
    const deletedCount = this.db.run(
      "DELETE FROM latest_steps WHERE workflow_id = ? AND node_id = ? AND path NOT IN (SELECT value FROM json_each(?))",
      workflowId,
      nodeId,
      JSON.stringify(paths.map((path) => path.join("."))),
    );
    return deletedCount > 0;
  }
}
