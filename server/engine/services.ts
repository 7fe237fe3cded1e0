import type { NodeRegistry } from "../../src/core/workflow/node-definition";
import type { JobManager } from "../jobs/job-manager";
import type { Models } from "../models/types";
import type { Database } from "../storage/database";
import type { EventLog } from "../storage/events";
import { ChoiceStore } from "../storage/repositories/choices";
import { LatestStepStore } from "../storage/repositories/latest-steps";
import { PinStore } from "../storage/repositories/pins";
import { ResultStore } from "../storage/repositories/results";
import { RunStore } from "../storage/repositories/runs";
import type { WorkflowStore } from "../storage/repositories/workflows";
import type { RunnerServices, RunnersByType } from "./runner";
import { WorkflowLoader } from "./workflow-loader";

export interface EngineOptions {
  db: Database;
  events: EventLog;
  workflows: WorkflowStore;
  jobs: JobManager;
  /** The engine resolves and prices models. It calls them only through the client of a run's job. */
  models: Pick<Models, "resolveModel" | "estimateCost">;
  nodeRegistry: NodeRegistry;
  runners: Record<string, unknown>;
  tools: RunnerServices;
}

export interface EngineServices extends Omit<EngineOptions, "nodeRegistry" | "runners"> {
  runs: RunStore;
  results: ResultStore;
  latestSteps: LatestStepStore;
  pins: PinStore;
  choices: ChoiceStore;
  loader: WorkflowLoader;
}

/** Adds the repositories and the loader that the engine's parts share. */
export function createEngineServices({ nodeRegistry, runners, ...options }: EngineOptions): EngineServices {
  const { db, workflows, models, tools } = options;
  const pins = new PinStore(db);
  return {
    ...options,
    runs: new RunStore(db),
    results: new ResultStore(db),
    latestSteps: new LatestStepStore(db),
    pins,
    choices: new ChoiceStore(db),
    // `RunnerMap` has already checked each runner against the parameters of its node definition.
    loader: new WorkflowLoader(workflows, pins, nodeRegistry, runners as RunnersByType, models, tools.assets),
  };
}
