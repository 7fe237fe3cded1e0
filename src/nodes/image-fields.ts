import { z } from "zod";
import { createChoiceField, createNumberField, type FieldHint } from "../core/workflow/fields";

const ANCHORS = {
  "top-left": "Top left",
  top: "Top",
  "top-right": "Top right",
  left: "Left",
  centre: "Centre",
  right: "Right",
  "bottom-left": "Bottom left",
  bottom: "Bottom",
  "bottom-right": "Bottom right",
};
export type Anchor = keyof typeof ANCHORS;

/** The allowed range of an image's width or height. */
export const EDGE_RANGE = { min: 1, max: 32_000, unit: "px" };

type HintOverrides = Partial<FieldHint>;

export function createAnchorField(
  label: string,
  defaultValue: Anchor,
  hint: HintOverrides = {},
): z.ZodType<Anchor, Anchor | undefined> {
  return createChoiceField(label, ANCHORS, defaultValue, hint);
}

export function createSliderField(
  label: string,
  defaultValue: number,
  range: HintOverrides & { min: number; max: number },
): z.ZodDefault<z.ZodNumber> {
  return createNumberField(label, defaultValue, { widget: "slider", ...range });
}

export function createPercentField(
  label: string,
  defaultValue: number,
  hint: HintOverrides = {},
): z.ZodDefault<z.ZodNumber> {
  return createSliderField(label, defaultValue, { min: 0, max: 100, step: 0.5, unit: "%", ...hint });
}

export const ASPECT_RATIOS = ["1:1", "4:5", "3:4", "2:3", "9:16", "5:4", "4:3", "3:2", "16:9", "1.91:1", "3:1"];

/** The value is `free` or a ratio written as `width:height`. */
export function createAspectField(help: string): z.ZodType<string, string | undefined> {
  const options = { free: "Free", ...Object.fromEntries(ASPECT_RATIOS.map((ratio) => [ratio, ratio])) };
  return createChoiceField<string>("Shape", options, "free", { help });
}

/** Returns width divided by height, or undefined if `aspect` is `free`. */
export function toRatio(aspect: string): number | undefined {
  const [width, height] = aspect.split(":").map(Number);
  return width && height ? width / height : undefined;
}

/**
 * Parses a string as JSON before applying `schema`, so that a template variable can set an object or array parameter.
 */
export function withJsonParsing<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z
    .transform((value) => {
      try {
        return typeof value === "string" ? JSON.parse(value) : value;
      } catch {
        return value;
      }
    })
    .pipe(schema);
}
