import { z } from "zod";
import { createChoiceField, createNumberField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { createOutputPort, imageInput } from "../ports";

export const removeBackground = defineNode({
  type: "remove-background",
  version: 1,
  family: "transform",
  label: "Remove background",
  summary: "Has a model cut out the subject of a photo. It needs a fal key.",
  icon: "cutout",
  view: "image",
  params: z.object({
    model: createChoiceField(
      "Model",
      {
        "fal:fal-ai/birefnet/v2": "BiRefNet",
        "fal:fal-ai/bria/background/remove": "Bria",
      },
      "fal:fal-ai/birefnet/v2",
      { role: "image" },
    ),
  }),
  getInputPorts: () => [imageInput],
  getOutputPorts: () => [createOutputPort("Image", "image")],
  getPlannedCalls: ({ model }) => [{ role: "image", model }],
});

export const upscale = defineNode({
  type: "upscale",
  version: 1,
  family: "transform",
  label: "Upscale",
  summary: "Has a model enlarge an image and restore its detail. It needs a fal key.",
  icon: "enlarge",
  view: "image",
  params: z.object({
    scale: createNumberField("Scale", 2, { min: 2, max: 4, step: 1, unit: "×" }),
    model: createChoiceField("Model", { "fal:fal-ai/topaz/upscale/image": "Topaz" }, "fal:fal-ai/topaz/upscale/image", {
      role: "image",
      advanced: true,
    }),
  }),
  getInputPorts: () => [imageInput],
  getOutputPorts: () => [createOutputPort("Image", "image")],
  getPlannedCalls: ({ model }) => [{ role: "image", model }],
});
