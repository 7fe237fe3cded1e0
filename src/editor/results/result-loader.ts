import { api } from "../../client/api";
import { type ErrorCode, toErrorInfo } from "../../core/errors";
import type { StudioEvent } from "../../core/events";
import type { Problem } from "../../core/workflow/problem";
import type { Estimate } from "../../core/workflow/run";
import { showErrorToast } from "../../ui/toast";
import type { Autosave } from "../autosave/autosave";
import type { DocumentStore } from "../document/store";
import { shareStructure } from "../document/structural-sharing";
import { coalesceCalls, LiveQuery } from "../queries/live-query";
import type { TrashStatus } from "../session/trash-status";
import { applyEvents, type ResultsState, removeEvaluatedNodes, retainPreviousOutputs } from "./result-events";
import { getNodeResults } from "./result-store";

export interface EstimateState {
  estimate: Estimate | null;
  /** The ids in `estimate.outOfDate`, without the nodes that have had a step event since. */
  outOfDateIds: ReadonlySet<string>;
  /** The problems that only the server can detect, such as a model without an API key. */
  serverProblems: Problem[];
}

/** After this time, a pending preview no longer delays the estimate or the next preview, which replaces it. */
const PREVIEW_TIMEOUT_MS = 400;
/** An estimate visits every node. On a large workflow, an early one would mostly delay the preview. */
const PREVIEW_TIMEOUT_MS_PER_NODE = 0.5;

/** The top bar reports these errors, and the queries are refetched once the cause is resolved. */
const TOP_BAR_ERROR_CODES: ErrorCode[] = ["unreachable", "trashed"];

function reportError(error: unknown): void {
  if (!TOP_BAR_ERROR_CODES.includes(toErrorInfo(error).code)) showErrorToast(error);
}

/** Keeps the results and the cost estimate of the open workflow current. */
export class ResultLoader {
  readonly resultsQuery: LiveQuery<ResultsState>;
  readonly estimateQuery: LiveQuery<EstimateState>;
  /** Saves the document, has the server evaluate its free steps, and then refetches the estimate. */
  readonly requestPreview: () => Promise<void>;
  readonly #workflowId: string;
  readonly #document: DocumentStore;
  readonly #autosave: Autosave;
  readonly #trashStatus: TrashStatus;
  /** The events that arrived during the pending results request. Its response may not include them. */
  #eventsDuringFetch: StudioEvent[] | undefined;
  /** The nodes whose results the last response omitted, because they were not in the document. */
  #removedNodeIds: string[] = [];

  constructor(document: DocumentStore, autosave: Autosave, trashStatus: TrashStatus, signal: AbortSignal) {
    this.#workflowId = document.getState().id;
    this.#document = document;
    this.#autosave = autosave;
    this.#trashStatus = trashStatus;
    this.resultsQuery = new LiveQuery<ResultsState>({
      queryKey: ["results", this.#workflowId],
      initialData: { nodes: {}, progress: {}, run: null },
      fetchData: () => this.#fetchResults(),
      onError: reportError,
      signal,
    });
    this.estimateQuery = new LiveQuery<EstimateState>({
      queryKey: ["estimate", this.#workflowId],
      initialData: { estimate: null, outOfDateIds: new Set(), serverProblems: [] },
      fetchData: () => this.#fetchEstimate(),
      onError: reportError,
      signal,
    });
    this.requestPreview = coalesceCalls(() => this.#runPreview(), reportError, signal);
  }

  /** Writes the events of one animation frame to the cache, with at most one update per query. */
  applyEvents(events: StudioEvent[]): void {
    for (const event of events) this.#eventsDuringFetch?.push(event);
    this.resultsQuery.setData(applyEvents(this.resultsQuery.getState(), events));
    const estimateState = this.estimateQuery.getState();
    const outOfDateIds = removeEvaluatedNodes(estimateState.outOfDateIds, events);
    if (outOfDateIds !== estimateState.outOfDateIds) this.estimateQuery.setData({ ...estimateState, outOfDateIds });
  }

  /** Requests a preview after each edit that can change a result, until the returned function is called. */
  previewOnEdit(): () => void {
    return this.#document.subscribe(({ graph, workflow }, previous) => {
      // Positions, notes and groups do not change `graph`.
      if (graph !== previous.graph || workflow.fonts !== previous.workflow.fonts) void this.requestPreview();
    });
  }

  async #fetchResults(): Promise<ResultsState> {
    const events: StudioEvent[] = [];
    this.#eventsDuringFetch = events;
    const { nodes, lastRun, removed } = await api.getResults({ workflowId: this.#workflowId }).finally(() => {
      this.#eventsDuringFetch = undefined;
    });
    const previous = this.resultsQuery.getState();
    for (const [nodeId, node] of Object.entries(nodes)) {
      node.steps = retainPreviousOutputs(node.steps, getNodeResults(previous, nodeId).steps);
    }
    this.#document.reserveNodeIds(removed);
    this.#removedNodeIds = removed;
    const latest = applyEvents({ nodes, progress: {}, run: lastRun }, events);
    return {
      nodes: shareStructure(previous.nodes, latest.nodes),
      progress: previous.progress,
      run: shareStructure(previous.run, latest.run),
    };
  }

  async #fetchEstimate(): Promise<EstimateState> {
    if (this.#trashStatus.isTrashed) return this.estimateQuery.getState();
    await this.#autosave.flush();
    const getProblemKey = ({ nodeId, message }: Problem): string => `${nodeId} ${message}`;
    const localProblemKeys = new Set(this.#document.getState().graph.problems.map(getProblemKey));
    const estimate = await api.estimateRun({ workflowId: this.#workflowId });
    const serverProblems = estimate.problems.filter((problem) => !localProblemKeys.has(getProblemKey(problem)));
    return {
      estimate,
      outOfDateIds: new Set(estimate.outOfDate),
      serverProblems: shareStructure(this.estimateQuery.getState().serverProblems, serverProblems),
    };
  }

  async #runPreview(): Promise<void> {
    if (this.#trashStatus.isTrashed) return;
    await this.#autosave.flush();
    const { graph } = this.#document.getState();
    if (this.#removedNodeIds.some((nodeId) => graph.nodes.has(nodeId))) void this.resultsQuery.refetch();
    const preview = api
      .startRun({ workflowId: this.#workflowId, body: { preview: true }, wait: true })
      .finally(this.estimateQuery.refetch);
    const timeoutMs = PREVIEW_TIMEOUT_MS + graph.nodes.size * PREVIEW_TIMEOUT_MS_PER_NODE;
    const timeout = new Promise((resolve) => setTimeout(resolve, timeoutMs, "timeout"));
    if ((await Promise.race([preview, timeout])) === "timeout") void this.estimateQuery.refetch();
  }
}
