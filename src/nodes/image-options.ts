import { parseSlug } from "../core/models";
import { createChoiceField, createModelField, createToggleField } from "../core/workflow/fields";

const ASPECT_RATIOS = {
  auto: "Automatic",
  "1:1": "1:1",
  "3:2": "3:2",
  "2:3": "2:3",
  "4:3": "4:3",
  "3:4": "3:4",
  "4:5": "4:5",
  "16:9": "16:9",
  "9:16": "9:16",
  "21:9": "21:9",
};
export type Aspect = keyof typeof ASPECT_RATIOS;

const QUALITIES = { auto: "Automatic", low: "Low", medium: "Medium", high: "High" };
export type Quality = keyof typeof QUALITIES;

/** The image model parameters that Generate image and Edit image share. */
export const imageOptions = {
  model: createModelField("image"),
  aspect: createChoiceField("Shape", ASPECT_RATIOS, "auto"),
  quality: createChoiceField("Quality", QUALITIES, "auto"),
  transparent: createToggleField("Transparent background", false),
};

export const NO_TRANSPARENCY_MESSAGE =
  "Gemini cannot be relied on for a transparent background. Choose an OpenAI image model, or turn " +
  "“Transparent background” off, ask for a plain white one and follow this node with “Colour to transparent”.";

export function checkImageOptions({ model, transparent }: { model: string; transparent: boolean }): string | undefined {
  return transparent && parseSlug(model).provider === "gemini" ? NO_TRANSPARENCY_MESSAGE : undefined;
}
