import type { visionNodes } from "../../../src/nodes/vision";
import type { RunnerMap } from "../../engine/runner";
import { concatenateLists } from "./candidates";

/** The dynamic imports keep these runners and their libraries out of the server's startup. */
export const visionRunners: RunnerMap<typeof visionNodes> = {
  judge: async (step) => (await import("./judge")).runJudge(step),
  vision: async (step) => (await import("./vision")).runVision(step),
};

visionRunners.vision.verdict = { getCandidates: ({ images }) => concatenateLists(images) };
visionRunners.judge.verdict = {
  ...visionRunners.vision.verdict,
  usage: {
    pickField: "winner",
    winnerCount: 1,
    indexFields: ["winner", "ranking"],
    columnFields: ["scores", "reasons", "refinements"],
  },
};
