import { z } from "zod";
import {
  createChoiceField,
  createNumberField,
  createOptionalNumberField,
  createToggleField,
  defineField,
} from "../../core/workflow/fields";
import { createColorField } from "../color-fields";
import {
  createAnchorField,
  createAspectField,
  createPercentField,
  createSliderField,
  EDGE_RANGE,
  withJsonParsing,
} from "../image-fields";
import { defineTransform } from "./define-transform";

const FIT_MODES = {
  cover: "Cover and crop",
  contain: "Fit and pad",
  inside: "Fit within",
  outside: "At least this large",
  fill: "Stretch",
};

export const resize = defineTransform({
  type: "resize",
  label: "Resize",
  summary: "Scales an image to a width, a height or both. An SVG stays a vector.",
  icon: "resize",
  params: z.object({
    width: createOptionalNumberField("Width", { ...EDGE_RANGE, placeholder: "Auto" }),
    height: createOptionalNumberField("Height", { ...EDGE_RANGE, placeholder: "Auto" }),
    fit: createChoiceField("Fit", FIT_MODES, "cover", {
      help: "How the image is scaled when the width and height have a different aspect ratio.",
    }),
    position: createAnchorField("Position", "centre", { isVisible: ({ fit }) => fit === "cover" || fit === "contain" }),
    background: createColorField("Background", "transparent", { isVisible: ({ fit }) => fit === "contain" }),
  }),
});

const offsetSchema = z.number().min(0).lt(1);
const extentSchema = z.number().positive().max(1);

/** Values are fractions of the image's size, so that one crop applies at any resolution. */
const areaSchema = z.object({ x: offsetSchema, y: offsetSchema, width: extentSchema, height: extentSchema });

export const crop = defineTransform({
  type: "crop",
  label: "Crop",
  summary: "Keeps a part of an image: an area that you drag, a shape such as 16:9, or both.",
  icon: "crop",
  params: z.object({
    area: defineField(withJsonParsing(areaSchema).default({ x: 0, y: 0, width: 1, height: 1 }), {
      label: "Area",
      widget: "crop",
    }),
    aspect: createAspectField("Takes the largest box of this shape from the middle of the area."),
  }),
});

export const trim = defineTransform({
  type: "trim",
  label: "Trim",
  summary: "Cuts away the empty border: whatever is transparent, or the plain colour around the edge.",
  icon: "trim",
  params: z.object({
    tolerance: createPercentField("Tolerance", 4, { help: "How far from the border's colour still counts as border." }),
    transparentOnly: createToggleField("Only transparency", false, {
      help: "Keeps a coloured border, such as a logo's tile.",
    }),
  }),
});

export const pad = defineTransform({
  type: "pad",
  label: "Pad",
  summary: "Adds clear space around an image, with an optional background colour and shape.",
  icon: "pad",
  params: z.object({
    amount: createNumberField("Space", 10, { min: 0, max: 10_000, step: 0.5 }),
    unit: createChoiceField("Unit", { percent: "% of the longer side", px: "Pixels" }, "percent"),
    aspect: createAspectField("Adds more space on two sides to reach this shape."),
    background: createColorField("Background", "transparent"),
  }),
});

export const rotate = defineTransform({
  type: "rotate",
  label: "Rotate and flip",
  summary: "Mirrors an image, then turns it clockwise. The canvas grows to hold it.",
  icon: "rotate",
  params: z.object({
    angle: createSliderField("Angle", 0, { min: -360, max: 360, step: 0.5, unit: "°" }),
    flipHorizontal: createToggleField("Flip left to right", false),
    flipVertical: createToggleField("Flip top to bottom", false),
  }),
});

export const roundCorners = defineTransform({
  type: "round-corners",
  label: "Round corners",
  summary: "Rounds an image's corners, up to a circle.",
  icon: "corners",
  params: z.object({
    radius: createPercentField("Radius", 12, {
      max: 50,
      help: "Of the shorter side. 50% makes a square into a circle.",
    }),
  }),
});
