import type { pageNodes } from "../../../src/nodes/page";
import type { RunnerMap } from "../../engine/runner";
import type { IterateNodeService } from "../../iteration/chains/iterate-node-service";
import { runFill } from "./fill";
import { createIterateRunner } from "./iterate";
import { runRender } from "./render";

export function createPageRunners(iterateService: IterateNodeService): RunnerMap<typeof pageNodes> {
  return {
    iterate: createIterateRunner(iterateService),
    render: runRender,
    fill: runFill,
    mockup: async (step) => (await import("./mockup")).runMockup(step),
    "before-after": async (step) => (await import("./before-after")).runBeforeAfter(step),
    animate: async (step) => (await import("./animate")).runAnimate(step),
  };
}
