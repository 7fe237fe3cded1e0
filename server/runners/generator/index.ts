import type { generatorNodes } from "../../../src/nodes/generator";
import type { RunnerMap } from "../../engine/runner";

/** Runners are imported on first use, which keeps the image libraries out of server startup. */
export const generatorRunners: RunnerMap<typeof generatorNodes> = {
  "generate-image": async (step) => {
    const { requestImage } = await import("../image-model");
    const { image, details } = await requestImage(step);
    return { outputs: { output: image }, details };
  },
  shapes: async ({ params, wiredText, occurrences, tools }) => {
    const { drawShapes } = await import("../../images/shapes/draw");
    const { storeImage } = await import("../../images/store-image");
    return { outputs: { output: await storeImage(tools.assets, drawShapes(params, wiredText, occurrences)) } };
  },
  typeset: async (step) => (await import("./typeset")).runTypeset(step),
  qr: async (step) => (await import("./qr")).runQr(step),
};
