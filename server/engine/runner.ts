import type { Audit } from "../../src/core/audit";
import type { Font, ListValue, Value } from "../../src/core/values";
import type { ContextSection } from "../../src/core/workflow/context";
import type { NodeDefinition, NodeParams } from "../../src/core/workflow/node-definition";
import type { Path, RunRequest, StepDetails } from "../../src/core/workflow/run";
import type { ImageService } from "../images/images";
import type { JobContext } from "../jobs/types";
import type { Renderer } from "../render/types";
import type { SitePage } from "../sites/site";
import type { AssetStore } from "../storage/assets/asset-store";
import type { CacheAddress } from "../storage/repositories/results";
import type { StepInputs } from "./scheduler/step";

/** The services of every runner. A runner that needs another receives it from `createRunners`. */
export interface RunnerServices {
  assets: AssetStore;
  images: ImageService;
  renderer: Renderer;
  audits: { getAudit(page: SitePage, signal: AbortSignal): Promise<Audit> };
}

export interface StepIdentity {
  workflowId: string;
  workflowName: string;
  runId: string;
  runStartedAt: number;
  nodeId: string;
  path: Path;
  /** For each level of `path`: the scope's item count, or its maximum number of rounds. */
  totals: number[];
  /** The item key, which is derived from content and so survives a reorder. It is empty outside any scope. */
  item: string;
  /** Set in a run that has `inputs`. `affectsNode` is true at or downstream of a field that they change. */
  runInputs?: { affectsNode: boolean };
}

/** `client` is a runner's only access to models. Its calls are journaled, priced and limited by the run's cap. */
export interface StepContext<Params> extends JobContext {
  /** Variables are interpolated, a prompt includes its wired text and context, and a model is a full slug. */
  params: Params;
  /**
   * A port that absorbs failures has one list, with one entry for each branch or round. Numbered ports that absorb
   * failures share that list, under the port id without its index.
   */
  inputs: StepInputs;
  /** The ids of the numbered outputs that have a wire. */
  wiredOutputs: string[];
  /** For a definition with `choice`: the index of the candidate that the designer chose. */
  choice?: number;
  /** The context blocks that apply, for a runner that builds its own prompts. */
  context: ContextSection[];
  /** The text on the `input` port that no template variable refers to. */
  wiredText: string;
  /** The fonts that were added to the workflow. */
  fonts: Font[];
  /** The parameters that contain template variables, before interpolation. */
  templates: Record<string, string>;
  identity: StepIdentity;
  /** For each scope level: the number of equal items before this one, or the round's index. */
  occurrences: number[];
  /** The cache key. Two steps with equal keys can use the same result. */
  key: string;
  /** Whether the runner must produce a new result, and not return one that it has stored. */
  bypassesCache: boolean;
  /** The `review` field of the run's request. It is undefined in a preview or an estimate. */
  review?: RunRequest["review"];
  tools: RunnerServices;
}

export interface RunnerOutput {
  /** The value of a port that opens a scope is the list of items, or the input of the first round. */
  outputs: Record<string, Value>;
  details?: StepDetails;
}

export interface CompletedStep<Params> {
  step: StepContext<Params>;
  details: StepDetails;
  /** False if another step of the same node failed or did not run. */
  isNodeComplete: boolean;
}

/** The fields of a verdict that depend on the order of its candidates. A field may be a dot-separated path. */
export interface VerdictFields {
  /** Fields whose value is a candidate's index, or a list of indexes. */
  indexFields: string[];
  /** Fields whose value is a list with one entry for each candidate. */
  columnFields: string[];
}

export interface VerdictUsage extends VerdictFields {
  /** The field with the pick or the ranking: as indexes if it is in `indexFields`, and otherwise as candidate texts. */
  pickField: string;
  winnerCount: number;
}

type StepAddress = Pick<StepContext<unknown>, "identity" | "key">;

export interface Runner<Definition extends NodeDefinition> {
  /** Executes one step. It reports a failure by throwing an `AppError`. */
  (step: StepContext<NodeParams<Definition>>): RunnerOutput | Promise<RunnerOutput>;
  /** For a runner that stores its own results: returns the stored output for `step.key`, without side effects. */
  peekOutput?(step: StepAddress): RunnerOutput | undefined;
  /** For a runner that stores its own results: moves those at `source` to `step`, which has the same request key. */
  adoptResults?(step: StepAddress, source: CacheAddress): void;
  /** For a runner with `peekOutput`: a preview calls this in place of the runner. It must not call a model. */
  preparePreview?(step: StepContext<NodeParams<Definition>>): Promise<void>;
  /** Called once after a run with all of this runner's completed steps. Returns new details for those that change. */
  finalizeSteps?(steps: CompletedStep<NodeParams<Definition>>[]): (StepDetails | undefined)[];
  /** For a node type whose data may refer to its inputs by index. Without `usage`, its readers supply the usage. */
  verdict?: { getCandidates(inputs: StepInputs): ListValue | undefined; usage?: VerdictUsage };
  /** For a node type that reads a verdict on `port`. */
  selection?: { port: string; getUsage(params: NodeParams<Definition>): VerdictUsage };
  /** Whether the runner is fast and has no side effects, so that an estimate executes it too. */
  isInstant?: boolean;
  /** For a node type that closes a loop: returns the inputs of the next round, or undefined to end the loop. */
  getNextRoundInputs?(
    params: NodeParams<Definition>,
    roundValues: Record<string, Value>,
  ): Record<string, Value> | undefined;
}

/** Sets `runner.isInstant`. */
export function markInstant<Definition extends NodeDefinition>(runner: Runner<Definition>): Runner<Definition> {
  return Object.assign(runner, { isInstant: true });
}

/** Requires one runner for each of `Definitions`, so that a missing runner is a compile error. */
export type RunnerMap<Definitions extends readonly NodeDefinition[]> = {
  [Definition in Definitions[number] as Definition["type"]]: Runner<Definition>;
};

/** A `RunnerMap` as the engine reads it, without the parameter type of each runner. */
export type RunnersByType = Record<string, Runner<NodeDefinition>>;
