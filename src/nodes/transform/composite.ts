import { z } from "zod";
import {
  createChoiceField,
  createNumberField,
  createOptionalNumberField,
  createTextField,
  defineField,
} from "../../core/workflow/fields";
import { createColorField, createOptionalColorField } from "../color-fields";
import { createAnchorField, createPercentField, EDGE_RANGE, withJsonParsing } from "../image-fields";
import { imageInput, textInput, valuesInput } from "../ports";
import { checkTextPresent, FONT_SIZE_RANGE, fontFields, typographyFields } from "../typography-fields";
import { defineTransform } from "./define-transform";

const BLEND_MODES = {
  normal: "Normal",
  multiply: "Multiply",
  screen: "Screen",
  overlay: "Overlay",
  darken: "Darken",
  lighten: "Lighten",
  "colour-dodge": "Colour dodge",
  "colour-burn": "Colour burn",
  "hard-light": "Hard light",
  "soft-light": "Soft light",
  difference: "Difference",
  exclusion: "Exclusion",
};

const OFFSET_RANGE = { ...EDGE_RANGE, min: -EDGE_RANGE.max };

export const layerSchema = z.object({
  position: createAnchorField("Position", "centre"),
  x: createNumberField("Move right", 0, OFFSET_RANGE),
  y: createNumberField("Move down", 0, OFFSET_RANGE),
  size: createOptionalNumberField("Size", {
    min: 0.5,
    max: 400,
    step: 0.5,
    unit: "%",
    placeholder: "Its own",
    help: "The layer is fitted within this percentage of the base image.",
  }),
  opacity: createPercentField("Opacity", 100),
  blend: createChoiceField("Blend", BLEND_MODES, "normal"),
});
export type Layer = z.output<typeof layerSchema>;

export const composite = defineTransform({
  type: "composite",
  label: "Composite",
  summary: "Lays images over a base, each with a position, size, opacity and blend mode.",
  icon: "layers",
  params: z.object({
    layers: defineField(withJsonParsing(z.array(layerSchema)).default([]), {
      label: "Layers",
      widget: "layers",
      help: "One for each image wired into Layers, the lowest first.",
    }),
  }),
  getInputPorts: () => [
    { ...imageInput, label: "Base" },
    { id: "layers", label: "Layers", types: ["image"], cardinality: "either", multiple: true, secondary: true },
    valuesInput,
  ],
});

export const caption = defineTransform({
  type: "caption",
  label: "Caption",
  summary: "Sets text on an image, wrapped to fit, in a font of your choice.",
  icon: "caption",
  params: z.object({
    text: createTextField("Text", "", { placeholder: "The wired text" }),
    ...typographyFields,
    size: createOptionalNumberField("Size", { ...FONT_SIZE_RANGE, placeholder: "To fit" }),
    colour: createOptionalColorField("Colour", { help: "Left empty, black or white: whichever reads better there." }),
    position: createAnchorField("Position", "bottom"),
    band: createColorField("Band", "transparent", { help: "A strip of colour behind the text." }),
    margin: createPercentField("Margin", 6, { max: 40, help: "Of the shorter side.", advanced: true }),
  }),
  getInputPorts: () => [imageInput, textInput],
  findSetupError: checkTextPresent,
});

export const contactSheet = defineTransform({
  type: "contact-sheet",
  label: "Contact sheet",
  summary: "Lays a list of images out on one sheet, in a labelled grid.",
  icon: "grid",
  params: z.object({
    columns: createOptionalNumberField("Columns", { min: 1, max: 100, placeholder: "Auto" }),
    cell: createOptionalNumberField("Cell size", { min: 16, max: 4096, unit: "px", placeholder: "Auto" }),
    gap: createNumberField("Spacing", 32, { min: 0, max: 500, unit: "px" }),
    background: createColorField("Background", "#ffffff"),
    labels: createChoiceField("Labels", { numbers: "Numbers", names: "Names", none: "None" }, "numbers", {
      help: "A name is the file's, or the text of the fan-out item that made the image.",
    }),
    ...fontFields,
  }),
  getInputPorts: () => [
    { id: "images", label: "Images", types: ["image"], cardinality: "either", multiple: true },
    valuesInput,
  ],
});
