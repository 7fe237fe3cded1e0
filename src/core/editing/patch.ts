import { z } from "zod";
import { formatCount } from "../format";
import { assetIdSchema } from "../values";

export const MAX_PATCH_COUNT = 200;

export const viewportWidthSchema = z.number().int().min(200).max(4000);

export const elementStateSchema = z.enum(["default", "dark", "hover", "focus"]);
export type ElementState = z.output<typeof elementStateSchema>;

/** A CSS selector for one element of the rendered page, as the earlier patches of the same list leave it. */
export const elementSelectorSchema = z.string().min(1).max(4000);

const target = {
  selector: elementSelectorSchema,
  /** The page that has the element. It overrides the `path` of the request. */
  path: z.string().optional(),
  /** The viewport width at which `selector` was chosen. It overrides the `width` of the request. */
  width: viewportWidthSchema.optional(),
};

const themeValueSchema = z.string().trim().min(1).max(500);

/** An edit to a rendered page, which the server maps to the smallest change of the site's source files. */
export const patchSchema = z.discriminatedUnion("type", [
  // `text` is the element's whole text, with a line feed for each `<br>`. Its inline elements are kept.
  z.strictObject({ type: z.literal("text"), ...target, text: z.string().max(100_000) }),
  // A null `value` removes the attribute.
  z.strictObject({ type: z.literal("attribute"), ...target, name: z.string().min(1), value: z.string().nullable() }),
  z.strictObject({
    type: z.literal("style"),
    ...target,
    property: z.string().min(1),
    value: z.string().max(10_000),
    /** `element` changes only this element, and `rule` all that its winning rule styles. */
    scope: z.enum(["element", "rule"]),
    state: elementStateSchema.optional(),
    /** Limits the change to viewports of at most this width. */
    maxWidth: z.number().int().positive().optional(),
  }),
  // Shows an uploaded image in an `<img>`, or else as the element's background. The new file is named after `name`.
  z.strictObject({ type: z.literal("image"), ...target, asset: assetIdSchema, name: z.string().optional() }),
  z.strictObject({ type: z.literal("duplicate"), ...target }),
  z.strictObject({ type: z.literal("remove"), ...target }),
  // Swaps the element with its previous or next sibling.
  z.strictObject({ type: z.literal("move"), ...target, direction: z.enum(["before", "after"]) }),
  // These three replace a value of the theme everywhere in the site.
  z.strictObject({ type: z.literal("color"), from: themeValueSchema, to: themeValueSchema }),
  z.strictObject({ type: z.literal("font"), from: themeValueSchema, to: themeValueSchema }),
  z.strictObject({ type: z.literal("size"), from: themeValueSchema, to: themeValueSchema }),
]);
export type Patch = z.output<typeof patchSchema>;
export type PatchOfType<Type extends Patch["type"]> = Extract<Patch, { type: Type }>;

export const patchListSchema = z.array(patchSchema).min(1).max(MAX_PATCH_COUNT);

export const refusalSchema = z.object({
  code: z
    .enum(["not-found", "unmapped", "invalid", "unverified"])
    .describe(
      "`not-found`: the page has no such element or value. `unmapped`: it is not in the site's source, as when a script writes it. `invalid`: the value is not allowed. `unverified`: the edited page did not show as requested.",
    ),
  message: z.string(),
});
export type Refusal = z.output<typeof refusalSchema>;

export const sourceLocationSchema = z.object({
  path: z.string(),
  line: z.number().describe("The first line is 1."),
  selector: z.string().optional().describe("The selector of the CSS rule at this location."),
  variable: z.string().optional().describe("The CSS variable that is defined at this location."),
});
export type SourceLocation = z.output<typeof sourceLocationSchema>;

export const patchResultSchema = z.discriminatedUnion("status", [
  z.object({
    status: z.literal("applied"),
    summary: z.string().describe("The change in words, such as “Set the colour of “Book now” to #b5451b”."),
    locations: z.array(sourceLocationSchema).describe("Empty if the page already was as requested."),
  }),
  refusalSchema.extend({ status: z.literal("refused") }),
]);
export type PatchResult = z.output<typeof patchResultSchema>;

const MAX_SUMMARIZED_EDITS = 4;

/** Joins the summaries of applied patches into that of a card. */
export function summarizeEdits(summaries: readonly string[]): string {
  const otherCount = summaries.length - MAX_SUMMARIZED_EDITS;
  const suffix = otherCount > 0 ? [`Made ${formatCount(otherCount, "more edit")}.`] : [];
  return [...summaries.slice(0, MAX_SUMMARIZED_EDITS), ...suffix].join(" ");
}
