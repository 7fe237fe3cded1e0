import { z } from "zod";

export const DESKTOP = { width: 1280, height: 800 } as const;
export const PHONE = { width: 390, height: 844 } as const;

export const WIDTHS = { desktop: "Desktop", phone: "Phone" };
export type Width = keyof typeof WIDTHS;

export const screenshotSchema = z.object({ asset: z.string(), width: z.number(), height: z.number() });
export type Screenshot = z.output<typeof screenshotSchema>;

export const findingKindSchema = z.enum([
  "contrast",
  "overflow",
  "clipped",
  "collision",
  "wrapping",
  "viewport",
  "tiny-text",
  "tap-target",
  "broken-image",
  "error",
  "failed-request",
  "accessibility",
  "off-brand",
  // A check did not finish, so the absence of other findings does not mean that the page passed.
  "not-checked",
]);
export type FindingKind = z.output<typeof findingKindSchema>;

const pageStateSchema = z.enum(["default", "dark", "hover", "focus", "open"]);
export type PageState = z.output<typeof pageStateSchema>;

/** A problem measured in the rendered page. Each finding refers to one element or one event. */
export const findingSchema = z.object({
  kind: findingKindSchema,
  message: z.string(),
  selector: z.string().optional(),
  /** The element's tag name and the start of its text, which identify it after its selector has changed. */
  element: z.string().optional(),
  /** The page of the site. A capture's findings have no `path`, width range or `state`. */
  path: z.string().optional(),
  /** The inclusive range of viewport widths in which the problem occurs. */
  minWidth: z.number().optional(),
  maxWidth: z.number().optional(),
  state: pageStateSchema.optional(),
  /** The viewport width at which the problem was confirmed, and at which it is shown. */
  width: z.number().optional(),
  /** For `hover`, `focus` and `open`: the element that is hovered, focused or clicked. */
  triggerSelector: z.string().optional(),
  /** True if `hover`, `focus` or `open` has the problem only in dark mode. */
  isDark: z.boolean().optional(),
  /** The element that `selector` collides with, is clipped by, or wraps inside. */
  relatedSelector: z.string().optional(),
  /** The other elements that have the problem for the same cause. */
  otherSelectors: z.array(z.string()).optional(),
  /** For `contrast`: the measured colors as hex, with the worst part of the background. */
  contrast: z
    .object({ foreground: z.string(), background: z.string(), ratio: z.number(), requiredRatio: z.number() })
    .optional(),
  /** For `off-brand`: the fields of the patch that replaces the value with the kit's nearest, which is called `name`. */
  offBrand: z
    .object({
      type: z.enum(["color", "font"]),
      from: z.string(),
      to: z.string(),
      name: z.string(),
      count: z.number(),
      /** Whether the two are similar enough that the replacement keeps the page's look. */
      isClose: z.boolean(),
    })
    .optional(),
  /** For `not-checked`: the kinds whose findings may be missing. Undefined means all of them. */
  uncheckedKinds: z.array(findingKindSchema).optional(),
});
export type Finding = z.output<typeof findingSchema>;

/** A capture lists at most this many findings of one kind. */
export const MAX_FINDINGS_PER_KIND = 300;

export function hasUnfinishedChecks(findings: readonly Finding[]): boolean {
  return findings.some(({ kind }) => kind === "not-checked");
}

/** Whether the check for `kind` finished. */
export function isKindChecked(findings: readonly Finding[], kind: FindingKind): boolean {
  return !findings.some(
    (finding) => finding.kind === "not-checked" && (finding.uncheckedKinds?.includes(kind) ?? true),
  );
}

/** The output of rendering a page once. */
export const captureSchema = z.object({
  desktop: screenshotSchema,
  phone: screenshotSchema,
  /** Later screenshots of the first viewport, if the page is animated. Otherwise empty. */
  frames: z.array(screenshotSchema),
  console_logs: z.array(z.string()),
  findings: z.array(findingSchema),
  /** True if the page rendered no visible content. */
  blank: z.boolean(),
  /** The texts that are hidden at both widths. Absent in captures that release 0.1.0 stored. */
  hiddenTexts: z.array(z.string()).optional(),
  /** The sorted site paths that the page requested at either width, found or not. Absent for a one-file page. */
  loadedPaths: z.array(z.string()).optional(),
  /** Content that the screenshots omit and page actions that were blocked, described for the designer and the model. */
  notes: z.array(z.string()),
});
export type Capture = z.output<typeof captureSchema>;
