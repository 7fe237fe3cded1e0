import { buildSelector } from "../../../render/in-page/selector";
import { loadPageResources } from "../../css/page-resources";
import { type EditSession, NOUNS_BY_TAG, type Target } from "../edit-session";
import { buildTargetSelector } from "../in-page/elements";
import { type GroupFinder, getMatcher } from "./groups";
import { isInteractiveTag, isUtilityClass, SPECIFICITY, type WeightedSelector } from "./selectors";

export interface ElementName {
  /** An id selector or a class selector that matches only the target. */
  selector: WeightedSelector;
  /** The class that must be added to the target. */
  newClass?: string;
}

const IDENTIFIER_PATTERN = /^[a-z][\w-]*$/i;
/** Such a class moves to another element when the page's state changes. */
const STATE_CLASS_PATTERN = /^(is|has|js)-|active|current|selected|open|show|first|last/i;

/** Returns whether a class or an id in the source of `target` can match only that element. */
export function canHaveName({ source, isCloned }: Target): boolean {
  return source !== undefined && !isCloned;
}

/** Names a class after the target's first words and its role, such as `book-wheel-link`. */
async function createClassName({ site, page }: EditSession, { text, tagName, attributes }: Target): Promise<string> {
  const name = (text || attributes.alt || "").normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (name.match(/[a-z]{3,}/g) ?? [])
    .filter((word) => !/^(the|this|and|for|our|your?)$/.test(word))
    .slice(0, 2);
  const noun = NOUNS_BY_TAG[tagName] ?? (/^h\d$/.test(tagName) ? "heading" : tagName.replace(/\W/g, "-"));
  const suggestion = [...words, noun].join("-");
  const isUsable = words.length > 0 && !isUtilityClass(suggestion) && !STATE_CLASS_PATTERN.test(suggestion);
  const baseName = isUsable ? suggestion : `custom-${noun}`;
  const resources = await loadPageResources(site, page.path);
  const [{ stylesheets }, matcher] = [resources, getMatcher(resources)];
  const pageResources = await Promise.all(site.pagePaths.map((path) => loadPageResources(site, path)));
  const isUsed = (className: string): boolean =>
    matcher.isScriptName(className) ||
    stylesheets.some(({ stylesheet }) => stylesheet.text.includes(`.${className}`)) ||
    pageResources.some(({ index }) => index.elementsByKey.has(`.${className}`));
  const candidates = Array.from({ length: 1_000 }, (_, index) => (index === 0 ? baseName : `${baseName}-${index + 1}`));
  return candidates.find((className) => !isUsed(className)) ?? `edited-${noun}-${page.html.length}`;
}

/** Returns a name of the target that nothing else has on any page that loads the stylesheet at `sheetPath`. */
export async function findElementName(
  session: EditSession,
  groups: GroupFinder,
  target: Target,
  sheetPath: string,
): Promise<ElementName> {
  const { page, site, tab } = session;
  if (!target.source || target.isCloned) {
    const text = await tab.callFunction(buildTargetSelector, buildSelector);
    const countSelectors = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
    const specificity = countSelectors(/#/g) * SPECIFICITY.id + countSelectors(/[.:]/g) * SPECIFICITY.class;
    return { selector: { text, specificity } };
  }
  const resources = await loadPageResources(site, page.path);
  const [{ stylesheets }, matcher] = [resources, getMatcher(resources)];
  // A modifier, as in `.button.large`, is meant for other elements too.
  const isModifier = (name: string): boolean =>
    /^\w+$/.test(name) &&
    stylesheets.some(({ stylesheet }) => new RegExp(`[\\w\\]]\\.${name}\\b`).test(stylesheet.text));
  const id = page.getAttributeValue(target.source, "id") ?? "";
  const classes = (page.getAttributeValue(target.source, "class") ?? "")
    .split(/\s+/)
    .filter(
      (name) =>
        !isUtilityClass(name) && !STATE_CLASS_PATTERN.test(name) && !matcher.isScriptName(name) && !isModifier(name),
    );
  // A class comes first, because an id selector would also override the element's hover rules.
  const candidates = [
    ...classes.reverse().map((name) => ({ text: `.${name}`, specificity: SPECIFICITY.class })),
    { text: `#${id}`, specificity: SPECIFICITY.id },
  ];
  for (const selector of candidates) {
    if (selector.text.startsWith("#") && isInteractiveTag(target.tagName)) continue;
    if (IDENTIFIER_PATTERN.test(selector.text.slice(1)) && (await groups.isExclusive([selector.text], sheetPath)))
      return { selector };
  }
  const newClass = await createClassName(session, target);
  return { selector: { text: `.${newClass}`, specificity: SPECIFICITY.class }, newClass };
}

/** Returns the selectors that qualify `name` with the target's tag and its ancestors, least specific first. */
export function listQualifiedSelectors(name: WeightedSelector, target: Target): WeightedSelector[] {
  const { tagName, ancestorIds } = target;
  if (!canHaveName(target)) return [name];
  const tagged = { text: `${tagName}${name.text}`, specificity: name.specificity + SPECIFICITY.tag };
  const selectors = IDENTIFIER_PATTERN.test(tagName) ? [name, tagged] : [name];
  const scopedSelectors = ancestorIds
    .slice(0, 1)
    .flatMap((id) =>
      selectors.map(({ text, specificity }) => ({ text: `#${id} ${text}`, specificity: specificity + SPECIFICITY.id })),
    );
  return [...selectors, ...scopedSelectors];
}
