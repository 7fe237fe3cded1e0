import { formatCount } from "../../../src/core/format";
import { splitWords } from "../reply/words";
import { compareItems, type ItemDifference } from "./compare-items";
import { compareSections, type SectionDifference } from "./compare-sections";
import { type Item, quoteText } from "./elements";
import type { Inventory, Section } from "./inventory";
import { forEachInChunks } from "./inventory";

/** Content of the old page that is removed or modified in the new page. Additions are not reported. */
export interface ContentChange {
  /** A one-sentence description, used in prompts and on the card. */
  description: string;
  /** The removed content or its location, for the check model, which does not receive the page. */
  context: string;
  /** The words that a request may use to refer to the content. */
  name: string;
  /** Identifies the content in a page fragment: a heading, a text or an item's `value`. */
  key: string;
  /** The new value, if the content was replaced. */
  newText?: string;
}

/** A script counts as removed if less than this fraction of its words occurs in the new scripts. */
const SAME_SCRIPT_SIMILARITY = 0.5;
const MAX_NAMED_PARTS = 6;

/**
 * Returns the content changes from `before` to `after`. A removed section, form or script is one change that includes
 * its contents.
 */
export async function findContentChanges(before: Inventory, after: Inventory): Promise<ContentChange[]> {
  const sectionDifferences = await compareSections(before, after);
  const itemDifferences = await compareItems(before, after);
  const removedScripts = findRemovedScripts(before, after);
  const removedItems = new Set(removedScripts);
  for (const { item, replacement } of itemDifferences) if (!replacement) removedItems.add(item);
  const isOwnerRemoved = ({ owner }: Item): boolean =>
    owner !== undefined && (removedItems.has(owner) || isOwnerRemoved(owner));

  const partsBySection = new Map<Section, string[]>();
  for (const { type, section } of sectionDifferences) if (type === "removed") partsBySection.set(section, []);
  /** Returns the part names of the outermost removed section that contains `section`. */
  const findParts = (section: Section | undefined): string[] | undefined =>
    section && (findParts(section.parent) ?? partsBySection.get(section));

  const itemChanges = new Map<string, ContentChange>();
  const removedLabels = new Set<string>();
  const removedNamesBySection = new Map<Section, string[]>();
  await forEachInChunks(itemDifferences, (difference) => {
    const { item, section, replacement } = difference;
    const parts = replacement ? undefined : findParts(section);
    if (isOwnerRemoved(item)) return;
    if (item.kind === "link" && !replacement) removedLabels.add(item.label);
    if (parts) parts.push(formatItemName(item));
    else {
      const change = describeItem(difference);
      itemChanges.set(change.description, change);
      const name = formatItemName(item);
      if (!replacement && !removedNamesBySection.get(section)?.push(name)) removedNamesBySection.set(section, [name]);
    }
  });

  for (const section of partsBySection.keys()) findParts(section.parent)?.unshift(formatSectionName(section));
  const sectionChanges: ContentChange[] = [];
  await forEachInChunks(sectionDifferences, (difference) => {
    const { type, section } = difference;
    if (type === "removed" && findParts(section.parent)) return;
    if (type === "text-removed" && difference.texts.every((text) => removedLabels.has(text.toLowerCase()))) return;
    sectionChanges.push(
      describeSection(difference, partsBySection.get(section) ?? removedNamesBySection.get(section) ?? []),
    );
  });
  const scriptChanges = removedScripts.map(({ name, value }) => ({
    description: `Removed the ${name}.`,
    context: "",
    name: "script",
    key: value,
  }));
  // The anchor of a removed section is not reported separately.
  const removedIds = new Set([...partsBySection.keys()].map(({ id }) => id));
  const anchorChanges = [...after.linkedIds]
    .filter((id) => before.ids.has(id) && !after.ids.has(id) && !removedIds.has(id))
    .map((id) => ({
      description: `Removed the anchor #${id}, which a link points to.`,
      context: "",
      name: "",
      key: id,
    }));
  return [...sectionChanges, ...scriptChanges, ...itemChanges.values(), ...anchorChanges];
}

/** Returns at most `maxCount` descriptions, followed by the number of omitted changes. */
export function listChanges(changes: readonly ContentChange[], maxCount: number): string[] {
  const descriptions = changes.slice(0, maxCount).map(({ description }) => description);
  const omittedCount = changes.length - descriptions.length;
  return omittedCount > 0 ? [...descriptions, `And ${formatCount(omittedCount, "more change")}.`] : descriptions;
}

function findRemovedScripts(before: Inventory, after: Inventory): Item[] {
  const [oldSources, newSources] = [before, after].map(({ scripts }) => new Set(scripts.map(({ value }) => value)));
  const vocabulary = new Set(after.scripts.flatMap(({ value }) => (oldSources?.has(value) ? [] : splitWords(value))));
  return before.scripts.filter(({ value }) => {
    if (newSources?.has(value)) return false;
    const words = [...new Set(splitWords(value))];
    return words.filter((word) => vocabulary.has(word)).length < words.length * SAME_SCRIPT_SIMILARITY;
  });
}

function formatItemName({ kind, name, text }: Item): string {
  if (kind === "figure") return name.replace("figure", () => `figure ${text}`);
  return text && text !== "an embedded file" ? `${name} (${text})` : name;
}

function formatSectionName({ tag, heading, blocks, items }: Section): string {
  const form = tag === "form" && items.find(({ kind }) => kind === "form");
  if (form) return formatItemName(form);
  const noun = /^(nav|header|footer|aside)$/.test(tag)
    ? tag.replace("nav", "navigation")
    : heading
      ? "section"
      : "text";
  return `${noun} ${quoteText(heading || (blocks[0] ?? ""))}`;
}

function joinNames(names: readonly string[]): string {
  const omittedCount = names.length - MAX_NAMED_PARTS;
  return names.slice(0, MAX_NAMED_PARTS).join(", ") + (omittedCount > 0 ? ` and ${omittedCount} more` : "");
}

function describeItem({ item, section, replacement }: ItemDifference): ContentChange {
  const context = section.heading && `It was under the heading ${quoteText(section.heading)}.`;
  const change = { context, name: `${item.name} ${item.text}`, key: item.value };
  if (!replacement) return { ...change, description: `Removed the ${formatItemName(item)}.` };
  const description =
    item.text === replacement.text
      ? `Replaced the ${item.name}.`
      : `Changed the ${item.name} from ${item.text || "nothing"} to ${replacement.text || "nothing"}.`;
  return { ...change, description, newText: replacement.text };
}

function describeSection(difference: SectionDifference, parts: readonly string[]): ContentChange {
  const { heading, blocks, id, tag, items } = difference.section;
  const name = formatSectionName(difference.section);
  if (difference.type === "text-removed") {
    const { texts } = difference;
    const context = [
      heading && `It was under the heading ${quoteText(heading)}.`,
      parts.length > 0 && `It went together with the ${joinNames(parts)}.`,
    ]
      .filter(Boolean)
      .join(" ");
    const description = `Removed the text ${joinNames(texts.map(quoteText))}.`;
    // Multiple texts get an empty `key`, so only the model check can approve their removal.
    const key = texts.length === 1 ? (texts[0] ?? "") : "";
    return { description, context, name: key && `text ${key}`, key };
  }
  const openingText = blocks.length > 0 ? `Its text began ${joinNames(blocks.slice(0, 3).map(quoteText))}.` : "";
  const key = (tag === "form" ? items[0]?.value : heading || blocks[0]) ?? "";
  if (difference.type === "removed") {
    const otherParts = parts.filter((part) => part !== name);
    const context = otherParts.length > 0 ? `${openingText} It held: ${joinNames(otherParts)}.` : openingText;
    return { description: `Removed the ${name}.`, context, name: `${name} ${id}`, key };
  }
  const { replacement } = difference;
  const newText = replacement.blocks[0] ?? "";
  const context = `${openingText} It now reads ${joinNames([replacement.heading, newText].filter(Boolean).map(quoteText))}, in ${formatCount(replacement.blocks.length, "block")} of text instead of ${blocks.length}.`;
  return { description: `Rewrote the ${name}.`, context, name: `${name} ${id}`, key, newText };
}
