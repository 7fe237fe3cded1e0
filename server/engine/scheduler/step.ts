import type { ErrorInfo } from "../../../src/core/errors";
import type { ListValue, Value } from "../../../src/core/values";
import type { GraphNode } from "../../../src/core/workflow/graph-node";
import { type Candidates, getStepKey, type Step } from "../../../src/core/workflow/run";
import type { Branch, ScopeFrame } from "./scope-frame";

/** Identifies a step: one node in one scope frame. */
export interface StepLocation {
  node: GraphNode;
  frame: ScopeFrame;
  /** The fan-out branches that contain the step, outermost first. */
  branches: readonly Branch[];
}

/** The values on each wired input port, in wire order. */
export type StepInputs = Partial<Record<string, Value[]>>;

/** A step whose upstream steps have all ended. */
export interface ReadyStep extends StepLocation {
  inputs: StepInputs;
  /** Returns the value at an output that the step's wires or template variables refer to. */
  readOutput(nodeId: string, port: string): Value | undefined;
  /** Returns the candidates that the verdict on the input `port` chose among. */
  readCandidates(port: string): Candidates | undefined;
  /** The step's result if a required input is failed, skipped or pending. */
  blockedResult?: StepResult;
}

export interface StepResult
  extends Partial<Pick<Step, "outputs" | "cached" | "error" | "resultId" | "spend" | "details">> {
  /** `pending` means that this evaluation may not execute the step, or a step upstream of it. */
  status: "done" | "failed" | "skipped" | "waiting" | "pending";
  /** The cache key. It is undefined if the step ended before its parameters were resolved. */
  key?: string;
  /** Set on a pending step of an estimate if a run would retry the step's failure. */
  isRetry?: true;
}

/** The scheduler decides when a step starts, and calls this interface for everything else. */
export interface StepExecutor {
  /** The nodes that failed validation. The scheduler does not read their wires. */
  readonly invalidNodeIds: ReadonlySet<string>;
  /** Called when the step's frame is created, before its inputs are available. */
  queueStep(location: StepLocation): void;
  evaluateStep(step: ReadyStep): Promise<StepResult>;
  /** Returns the node's parameters, with template variables interpolated if they all resolve. */
  getParams(step: ReadyStep): Record<string, unknown>;
  /** Returns how many items or rounds to traverse for a scope whose opening step is pending. */
  estimateItemCount(location: StepLocation): number;
  /** For a node that closes a loop: returns the inputs of the next round, or undefined to end the loop. */
  getNextRoundInputs(step: ReadyStep, roundValues: Record<string, Value>): Record<string, Value> | undefined;
  /** For a node with a quorum: returns the list in its latest result. */
  getLastCollectedList(location: StepLocation): ListValue | undefined;
}

export const PENDING: StepResult = { status: "pending" };

export function createFailedResult(error: ErrorInfo): StepResult {
  return { status: "failed", error };
}

export function createSkippedResult(message: string): StepResult {
  return { status: "skipped", error: { code: "invalid", message } };
}

export function getLocationKey({ node, frame }: StepLocation): string {
  return getStepKey({ nodeId: node.id, path: frame.path });
}

/** Builds the `Step` that the API returns for `location`. */
export function toStep({ node, frame, branches }: StepLocation, fields: Partial<Step> & Pick<Step, "status">): Step {
  const branch = branches.at(-1);
  const branchFields = branch && { branchId: branch.id, branchIndex: branch.index, totalBranches: branch.total };
  return { nodeId: node.id, path: frame.path, cached: false, outputs: {}, ...branchFields, ...fields };
}
