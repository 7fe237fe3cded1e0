import { z } from "zod";
import { assetRefSchema } from "../../core/values";
import { createChoiceField, createLineField, defineField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { createOptionalColorField } from "../color-fields";
import { createOutputPort, valuesInput } from "../ports";
import { createPagePathField } from "./mockup";

export const beforeAfter = defineNode({
  type: "before-after",
  version: 1,
  family: "page",
  label: "Before and after",
  summary: "Shows a page beside its earlier version, or beside its own wireframe if it has none.",
  icon: "devices",
  view: "image",
  params: z.object({
    earlier: defineField(assetRefSchema.optional(), {
      label: "Earlier version",
      widget: "page",
      help: "Left empty, the page is shown beside its own wireframe.",
    }),
    beforeLabel: createLineField("Left label", "", { placeholder: "Before, or Wireframe" }),
    afterLabel: createLineField("Right label", "", { placeholder: "After, or Final design" }),
    finish: createChoiceField("Finish", { light: "Light", dark: "Dark" }, "light"),
    address: createLineField("Address", "", { placeholder: "example.com", help: "Shown in the address bar." }),
    background: createOptionalColorField("Background", { help: "Left empty, a soft tint of the page's main colour." }),
    path: createPagePathField(),
  }),
  getInputPorts: () => [
    { id: "page", label: "After", types: ["page"], cardinality: "one" },
    { id: "before", label: "Before", types: ["page"], cardinality: "one", optional: true },
    valuesInput,
  ],
  getOutputPorts: () => [createOutputPort("Image", "image")],
});
