import type { PatchPreview, SelectedElement } from "../../core/editing/frame-messages";
import type { Patch } from "../../core/editing/patch";
import { truncateText } from "../../core/format";

/** One action of the user, which is applied whole or not at all. */
export interface Edit {
  /** Consecutive edits with the same key replace each other until the gesture ends. Without one, it is sent at once. */
  gestureKey?: string;
  /** The edit as an instruction, which is the text of the comment that it can become. */
  instruction: string;
  patches: Patch[];
  /** It was made in the page, which therefore shows it already. */
  isShown?: boolean;
  /** The default shows `patches`. */
  previews?: PatchPreview[];
}

const ELEMENT_KINDS: [pattern: RegExp, kind: string][] = [
  [/^h[1-6]$/, "Heading"],
  [/^a$/, "Link"],
  [/^p$/, "Paragraph"],
  [/^(img|image|picture|svg)$/, "Image"],
  [/^(ul|ol|dl)$/, "List"],
  [/^li$/, "List item"],
  [/^(input|textarea|select)$/, "Field"],
  [/^nav$/, "Navigation"],
  [/^body$/, "Page"],
];

/** Returns a name such as `Link “Book a wheel”`. */
export function getElementName({ tagName, text, alt, hasOwnText }: SelectedElement): string {
  const isNamedByTag = /^(button|section|header|footer|article|form|label|table|video|figure)$/.test(tagName);
  const tagKind = isNamedByTag && tagName.replace(/^./, (letter) => letter.toUpperCase());
  const kind =
    ELEMENT_KINDS.find(([pattern]) => pattern.test(tagName))?.[1] || tagKind || (hasOwnText ? "Text" : "Box");
  const content = tagName === "body" ? "" : (alt || text).replaceAll("\n", " ");
  return content ? `${kind} “${truncateText(content, 40)}”` : kind;
}

export function createTextEdit(selector: string, text: string): Edit {
  return {
    gestureKey: `text ${selector}`,
    instruction: `Change the text to “${text}”.`,
    patches: [{ type: "text", selector, text }],
  };
}

export function createAttributeEdit(selector: string, name: string, value: string): Edit {
  return {
    gestureKey: `attribute ${name} ${selector}`,
    instruction: `Set its ${name} to “${value}”.`,
    patches: [{ type: "attribute", selector, name, value }],
  };
}

/** Returns the edit for a patch that the frame has made and already shows. The frame makes no other types. */
export function createFrameEdit(patch: Patch): Edit | undefined {
  const edit = { patches: [patch], isShown: true };
  if (patch.type === "text") return { ...createTextEdit(patch.selector, patch.text), ...edit };
  if (patch.type === "remove") return { ...edit, instruction: "Delete this." };
  if (patch.type === "duplicate") return { ...edit, instruction: "Duplicate this." };
  if (patch.type === "move") return { ...edit, instruction: `Swap this with the element ${patch.direction} it.` };
  return undefined;
}
