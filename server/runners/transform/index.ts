import type { transformNodes } from "../../../src/nodes/transform";
import type { RunnerMap } from "../../engine/runner";

/** Runners are imported on first use, which keeps the image libraries out of server startup. */
export const transformRunners: RunnerMap<typeof transformNodes> = {
  "edit-image": async (step) => (await import("./edit-image")).runEditImage(step),
  "remove-background": async (step) => (await import("./fal-tools")).runRemoveBackground(step),
  upscale: async (step) => (await import("./fal-tools")).runUpscale(step),
  resize: async (step) => (await import("./geometry")).runResize(step),
  crop: async (step) => (await import("./geometry")).runCrop(step),
  trim: async (step) => (await import("./geometry")).runTrim(step),
  pad: async (step) => (await import("./geometry")).runPad(step),
  rotate: async (step) => (await import("./geometry")).runRotate(step),
  "round-corners": async (step) => (await import("./geometry")).runRoundCorners(step),
  shadow: async (step) => (await import("./shadow")).runShadow(step),
  composite: async (step) => (await import("./composite")).runComposite(step),
  caption: async (step) => (await import("./caption")).runCaption(step),
  "contact-sheet": async (step) => (await import("./contact-sheet")).runContactSheet(step),
  adjust: async (step) => (await import("./filters")).runAdjust(step),
  blur: async (step) => (await import("./filters")).runBlur(step),
  sharpen: async (step) => (await import("./filters")).runSharpen(step),
  greyscale: async (step) => (await import("./filters")).runGrayscale(step),
  invert: async (step) => (await import("./filters")).runInvert(step),
  recolour: async (step) => (await import("./recolor")).runRecolor(step),
  "colour-to-transparent": async (step) => (await import("./filters")).runColorToTransparent(step),
  palette: async (step) => (await import("./palette")).runPalette(step),
  vectorize: async (step) => (await import("./vectorize")).runVectorize(step),
  convert: async (step) => (await import("./convert")).runConvert(step),
};
