import { z } from "zod";
import { createChoiceField, createNumberField, createOptionalNumberField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { createColorField } from "../color-fields";
import { createOutputPort, valuesInput } from "../ports";
import { createPagePathField } from "./mockup";

export const MAX_FRAME_COUNT = 300;

export const animate = defineNode({
  type: "animate",
  version: 1,
  family: "page",
  label: "Animate",
  summary: "Makes a looping GIF or animated WebP from a list of images, or from a scroll through a page.",
  icon: "animate",
  view: "image",
  params: z.object({
    format: createChoiceField("Format", { webp: "WebP", gif: "GIF" }, "webp", {
      help: "WebP is smaller and has every colour. GIF also plays in email.",
    }),
    width: createOptionalNumberField("Width", { min: 16, max: 1920, unit: "px", placeholder: "Auto" }),
    hold: createNumberField("Hold", 1, {
      min: 0.02,
      max: 30,
      step: 0.01,
      unit: "s",
      help: "How long each image, or each screen of a page, stands still.",
    }),
    transition: createChoiceField("Between images", { cut: "Cut", fade: "Fade" }, "cut"),
    background: createColorField("Behind images", "#ffffff"),
    device: createChoiceField("Scroll a page on", { desktop: "Desktop", phone: "Phone" }, "desktop"),
    screens: createOptionalNumberField("Screens to scroll through", { min: 2, max: 20, placeholder: "All" }),
    path: createPagePathField(),
  }),
  getInputPorts: () => [
    { id: "source", label: "Images or page", types: ["image", "page"], cardinality: "either", multiple: true },
    valuesInput,
  ],
  getOutputPorts: () => [createOutputPort("Animation", "image")],
});
