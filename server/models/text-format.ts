import { truncateText } from "../../src/core/format";
import type { Part } from "./types";

/** Collapses the whitespace in `text` and truncates it to `maxLength` characters. */
export function createExcerpt(text: string, maxLength = 160): string {
  return truncateText(text.trim().replace(/\s+/g, " "), maxLength);
}

/** Formats `parts` as plain text for display to the designer. */
export function formatTranscript(parts: readonly Part[]): string {
  return parts.map((part) => ("text" in part ? part.text : "[picture]")).join("\n\n");
}
