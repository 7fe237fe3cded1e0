import { z } from "zod";
import { AUDIT_WIDTHS } from "../audit";
import { type Lock, locksSchema } from "../editing/locks";
import { assetIdSchema, fontSchema } from "../values";
import { sectionSchema } from "../workflow/context";
import { findingSchema } from "./capture";
import { DEFAULT_CODE_TEMPLATE, DEFAULT_VISION_TEMPLATE } from "./templates";

export const MAX_FIX_FINDINGS = 50;

/** A comment that is attached to an element of the page. */
const commentSchema = z.object({
  text: z.string(),
  /** A CSS selector for the element in the rendered page. */
  selector: z.string(),
  /** The start of the element's markup. */
  element: z.string().default(""),
  /** The preview width at which the comment was created. */
  width: z.enum(["desktop", "phone"]).default("desktop"),
  /** The exact preview width, if it is not that of the `width` screenshot. */
  viewportWidth: z.number().int().min(AUDIT_WIDTHS.min).max(AUDIT_WIDTHS.max).optional(),
  /** True if the comment was created in dark mode. */
  isDark: z.boolean().optional(),
  /** The comment's position, in page pixels at the preview width. */
  x: z.number().default(0),
  y: z.number().default(0),
});

const attachmentSchema = z
  .transform((image) => (typeof image === "string" ? { asset: image } : image))
  .pipe(
    z.object({
      asset: assetIdSchema,
      name: z.string().optional(),
      /** `place`: the page may include the image. `follow`: the image is a style reference. */
      use: z.enum(["place", "follow"]).default("place"),
    }),
  );

/** The settings of a transition. The keys are also placeholder names, so they are in snake_case. */
export const settingsSchema = z.object({
  overall_goal: z.string(),
  code_model: z.string(),
  code_instructions: z.string(),
  code_template: z.string(),
  vision_model: z.string(),
  vision_instructions: z.string(),
  vision_template: z.string(),
  context: z.array(sectionSchema),
  images: z.array(attachmentSchema),
  request: z.string(),
  comments: z.array(commentSchema),
  /** The workflow's uploaded fonts, if it has any. */
  fonts: z.array(fontSchema).optional(),
  /** The elements that a step must not alter. Absent if there are none. */
  locks: locksSchema.optional(),
  /** "Fix this": the audit's findings that the designer asks to have fixed. */
  fix_findings: z.array(findingSchema).max(MAX_FIX_FINDINGS).optional(),
  /** In Auto: what earlier attempts from the same page changed, and why they lost the comparison. */
  lost_attempts: z.array(z.string()).optional(),
});

export const settingsEditsSchema = settingsSchema.partial().strict();

export type Settings = z.output<typeof settingsSchema>;
export type SettingsEdits = z.output<typeof settingsEditsSchema>;
export type ElementComment = z.output<typeof commentSchema>;
export type Attachment = z.output<typeof attachmentSchema>;

/** An empty `code_model` or `vision_model` means the default model of that role. */
export const DEFAULT_SETTINGS: Settings = {
  overall_goal: "",
  code_model: "",
  code_instructions: "",
  code_template: DEFAULT_CODE_TEMPLATE,
  vision_model: "",
  vision_instructions: "",
  vision_template: DEFAULT_VISION_TEMPLATE,
  context: [],
  images: [],
  request: "",
  comments: [],
};

/**
 * Applies `edits` to the parent's settings, without the single-use fields `request`, `comments`, `fix_findings` and
 * `lost_attempts`.
 */
function inheritSettings(parent: Settings, edits: SettingsEdits): Settings {
  const { fix_findings: _findings, lost_attempts: _attempts, ...inherited } = parent;
  return { ...inherited, request: "", comments: [], ...edits };
}

/** Returns the initial settings of a child of `card`. An image that was removed from the page is no longer attached. */
export function getChildSettings(card: {
  settings: Settings;
  artifacts: { removed_images?: string[]; output_locks?: Lock[] };
}): Settings {
  const images = card.settings.images.filter(({ asset }) => !card.artifacts.removed_images?.includes(asset));
  const { output_locks: locks } = card.artifacts;
  return inheritSettings(card.settings, { images, ...(locks && { locks }) });
}
