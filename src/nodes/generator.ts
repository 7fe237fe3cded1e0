import { z } from "zod";
import {
  createChoiceField,
  createNumberField,
  createOptionalNumberField,
  createPromptField,
  createTextField,
} from "../core/workflow/fields";
import { defineNode } from "../core/workflow/node-definition";
import { createColorField, createColorListField, createOptionalColorField } from "./color-fields";
import { EDGE_RANGE } from "./image-fields";
import { checkImageOptions, imageOptions } from "./image-options";
import { contextInput, createOutputPort, referencesInput, textInput } from "./ports";
import { checkTextPresent, FONT_SIZE_RANGE, typographyFields } from "./typography-fields";

const generateImage = defineNode({
  type: "generate-image",
  version: 1,
  family: "generator",
  label: "Generate image",
  summary: "Has a model draw an image from a prompt and any references.",
  icon: "generate",
  view: "image",
  context: "ai",
  params: z.object({ prompt: createPromptField("", { placeholder: "A flat logo: {{input}}" }), ...imageOptions }),
  getInputPorts: () => [textInput, referencesInput, contextInput],
  getOutputPorts: () => [createOutputPort("Image", "image")],
  getPlannedCalls: ({ model, quality, aspect }) => [{ role: "image", model, image: { quality, aspect } }],
  findSetupError: checkImageOptions,
});

const STYLES = {
  bauhaus: "Bauhaus tiles",
  mark: "Mark",
  waves: "Waves",
  mesh: "Mesh gradient",
  ribbons: "Ribbons",
  gradient: "Linear gradient",
  radial: "Radial gradient",
  stripes: "Stripes",
  dots: "Dots",
  checks: "Checks",
  grid: "Grid",
  solid: "Solid colour",
  circle: "Circle",
  square: "Square",
  triangle: "Triangle",
  hexagon: "Hexagon",
  star: "Star",
};
export type Style = keyof typeof STYLES;

const PALETTES = {
  auto: "A different one each time",
  primary: "Primary",
  terracotta: "Terracotta",
  lagoon: "Lagoon",
  dusk: "Dusk",
  forest: "Forest",
  sorbet: "Sorbet",
  midnight: "Midnight",
  citrus: "Citrus",
  glacier: "Glacier",
  ember: "Ember",
  graphite: "Graphite",
};
export type PaletteName = Exclude<keyof typeof PALETTES, "auto">;

function createStylePredicate(...styles: Style[]): (params: Record<string, unknown>) => boolean {
  return ({ style }) => styles.includes(style as Style);
}

export const shapes = defineNode({
  type: "shapes",
  version: 1,
  family: "generator",
  label: "Shapes",
  summary: "Draws marks, tiles, waves, gradients and patterns with no model. Each text or copy gives another.",
  icon: "shapes",
  view: "image",
  variesByCopy: true,
  params: z.object({
    style: createChoiceField("Style", STYLES, "bauhaus"),
    palette: createChoiceField("Palette", PALETTES, "auto"),
    colours: createColorListField("Own colours", {
      placeholder: "The palette's",
      help: "Used in place of the palette.",
    }),
    background: createOptionalColorField("Background", { placeholder: "The palette's" }),
    width: createNumberField("Width", 1024, EDGE_RANGE),
    height: createNumberField("Height", 1024, EDGE_RANGE),
    repeats: createOptionalNumberField("Repeats", {
      min: 1,
      max: 48,
      placeholder: "Auto",
      help: "How many fit along the shorter side.",
      isVisible: createStylePredicate("bauhaus", "waves", "ribbons", "stripes", "dots", "checks", "grid"),
    }),
    angle: createOptionalNumberField("Angle", {
      min: -360,
      max: 360,
      unit: "°",
      placeholder: "Auto",
      isVisible: createStylePredicate("gradient", "stripes", "square", "triangle", "hexagon", "star"),
    }),
    seed: createNumberField("Variation", 1, {
      min: 0,
      max: 1_000_000,
      help: "The same number always draws the same image.",
    }),
  }),
  getInputPorts: () => [textInput],
  getOutputPorts: () => [createOutputPort("Image", "image")],
});

export const typeset = defineNode({
  type: "typeset",
  version: 2,
  family: "generator",
  label: "Lettering",
  summary: "Sets text as an image of its own, such as a wordmark, outlined as a vector.",
  icon: "caption",
  view: "image",
  params: z.object({
    text: createTextField("Text", "", { placeholder: "The wired text" }),
    ...typographyFields,
    size: createNumberField("Size", 160, FONT_SIZE_RANGE),
    width: createOptionalNumberField("Wrap at", { ...EDGE_RANGE, placeholder: "No wrapping" }),
    colour: createColorField("Colour", "#111111"),
    background: createColorField("Background", "transparent"),
  }),
  getInputPorts: () => [textInput],
  findSetupError: checkTextPresent,
  getOutputPorts: () => [createOutputPort("Image", "image")],
});

const ERROR_CORRECTION_LEVELS = { L: "Low (7%)", M: "Medium (15%)", Q: "High (25%)", H: "Highest (30%)" };

export const qr = defineNode({
  type: "qr",
  version: 1,
  family: "generator",
  label: "QR code",
  summary: "Draws a link or any text as a QR code, as a vector.",
  icon: "qr",
  view: "image",
  params: z.object({
    text: createTextField("Link or text", "", { placeholder: "The wired text" }),
    size: createNumberField("Size", 1024, EDGE_RANGE),
    colour: createColorField("Colour", "#000000"),
    background: createColorField("Background", "#ffffff"),
    margin: createNumberField("Margin", 4, { min: 0, max: 16, help: "In squares. Scanners expect 4.", advanced: true }),
    correction: createChoiceField("Error correction", ERROR_CORRECTION_LEVELS, "M", {
      help: "How much may be covered, by a logo for instance.",
      advanced: true,
    }),
  }),
  getInputPorts: () => [textInput],
  findSetupError: checkTextPresent,
  getOutputPorts: () => [createOutputPort("Image", "image")],
});

export const generatorNodes = [generateImage, shapes, typeset, qr] as const;
