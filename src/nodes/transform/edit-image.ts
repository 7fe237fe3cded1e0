import { z } from "zod";
import { assetRefSchema } from "../../core/values";
import { createPromptField, defineField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { checkImageOptions, imageOptions } from "../image-options";
import { contextInput, createOutputPort, imageInput, referencesInput, textInput } from "../ports";

export const MASK_ASPECT_MESSAGE =
  "An edit within a mask keeps the image’s shape. Set Shape to Automatic, or remove the mask.";

export const editImage = defineNode({
  type: "edit-image",
  version: 1,
  family: "transform",
  label: "Edit image",
  summary: "Has a model change an image as the prompt says, everywhere or within a mask.",
  icon: "edit",
  view: "image",
  context: "ai",
  params: z.object({
    prompt: createPromptField("", { placeholder: "What should change?" }),
    ...imageOptions,
    mask: defineField(assetRefSchema.optional(), {
      label: "Mask",
      widget: "mask",
      help: "Only what you brush may change. A wired mask, white where it may, is used instead.",
    }),
  }),
  getInputPorts: () => [
    imageInput,
    textInput,
    referencesInput,
    { ...imageInput, id: "mask", label: "Mask", optional: true, secondary: true },
    contextInput,
  ],
  getOutputPorts: () => [createOutputPort("Image", "image")],
  getPlannedCalls: ({ model, quality, aspect }) => [{ role: "image", model, image: { quality, aspect } }],
  findSetupError: (params, shapes) =>
    (params.mask || shapes.mask) && params.aspect !== "auto" ? MASK_ASPECT_MESSAGE : checkImageOptions(params),
});
