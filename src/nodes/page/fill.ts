import { z } from "zod";
import { createLineField, createOptionalNumberField, createToggleField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { createOutputPort, referencesInput } from "../ports";

export const UNUSED_FLAG_PREFIX = "The layout does not use ";

export const fill = defineNode({
  type: "fill",
  version: 2,
  family: "page",
  label: "Fill",
  summary: "Puts a row's values into the {{field}} variables of an HTML or SVG layout, with no model.",
  icon: "fill",
  view: "image",
  params: z.object({
    font: createLineField("Font", "", {
      widget: "font",
      placeholder: "The layout's own",
      help: "Sets all of the layout's text. Drop a font file on the canvas to add it.",
    }),
    width: createOptionalNumberField("Check the fit at width", {
      min: 16,
      max: 8192,
      unit: "px",
      placeholder: "Its own, or 1280",
    }),
    height: createOptionalNumberField("Check the fit at height", {
      min: 16,
      max: 16384,
      unit: "px",
      placeholder: "Full page",
    }),
    shrink: createToggleField("Shrink text to fit", false, {
      help: "A row's text that overflows is set smaller, down to half its size.",
    }),
  }),
  migrations: [{ upgrade: {}, downgrade: ({ shrink, ...params }) => (shrink ? { ...params, shrink } : params) }],
  getInputPorts: () => [
    { id: "page", label: "Layout", types: ["page"], cardinality: "one" },
    { id: "input", label: "Row", types: ["data", "text"], cardinality: "one" },
    { ...referencesInput, id: "images", label: "Images", secondary: false },
  ],
  getOutputPorts: () => [createOutputPort("Page", "page")],
});
