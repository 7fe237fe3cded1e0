import { z } from "zod";
import { createNumberField, createOptionalNumberField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { createOutputPort, valuesInput } from "../ports";

export const render = defineNode({
  type: "render",
  version: 1,
  family: "page",
  label: "Render",
  summary: "Takes a screenshot of a page. An SVG or fixed-size layout keeps its own size, or is scaled to fit.",
  icon: "render",
  view: "image",
  params: z.object({
    width: createOptionalNumberField("Width", { min: 16, max: 8192, unit: "px", placeholder: "Its own, or 1280" }),
    height: createOptionalNumberField("Height", { min: 16, max: 16384, unit: "px", placeholder: "Full page" }),
    scale: createNumberField("Scale", 1, { min: 0.25, max: 4, step: 0.25, unit: "×" }),
  }),
  getInputPorts: () => [{ id: "page", label: "Page", types: ["page"], cardinality: "one" }, valuesInput],
  getOutputPorts: () => [createOutputPort("Image", "image")],
});
