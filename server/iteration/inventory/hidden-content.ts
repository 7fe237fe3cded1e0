import type { ContentChange } from "./changes";
import { quoteText } from "./elements";
import type { Inventory } from "./inventory";

const MAX_QUOTED_TEXTS = 4;

function removeWhitespace(text: string): string {
  return text.replace(/[\s\u00ad\u200b·]+/g, "");
}

/**
 * Returns one change for each section of `inventory` that has text in `newlyHiddenTexts`. Text that the earlier page
 * did not have, such as a new menu that starts closed, is not a change.
 */
export function findHiddenContent(inventory: Inventory, newlyHiddenTexts: readonly string[]): ContentChange[] {
  const hiddenTexts = newlyHiddenTexts.filter((text) => /[\p{L}\p{N}]{2}/u.test(text));
  if (hiddenTexts.length === 0) return [];
  const hiddenKeys = hiddenTexts.map(removeWhitespace);
  return inventory.sections.flatMap(({ heading, blocks, items }) => {
    const figures = items.filter(({ kind }) => kind === "figure").map(({ text }) => text);
    const texts = [heading, ...blocks, ...figures].filter((text) => {
      const key = removeWhitespace(text);
      // A block with inline markup has several text nodes, so a long enough part identifies it.
      return hiddenKeys.some((hiddenKey) => hiddenKey.length * 3 >= key.length && key.includes(hiddenKey));
    });
    if (texts.length === 0) return [];
    const quotedTexts = texts.slice(0, MAX_QUOTED_TEXTS).map(quoteText).join(", ");
    const suffix = texts.length > MAX_QUOTED_TEXTS ? ` and ${texts.length - MAX_QUOTED_TEXTS} more` : "";
    const description = `Hid the text ${quotedTexts}${suffix} at every width.`;
    const context = heading && `It was under the heading ${quoteText(heading)}.`;
    return { description, context, name: `section text ${heading}`, key: heading };
  });
}
