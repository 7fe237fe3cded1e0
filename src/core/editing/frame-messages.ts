import { z } from "zod";
import { elementSelectorSchema, type Patch, patchSchema } from "./patch";

/** The first message of a live page. It transfers two ports: one that the frame sends on, and one that it receives on. */
export const FRAME_HANDSHAKE = "burnish-editor";

const shortText = z.string().max(2000);
const layoutLength = z.int().min(16).max(16_384);

/** The selected element as the live page shows it. A page can falsify any field, so none is trusted. */
const selectedElementSchema = z.object({
  selector: elementSelectorSchema,
  tagName: shortText,
  /** The tag name and the first class, such as `a.button`. */
  label: shortText,
  /** The start of its markup, as a comment stores it. */
  markup: z.string().max(300),
  text: z.string().max(100_000),
  hasOwnText: z.boolean(),
  isSvg: z.boolean(),
  /** Computed values by property, without the effect of the real pointer and focus. */
  styles: z.record(z.string(), z.string()),
  /** The background colors behind its text, from the element outwards. Null if an image is behind it. */
  backdrop: z.array(shortText).nullable(),
  opacity: z.number(),
  alt: z.string().nullable(),
  /** The link that it is, or is in. */
  link: z.object({ selector: elementSelectorSchema, href: z.string() }).nullable(),
  /** From `body` to its parent. */
  ancestors: z.array(z.object({ selector: elementSelectorSchema, label: shortText })),
  hasPreviousSibling: z.boolean(),
  hasNextSibling: z.boolean(),
});
export type SelectedElement = z.output<typeof selectedElementSchema>;

/** The view of a page that carries over to its next version. */
const frameViewSchema = z.object({
  hash: z.string(),
  /** The offsets of each scrolled element, by selector. */
  scrollOffsets: z.record(z.string(), z.object({ left: z.number(), top: z.number() })),
});
export type FrameView = z.output<typeof frameViewSchema>;

const frameCommandSchema = z.enum(["undo", "redo", "save", "exit"]);
export type FrameCommand = z.output<typeof frameCommandSchema>;

/** The frame runs these itself, because only it knows the selection's selector after the command before. */
export type StructureCommand = "remove" | "duplicate" | "move-before" | "move-after";

/** A message from the editor script. The page's own scripts cannot send one, because they have no access to its port. */
export const frameEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("selected"), element: selectedElementSchema.nullable() }),
  z.object({ type: z.literal("typing"), isTyping: z.boolean() }),
  // The user has typed or run a structure command, and the frame already shows the result.
  z.object({ type: z.literal("edited"), patch: patchSchema }),
  z.object({ type: z.literal("command"), command: frameCommandSchema }),
  z.object({ type: z.literal("view"), view: frameViewSchema }),
  z.object({ type: z.literal("measured"), size: z.object({ width: layoutLength, height: layoutLength }) }),
  z.object({ type: z.literal("settled") }),
  z.object({ type: z.literal("unloaded") }),
]);
export type FrameEvent = z.output<typeof frameEventSchema>;

export interface FrameOptions {
  isEditing: boolean;
  /** Undo and Redo reach the draft outside Edit mode too. */
  hasDraftHistory?: boolean;
  /** The elements whose text comes from a column of a row. Typing into one would replace its variable. */
  boundSelectors: string[];
  /** The other elements that a style edit changes. They are outlined. */
  groupSelector?: string;
}

export interface PatchPreview {
  patch: Patch;
  /** The elements that a style patch with the scope `rule` changes. */
  groupSelector?: string;
  /** The file of an image patch. */
  image?: Blob;
}

/** A message from the studio to the editor script. */
export type FrameRequest =
  | { type: "configure"; options: FrameOptions }
  | { type: "select"; selector: string | null; shouldReveal?: boolean }
  | { type: "preview"; previews: PatchPreview[] }
  | { type: "restructure"; command: StructureCommand }
  | { type: "stop-typing" }
  // A layout of a fixed size is shown as a Render node shows it, and the frame answers with `measured`.
  | { type: "fit-layout" }
  // The frame answers with `settled` once it has loaded and shows `view`, with `selector` selected.
  | { type: "restore"; view: FrameView; selector: string | null; skipsEntrance: boolean };
