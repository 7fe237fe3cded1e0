import { z } from "zod";
import { createChoiceField, createLineField, createNumberField, createToggleField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { createOptionalColorField } from "../color-fields";
import { createAspectField, createPercentField } from "../image-fields";
import { createOutputPort, valuesInput } from "../ports";

const DEVICES = { browser: "Browser", phone: "Phone", laptop: "Laptop", "laptop-phone": "Laptop and phone" };

export function createPagePathField(): z.ZodDefault<z.ZodString> {
  return createLineField("Page of the site", "", {
    placeholder: "The entry page",
    help: "The path of the page to show, such as about.html.",
    advanced: true,
  });
}

export const mockup = defineNode({
  type: "mockup",
  version: 1,
  family: "page",
  label: "Mock-up",
  summary: "Shows a page or an image in a browser, phone or laptop frame, on a background of your choice.",
  icon: "devices",
  view: "image",
  params: z.object({
    device: createChoiceField("Device", DEVICES, "browser"),
    finish: createChoiceField("Finish", { light: "Light", dark: "Dark" }, "light"),
    address: createLineField("Address", "", {
      placeholder: "example.com",
      help: "Shown in the address bar.",
      isVisible: ({ device }) => !/^(phone|laptop)/.test(String(device)),
    }),
    background: createOptionalColorField("Background", {
      help: "Left empty, a soft tint of the screen's main colour. It can be transparent.",
    }),
    gradient: createOptionalColorField("Fade to", {
      placeholder: "No gradient",
      help: "The background's colour at the bottom right.",
      isVisible: ({ background }) => background !== undefined,
    }),
    aspect: createAspectField("The background grows to this shape."),
    margin: createPercentField("Margin", 12, { max: 50, help: "Of the device's average side." }),
    shadow: createToggleField("Shadow", true),
    fit: createChoiceField("Fit an image", { cover: "Cover the screen", contain: "Show all of it" }, "cover", {
      advanced: true,
    }),
    scale: createNumberField("Scale", 2, { min: 0.5, max: 4, step: 0.5, unit: "×", advanced: true }),
    path: createPagePathField(),
  }),
  getInputPorts: () => [
    { id: "source", label: "Page or image", types: ["page", "image"], cardinality: "one" },
    valuesInput,
  ],
  getOutputPorts: () => [createOutputPort("Image", "image")],
});
