import type { Element } from "../../sites/markup";
import type { PageChange } from "./carry-markup";
import {
  getAttribute,
  getChildren,
  getNodeText,
  getStyleClasses,
  isElement,
  isRegion,
  listElements,
  type ParsedPage,
} from "./parsed-page";

const MAX_NAME_WORDS = 5;
const MIN_NAME_LENGTH = 3;
const MAX_COMPARED_TEXTS = 300;

/** What a change did outside the shared parts of its page that other pages may need too. */
export interface ContentChanges {
  /** The signatures of the elements that were given other classes, inline styles or tags. */
  restyledSignatures: Set<string>;
  /** The names that were replaced in every place. */
  replacedNames: string[];
  /** The keys of the scripts, and of the elements above the header, that were added. */
  addedKeys: string[];
}

/** Returns a selector-like key, such as `a.button.large`. */
function getSignature(element: Element): string {
  const properties = getAttribute(element, "style")?.match(/[\w-]+(?=\s*:[^/])/g) ?? [];
  return (
    [element.tagName, ...getStyleClasses(element).sort()].join(".") +
    (properties.length > 0 ? ` ${properties.sort()}` : "")
  );
}

function countSignatures({ contentElements, body }: ParsedPage): Map<string, number> {
  const counts = new Map<string, number>();
  for (const signature of contentElements.filter((element) => element !== body).map(getSignature))
    counts.set(signature, (counts.get(signature) ?? 0) + 1);
  return counts;
}

/** An element that was only removed, or only added, is content and not a look, so both must have happened. */
function findRestyledSignatures({ before, after }: PageChange): Set<string> {
  const [beforeCounts, afterCounts] = [countSignatures(before), countSignatures(after)];
  const splitSignature = (signature: string): string[] => signature.replace(/ .*/, "").split(".");
  const newSignatures = [...afterCounts.keys()].filter((signature) => !beforeCounts.has(signature)).map(splitSignature);
  const isRestyled = (signature: string, count: number): boolean => {
    const afterCount = afterCounts.get(signature) ?? 0;
    if (afterCount >= count || newSignatures.length === 0) return false;
    const [tagName, ...classes] = splitSignature(signature);
    if (classes.length === 0) return newSignatures.some(([otherTagName]) => otherTagName === tagName);
    return afterCount === 0 || newSignatures.some((parts) => classes.some((name) => parts.includes(name, 1)));
  };
  return new Set([...beforeCounts].flatMap(([signature, count]) => (isRestyled(signature, count) ? signature : [])));
}

/** Returns each text as its words, joined and enclosed by spaces. */
function listTexts({ root }: ParsedPage): string[] {
  return listElements(root, ({ tagName }) => tagName === "script" || tagName === "style")
    .flatMap((element) => getChildren(element).filter((node) => node.nodeName === "#text"))
    .map(
      (node) =>
        ` ${
          getNodeText(node)
            .match(/[\p{L}\p{N}]+/gu)
            ?.join(" ") ?? ""
        } `,
    );
}

/** Returns the words of both texts that remain without the start and the end that they share. */
function trimSharedWords(oldText: string, newText: string): { oldWords: string[]; newWords: string[] } {
  const [oldWords, newWords] = [oldText.trim().split(" "), newText.trim().split(" ")];
  while (oldWords.length > 0 && oldWords[0] === newWords[0]) for (const words of [oldWords, newWords]) words.shift();
  while (oldWords.length > 0 && oldWords.at(-1) === newWords.at(-1))
    for (const words of [oldWords, newWords]) words.pop();
  return { oldWords, newWords };
}

/** A name is a short, capitalized phrase that the page had at least twice and no longer has. */
function findReplacedNames({ before, after }: PageChange): string[] {
  const [beforeTexts, afterTexts] = [listTexts(before), listTexts(after)];
  const subtractTexts = (texts: string[], otherTexts: Set<string>): string[] =>
    [...new Set(texts)].filter((text) => !otherTexts.has(text)).slice(0, MAX_COMPARED_TEXTS);
  const countTexts = (texts: string[], phrase: string): number =>
    texts.filter((text) => text.includes(` ${phrase} `)).length;
  const addedTexts = subtractTexts(afterTexts, new Set(beforeTexts));
  const replacements = subtractTexts(beforeTexts, new Set(afterTexts)).flatMap((text) => {
    const candidates = addedTexts.map((addedText) => trimSharedWords(text, addedText));
    return candidates.sort((a, b) => a.oldWords.length - b.oldWords.length).slice(0, 1);
  });
  const names = new Set<string>();
  for (const { oldWords, newWords } of replacements) {
    const name = oldWords.join(" ");
    if (oldWords.length > MAX_NAME_WORDS || name.length < MIN_NAME_LENGTH || /^\p{Ll}/u.test(name)) continue;
    if (newWords.length > 0 && countTexts(beforeTexts, name) >= 2 && countTexts(afterTexts, name) === 0)
      names.add(name);
  }
  return [...names];
}

function listScripts({ contentElements }: ParsedPage): Element[] {
  return contentElements.filter(({ tagName }) => tagName === "script");
}

/** Returns the scripts that were added to the body, and the elements that were added above a header at its top. */
function findSiteWideAdditions({ before, after }: PageChange): Element[] {
  const [firstElement] = getChildren(before.body).filter(isElement);
  const children = getChildren(after.body).filter(isElement);
  const topElements =
    firstElement && isRegion(firstElement) ? children.slice(0, Math.max(children.findIndex(isRegion), 0)) : [];
  const earlierKeys = listScripts(before).map((script) => before.getKey(script, after.path));
  const scripts = listScripts(after).length > earlierKeys.length ? listScripts(after) : [];
  return [...topElements, ...scripts.filter((script) => !earlierKeys.includes(after.getKey(script, after.path)))];
}

export function summarizeContentChanges(change: PageChange): ContentChanges {
  const { after } = change;
  return {
    restyledSignatures: findRestyledSignatures(change),
    replacedNames: findReplacedNames(change),
    addedKeys: findSiteWideAdditions(change).map((element) => after.getKey(element, after.path)),
  };
}

/** Returns the replaced names that `target` still has. */
export function findOutdatedNames({ replacedNames }: ContentChanges, target: ParsedPage): string[] {
  const texts = replacedNames.length > 0 ? listTexts(target) : [];
  return replacedNames.filter((name) => texts.some((text) => text.includes(` ${name} `)));
}

/** Returns one sentence on how `target` lacks the `changes` of the page at `sourcePath`, or undefined if it does not. */
export function describeContentDifference(
  changes: ContentChanges,
  sourcePath: string,
  target: ParsedPage,
): string | undefined {
  const { restyledSignatures, addedKeys } = changes;
  const signature = [...countSignatures(target).keys()].find((candidate) => restyledSignatures.has(candidate));
  if (signature)
    return `It has elements that were restyled in the HTML of ${sourcePath}, such as ${signature.replace(/ .*/, "")}.`;
  const [name] = findOutdatedNames(changes, target);
  if (name) return `It still says “${name}”, which was replaced in ${sourcePath}.`;
  if (addedKeys.length === 0 || target.regions.length === 0) return undefined;
  const targetKeys = [...getChildren(target.body), ...listScripts(target)].map((node) =>
    target.getKey(node, sourcePath),
  );
  const hasAdditions = addedKeys.every((key) => targetKeys.includes(key));
  return hasAdditions ? undefined : `It lacks a script or a top bar that was added to ${sourcePath}.`;
}
