import { z } from "zod";
import { createColorField } from "../color-fields";
import { createPercentField } from "../image-fields";
import { defineTransform } from "./define-transform";

export const shadow = defineTransform({
  type: "shadow",
  version: 1,
  label: "Shadow",
  summary: "Adds a soft, layered shadow that follows the image's outline, and the room that it needs.",
  icon: "shadow",
  params: z.object({
    size: createPercentField("Size", 4, { min: 0.5, max: 20, help: "Of the image's average side." }),
    opacity: createPercentField("Opacity", 40),
    colour: createColorField("Colour", "#000000"),
    background: createColorField("Background", "transparent"),
  }),
});
