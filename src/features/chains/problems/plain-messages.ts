import { formatCount } from "../../../core/format";
import type { Finding } from "../../../core/iteration/capture";
import type { ChainEntry } from "../../../core/iteration/chain-entries";

/** axe-core's messages name markup, which suits the code model. The first pattern that matches one replaces it. */
const ACCESSIBILITY_MESSAGES: [pattern: RegExp, message: string][] = [
  [/^Links must have discernible/, "A link has no words, so a screen reader cannot say where it leads."],
  [
    /buttons must have (discernible|alternative)/i,
    "A button has no words, so a screen reader cannot say what it does.",
  ],
  [
    /(Images|image role|"image"\] elements) must have alternative/,
    "An image has no description for people who cannot see it.",
  ],
  [
    /^(Form elements must have labels|Select element must)/,
    "A form field has no label, so a screen reader cannot say what it is for.",
  ],
  [/^Frames must have an accessible/, "An embedded frame has no title for screen readers."],
  [/^<html> element must have a/, "The page does not state its language, so a screen reader may mispronounce it."],
  [/^Documents must have <title>/, "The page has no title for the browser’s tab."],
  [/^Zooming and scaling/, "The page stops visitors from zooming in on a phone."],
  [/^Links must be distinguishable/, "A link differs from the text around it only in colour."],
  [/^Scrollable region/, "An area that scrolls cannot be reached with the keyboard."],
  [/^Interactive controls must not be nested/, "One control is inside another, which confuses screen readers."],
  [/^<(ul|li|dl|dt)> /, "A list is built in a way that screen readers cannot follow."],
];

/** Returns the message of `finding` in a designer's words. */
export function getPlainMessage({ kind, message, element }: Finding): string {
  // The message gives only a size, so several of them cannot be told apart.
  const targetText = kind === "tap-target" && /“.+”/.exec(element ?? "")?.[0];
  if (targetText) return message.replace(/^An? (.+ px) target/, (_, size: string) => `${targetText} (${size})`);
  if (kind !== "accessibility") return message;
  return ACCESSIBILITY_MESSAGES.find(([pattern]) => pattern.test(message))?.[1] ?? message;
}

/** For a review file, in which a missing font or image would look like a part of the design. */
export function describeMissingFiles({ capture, path }: Pick<ChainEntry, "capture" | "path">): string {
  const fileCount = capture?.findings.filter(({ kind }) => kind === "failed-request").length;
  return fileCount
    ? ` Look at it first: ${formatCount(fileCount, "file")} of ${path} did not load for its screenshots.`
    : "";
}
