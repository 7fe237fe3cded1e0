import type { flowNodes } from "../../../src/nodes/flow";
import type { RunnerMap } from "../../engine/runner";
import { runCollect, runFanout } from "./fanout";
import { runLoop, runUntil } from "./loop";
import { runPick, runRouter } from "./selection";

export const flowRunners: RunnerMap<typeof flowNodes> = {
  fanout: runFanout,
  collect: runCollect,
  router: runRouter,
  pick: runPick,
  loop: runLoop,
  until: runUntil,
};
