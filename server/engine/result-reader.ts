import {
  compareByPath,
  getStepKey,
  hasEnded,
  type NodeResults,
  type Result,
  type RunSummary,
  type Step,
  type WorkflowResults,
} from "../../src/core/workflow/run";
import type { Pagination } from "../storage/repositories/results";
import type { EvaluationJobs } from "./runs/evaluation-jobs";
import { getRunLockKey } from "./runs/run-lifecycle";
import type { EngineServices } from "./services";

/** Reads a workflow's stored runs and results, including those that its active run has not flushed yet. */
export class ResultReader {
  constructor(
    private readonly services: Pick<EngineServices, "workflows" | "jobs" | "runs" | "results" | "latestSteps" | "pins">,
    private readonly evaluations: Pick<EvaluationJobs, "findRun">,
  ) {}

  listRuns(workflowId: string, page: Pagination): RunSummary[] {
    this.#assertWorkflowExists(workflowId);
    this.evaluations.findRun(workflowId)?.log.flush();
    return this.services.runs.list(workflowId, page);
  }

  /** Returns the steps that each node displays: its latest stored steps, overlaid by those of the active run. */
  getResults(workflowId: string): WorkflowResults {
    const log = this.evaluations.findRun(workflowId)?.log;
    log?.flush();
    const pinnedNodeIds = this.services.pins.getPinnedNodeIds(workflowId);
    const stepsByNode = new Map(
      this.services.workflows.get(workflowId).nodes.map(({ id }) => [id, new Map<string, Step>()]),
    );
    const storedSteps = [...stepsByNode.keys()].flatMap((nodeId) =>
      this.services.latestSteps.listByNode(workflowId, nodeId).map(({ step }) => step),
    );
    const suspendedJob = log ? undefined : this.services.jobs.findSuspended(getRunLockKey(workflowId));
    const activeRun = suspendedJob ? this.services.runs.get(suspendedJob.id) : log?.toRun();
    const runSteps = activeRun && !activeRun.inputs ? activeRun.steps : [];
    for (const step of [...storedSteps, ...runSteps.filter(({ status }) => !hasEnded(status))]) {
      stepsByNode.get(step.nodeId)?.set(getStepKey(step), step);
    }
    const nodes = [...stepsByNode].map(([nodeId, steps]): [string, NodeResults] => [
      nodeId,
      { steps: [...steps.values()].sort(compareByPath), pinned: pinnedNodeIds.has(nodeId) },
    ]);
    const [lastRun = null] = this.services.runs.list(workflowId, { limit: 1, offset: 0 });
    const removed = this.services.results.listNodeIds(workflowId).filter((nodeId) => !stepsByNode.has(nodeId));
    return { nodes: Object.fromEntries(nodes), lastRun, removed };
  }

  listNodeHistory(workflowId: string, nodeId: string, page: Pagination): Result[] {
    this.#assertWorkflowExists(workflowId);
    return this.services.results.listHistory(workflowId, nodeId, page);
  }

  getResult(workflowId: string, nodeId: string, resultId: string): Result {
    const { item: _item, draft: _draft, ...result } = this.services.results.get(workflowId, nodeId, resultId);
    return result;
  }

  listGallery(workflowId: string, page: Pagination): Result[] {
    this.#assertWorkflowExists(workflowId);
    return this.services.results.listGallery(workflowId, page);
  }

  #assertWorkflowExists(workflowId: string): void {
    this.services.workflows.get(workflowId);
  }
}
