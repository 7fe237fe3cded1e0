import { splitWords } from "../reply/words";
import type { Inventory, Section } from "./inventory";
import { forEachInChunks } from "./inventory";

export type SectionDifference =
  | { type: "removed"; section: Section }
  | { type: "rewritten"; section: Section; replacement: Section }
  | { type: "text-removed"; section: Section; texts: string[] };

/** A text with at least this similarity to the new page counts as copyedited, split, merged or moved. */
const SAME_TEXT_SIMILARITY = 0.7;
/** A section with a lower similarity than this counts as rewritten. */
const SAME_SECTION_SIMILARITY = 1 / 3;
/** A text up to this length is a label, which a layout change may merge or reword. */
const MAX_LABEL_LENGTH = 40;
const MAX_LOOKAHEAD = 5;
const HEADING_PREFIX = "\0";

/** Returns the fraction of `text`, weighted by word length, whose words are in `vocabulary`. */
function computeSimilarity(text: string, vocabulary: { has(word: string): boolean }): number {
  const words = splitWords(text);
  return words.length === 0 ? 1 : sumLengths(words.filter((word) => vocabulary.has(word))) / sumLengths(words);
}

function sumLengths(texts: readonly string[]): number {
  return texts.reduce((sum, text) => sum + text.length, 0);
}

function hasText({ heading, blocks }: Section): boolean {
  return heading !== "" || blocks.length > 0;
}

/** `HEADING_PREFIX` prevents a removed heading from matching a menu link with the same text. */
function getHeadingKey({ heading }: Section): string {
  return heading && HEADING_PREFIX + heading;
}

function* listTexts(sections: readonly Section[]): Generator<[string, Section]> {
  for (const section of sections) {
    if (section.heading) yield [getHeadingKey(section), section];
    for (const block of section.blocks) yield [block, section];
  }
}

export async function compareSections(before: Inventory, after: Inventory): Promise<SectionDifference[]> {
  const [oldSections, newSections] = [before.sections.filter(hasText), after.sections.filter(hasText)];
  const sectionByText = new Map<string, Section>();
  await forEachInChunks(listTexts(newSections), ([text, section]) => sectionByText.set(text, section));
  const [oldTexts, similarities] = [new Set<string>(), new Map<string, number>()];
  await forEachInChunks(listTexts(oldSections), ([text]) => {
    oldTexts.add(text);
    if (!sectionByText.has(text)) similarities.set(text, 0);
  });
  if (similarities.size === 0) return [];

  // Exclude unchanged paragraphs, or a deleted paragraph would match the words of a similar one.
  const sectionByWord = new Map<string, Section | undefined>();
  const addWords = (text: string, section?: Section): void => {
    for (const word of splitWords(text)) sectionByWord.set(word, sectionByWord.get(word) ?? section);
  };
  await forEachInChunks(sectionByText, ([text, section]) => oldTexts.has(text) || addWords(text, section));
  const oldScripts = new Set(before.scripts.map(({ value }) => value));
  for (const { value } of after.scripts) if (!oldScripts.has(value)) addWords(value);
  await forEachInChunks(similarities.keys(), (text) => {
    // Also match `after.labels`: a row of links may have become a list, or a button's text an accessible name.
    const isInNewPage = (word: string): boolean =>
      sectionByWord.has(word) || (after.labels.has(word) && !text.startsWith(HEADING_PREFIX));
    similarities.set(text, after.labels.has(text.toLowerCase()) ? 1 : computeSimilarity(text, { has: isInNewPage }));
  });

  const getSimilarity = (text: string): number => similarities.get(text) ?? 1;
  const getMeanSimilarity = (texts: string[]): number =>
    texts.reduce((sum, text) => sum + text.length * getSimilarity(text), 0) / Math.max(1, sumLengths(texts));
  const sectionById = new Map(newSections.map((section) => [section.id, section]));
  const counterparts = await pairSections(oldSections, newSections, (section) => {
    const { id, blocks } = section;
    const heading = getHeadingKey(section);
    const exactMatch = (id && sectionById.get(id)) || sectionByText.get(heading);
    if (exactMatch || getMeanSimilarity([heading, ...blocks]) < SAME_TEXT_SIMILARITY) return exactMatch;
    const text = findLongest([heading, ...blocks]);
    return (
      sectionByText.get(text) ??
      sectionByWord.get(findLongest(splitWords(text).filter((word) => sectionByWord.has(word))))
    );
  });

  // The reworded text of a split section is in unpaired sections under the same root.
  const pairedSections = new Set(counterparts.values());
  const unpairedBlocks = new Map<Section, string[][]>();
  await forEachInChunks(newSections, (section) => {
    if (pairedSections.has(section)) return;
    const root = getRoot(section);
    if (!unpairedBlocks.get(root)?.push(section.blocks)) unpairedBlocks.set(root, [section.blocks]);
  });

  const differences: SectionDifference[] = [];
  await forEachInChunks(oldSections, (section) => {
    const { blocks } = section;
    const heading = getHeadingKey(section);
    const counterpart = counterparts.get(section);
    const changedBlocks = blocks.filter((text) => similarities.has(text) && !after.labels.has(text.toLowerCase()));
    const missingBlocks = changedBlocks.filter((text) => getSimilarity(text) < SAME_TEXT_SIMILARITY);
    const isHeadingMissing = getSimilarity(heading) < SAME_TEXT_SIMILARITY;
    if (missingBlocks.length === 0 && !isHeadingMissing) return;
    if (!counterpart) {
      const isPartial = !isHeadingMissing && getMeanSimilarity([heading, ...blocks]) >= SAME_TEXT_SIMILARITY;
      differences.push(
        isPartial ? { type: "text-removed", section, texts: missingBlocks } : { type: "removed", section },
      );
      return;
    }
    const nearbyBlocks = unpairedBlocks.get(getRoot(counterpart))?.slice(0, MAX_LOOKAHEAD) ?? [];
    const addedBlocks = [counterpart.blocks, ...nearbyBlocks].flat().filter((text) => !oldTexts.has(text));
    const isShortened =
      addedBlocks.length < changedBlocks.length ||
      3 * sumLengths(addedBlocks) < sumLengths(changedBlocks) - MAX_LABEL_LENGTH;
    const hasNewHeading = counterpart.heading !== "" && !oldTexts.has(getHeadingKey(counterpart));
    const texts = [
      ...(isHeadingMissing && !hasNewHeading ? [section.heading] : []),
      ...(isShortened ? missingBlocks.sort((a, b) => getSimilarity(a) - getSimilarity(b)) : []),
    ];
    const isRewritten =
      addedBlocks.length > 0 &&
      sumLengths(blocks) > MAX_LABEL_LENGTH &&
      getMeanSimilarity(blocks) < SAME_SECTION_SIMILARITY;
    if (isRewritten) differences.push({ type: "rewritten", section, replacement: counterpart });
    else if (texts.length > 0) differences.push({ type: "text-removed", section, texts });
  });
  return differences;
}

function getRoot(section: Section): Section {
  return section.parent ? getRoot(section.parent) : section;
}

function findLongest(texts: readonly string[]): string {
  return texts.reduce((longest, text) => (text.length > longest.length ? text : longest), "");
}

/**
 * Pairs sections by `findByContent`, then pairs each remaining old section with an unpaired new section by position.
 */
async function pairSections(
  oldSections: readonly Section[],
  newSections: readonly Section[],
  findByContent: (section: Section) => Section | undefined,
): Promise<Map<Section, Section | undefined>> {
  const counterparts = new Map<Section, Section | undefined>();
  await forEachInChunks(oldSections, (section) => counterparts.set(section, findByContent(section)));
  const pairedSections = new Set(counterparts.values());
  const indexes = new Map(newSections.map((section, index) => [section, index]));
  let nextIndex = 0;
  await forEachInChunks(oldSections, (section) => {
    const candidates = newSections.slice(nextIndex, nextIndex + MAX_LOOKAHEAD);
    const counterpart =
      counterparts.get(section) ??
      candidates.find((candidate) => !pairedSections.has(candidate) && !candidate.heading === !section.heading);
    if (!counterpart) return;
    counterparts.set(section, counterpart);
    pairedSections.add(counterpart);
    nextIndex = (indexes.get(counterpart) ?? 0) + 1;
  });
  return counterparts;
}
