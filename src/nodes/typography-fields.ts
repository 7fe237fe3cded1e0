import {
  createChoiceField,
  createLineField,
  createNumberField,
  createOptionalNumberField,
  createToggleField,
} from "../core/workflow/fields";
import type { InputShapes } from "../core/workflow/node-definition";

export const fontFields = {
  font: createLineField("Font", "", {
    widget: "font",
    placeholder: "Inter",
    help: "Drop a font file on the canvas to add it.",
  }),
  fallback: createLineField("Second font", "", {
    widget: "font",
    placeholder: "None",
    help: "For characters that the first font lacks, such as another script.",
    advanced: true,
  }),
};

const ALIGNMENTS = { auto: "Automatic", left: "Left", centre: "Centre", right: "Right" };

/** The typography parameters of every node that renders text. */
export const typographyFields = {
  ...fontFields,
  weight: createOptionalNumberField("Weight", {
    min: 1,
    max: 1000,
    placeholder: "Regular",
    help: "400 is regular, 700 bold.",
  }),
  italic: createToggleField("Italic", false),
  align: createChoiceField("Align", ALIGNMENTS, "auto"),
  lineHeight: createNumberField("Line height", 1.2, { min: 0.5, max: 4, step: 0.05, unit: "×", advanced: true }),
  tracking: createNumberField("Letter spacing", 0, { min: -20, max: 100, step: 0.5, unit: "%", advanced: true }),
};

export const FONT_SIZE_RANGE = { min: 4, max: 4000, step: 0.5, unit: "px" };

/** Returns a validation message if `text` is empty and the `input` port is not connected. */
export function checkTextPresent({ text }: { text: string }, { input }: InputShapes): string | undefined {
  return text.trim() || input ? undefined : "Type some text, or wire some in.";
}
