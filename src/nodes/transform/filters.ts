import { z } from "zod";
import { createChoiceField, createToggleField } from "../../core/workflow/fields";
import { createSingleShape } from "../../core/workflow/ports";
import { createColorField, createOptionalColorField } from "../color-fields";
import { createPercentField, createSliderField } from "../image-fields";
import { createOutputPort } from "../ports";
import { defineTransform } from "./define-transform";

const FACTOR_RANGE = { min: 0, max: 3, step: 0.01, unit: "×" };

export const adjust = defineTransform({
  type: "adjust",
  label: "Adjust",
  summary: "Changes brightness, contrast, saturation and hue. A factor of 1 changes nothing.",
  icon: "adjust",
  params: z.object({
    brightness: createSliderField("Brightness", 1, FACTOR_RANGE),
    contrast: createSliderField("Contrast", 1, FACTOR_RANGE),
    saturation: createSliderField("Saturation", 1, FACTOR_RANGE),
    hue: createSliderField("Hue", 0, { min: -360, max: 360, unit: "°" }),
  }),
});

export const blur = defineTransform({
  type: "blur",
  label: "Blur",
  summary: "Softens an image with a Gaussian blur.",
  icon: "blur",
  params: z.object({ sigma: createSliderField("Radius", 8, { min: 0, max: 200, step: 0.1, unit: "px" }) }),
});

export const sharpen = defineTransform({
  type: "sharpen",
  label: "Sharpen",
  summary: "Brings out edges and fine detail. Use it after Resize.",
  icon: "sharpen",
  params: z.object({
    amount: createSliderField("Amount", 1, { min: 0, max: 5, step: 0.1, unit: "×" }),
    sigma: createSliderField("Radius", 1, { min: 0.3, max: 10, step: 0.1, unit: "px" }),
  }),
});

export const grayscale = defineTransform({
  type: "greyscale",
  label: "Greyscale",
  summary: "Converts an image to shades of grey.",
  icon: "greyscale",
  params: z.object({}),
});

export const invert = defineTransform({
  type: "invert",
  label: "Invert",
  summary: "Inverts the colours of an image. Transparency is unchanged.",
  icon: "invert",
  params: z.object({}),
});

const MODES = { mono: "One-colour logo", solid: "Silhouette", replace: "Replace a colour", duotone: "Duotone" };

export const recolor = defineTransform({
  type: "recolour",
  label: "Recolour",
  summary:
    "Makes a mono or reversed logo with its inner detail knocked out, a silhouette or a duotone, or swaps one colour.",
  icon: "recolour",
  params: z.object({
    mode: createChoiceField("Mode", MODES, "solid"),
    from: createColorField("Replace", "#000000", { isVisible: ({ mode }) => mode === "replace" }),
    colour: createColorField("New colour", "#000000", { isVisible: ({ mode }) => mode !== "duotone" }),
    tolerance: createPercentField("Tolerance", 12, { isVisible: ({ mode }) => mode === "replace" }),
    dark: createColorField("Shadows", "#1b1f4b", { isVisible: ({ mode }) => mode === "duotone" }),
    light: createColorField("Highlights", "#ffd9a8", { isVisible: ({ mode }) => mode === "duotone" }),
  }),
});

export const colorToTransparent = defineTransform({
  type: "colour-to-transparent",
  label: "Colour to transparent",
  summary: "Removes a flat background and leaves clean edges, with no fringe of the old colour.",
  icon: "erase",
  params: z.object({
    colour: createOptionalColorField("Colour", { placeholder: "The background's" }),
    tolerance: createPercentField("Tolerance", 8, { help: "How far from that colour is still removed." }),
    logo: createToggleField("Treat as a logo", false, {
      help: "Keeps a coloured tile and the white detail inside a badge. An SVG stays a vector.",
    }),
    outsideOnly: createToggleField("Only around the outside", false, {
      help: "Keeps the colour where the subject encloses it.",
      isVisible: ({ logo }) => !logo,
    }),
  }),
});

export const palette = defineTransform({
  type: "palette",
  label: "Palette",
  summary: "Finds an image's main colours, the most frequent first, as data and as swatches.",
  icon: "palette",
  params: z.object({
    count: createSliderField("Colours", 5, { min: 1, max: 16, help: "At most. An image with fewer gives fewer." }),
  }),
  getOutputPorts: () => [
    createOutputPort("Colours", { ...createSingleShape("data"), fields: { colours: ["string"], shares: ["number"] } }),
    { id: "swatches", label: "Swatches", shape: createSingleShape("image"), secondary: true },
  ],
});
