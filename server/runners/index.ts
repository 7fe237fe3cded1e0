import type { nodeDefinitions } from "../../src/nodes";
import type { RunnerMap } from "../engine/runner";
import type { IterateNodeService } from "../iteration/chains/iterate-node-service";
import type { Workspace } from "../storage/workspace";
import { flowRunners } from "./flow";
import { generatorRunners } from "./generator";
import { inputRunners } from "./input";
import { createPageRunners } from "./page";
import { createSaveRunners } from "./save";
import { textRunners } from "./text";
import { transformRunners } from "./transform";
import { visionRunners } from "./vision";

/** The dependencies that Save and Iterate have in addition to `StepContext.tools`. */
interface RunnerOptions {
  workspace: Workspace;
  iterateService: IterateNodeService;
}

/** Returns the runner of every node type. */
export function createRunners({ workspace, iterateService }: RunnerOptions): RunnerMap<typeof nodeDefinitions> {
  return {
    ...inputRunners,
    ...textRunners,
    ...visionRunners,
    ...generatorRunners,
    ...transformRunners,
    ...createPageRunners(iterateService),
    ...flowRunners,
    ...createSaveRunners(workspace),
  };
}
