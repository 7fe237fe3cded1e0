import { z } from "zod";
import { createChoiceField, createToggleField } from "../../core/workflow/fields";
import { createColorField, createColorListField } from "../color-fields";
import { createSliderField } from "../image-fields";
import { defineTransform } from "./define-transform";

export const vectorize = defineTransform({
  type: "vectorize",
  label: "Vectorize",
  summary: "Traces flat artwork into an SVG with a shape for each colour, optionally in exact colours that you choose.",
  icon: "vector",
  params: z.object({
    colours: createColorListField("Exact colours", {
      placeholder: "The image's own",
      help: "Every part takes the nearest of these. Include the background's, unless it is transparent.",
    }),
    count: createSliderField("Colours", 8, {
      min: 1,
      max: 32,
      help: "At most.",
      isVisible: ({ colours }) => !(colours as string[] | undefined)?.length,
    }),
    detail: createChoiceField("Detail", { smooth: "Smooth", balanced: "Balanced", fine: "Fine" }, "balanced"),
    flatOnly: createToggleField("Only flat artwork", false, {
      help: "Leaves an image as it is if tracing would lose its gradients or fine detail.",
      isVisible: ({ colours }) => !(colours as string[] | undefined)?.length,
    }),
  }),
});

const FORMATS = { png: "PNG", jpeg: "JPEG", webp: "WebP", avif: "AVIF", svg: "SVG", ico: "ICO (16 to 256 px)" };

export const convert = defineTransform({
  type: "convert",
  label: "Convert",
  summary: "Makes a PNG, JPEG, WebP, AVIF, SVG or multi-size ICO file. Put it last, just before Save.",
  icon: "convert",
  params: z.object({
    format: createChoiceField("Format", FORMATS, "png"),
    quality: createSliderField("Quality", 90, {
      min: 1,
      max: 100,
      help: "At 100, WebP and AVIF are lossless.",
      isVisible: ({ format }) => format === "jpeg" || format === "webp" || format === "avif",
    }),
    background: createColorField("Background", "#ffffff", {
      help: "JPEG has no transparency, so the image is laid on this colour.",
      isVisible: ({ format }) => format === "jpeg",
    }),
  }),
});
