import { type AttributeSelector, isTraversal, parse, type Selector } from "css-what";
import type { IndexedElement, PageIndex } from "./page-index";
import type { ScriptNames } from "./script-names";

/** The simple selectors between two combinators. `combinator` relates it to the preceding compound. */
interface Compound {
  combinator?: string;
  parts: Selector[];
}

/** Attributes that the browser or a script changes as the visitor interacts. */
const STATE_ATTRIBUTE = /^(aria-.*|open|hidden|disabled|checked|selected|readonly|inert|style|tabindex|value)$/;
/** The conventional state names, which are assumed for a script that is not in the site and so cannot be read. */
const STATE_NAME =
  /^(?:(?:is|has)-)?(?:active|show|showing|shown|hiding|open|opened|collapsed|collapsing|expanded|in|visible|selected|current|scrolled|sticky|loaded|dark|dark-mode|js)$|^data-(?:\w+-)?theme$|-(?:animate|active|open|initialized)$/;
/** No current browser supports these pseudo-classes and pseudo-elements. */
const OBSOLETE_PSEUDO = /^-(ms|o)-/;
const MATCHES_ANY = /^(is|where|matches)$/;
const MIN_PREFIX_LENGTH = 3;

function splitCompounds(selector: Selector[]): Compound[] {
  const compounds: Compound[] = [{ parts: [] }];
  for (const part of selector) {
    if (isTraversal(part)) compounds.push({ combinator: part.type, parts: [] });
    else compounds.at(-1)?.parts.push(part);
  }
  return compounds;
}

/** Returns the key of `part` in `PageIndex.elementsByKey`. A state or a pseudo-element has none. */
function getKey(part: Selector): string | undefined {
  if (part.type === "tag") return part.name.toLowerCase();
  if (part.type === "pseudo" || part.type === "pseudo-element")
    return part.name === "root" ? "html" : part.name.includes("placeholder") ? "[placeholder" : undefined;
  if (part.type !== "attribute" || STATE_ATTRIBUTE.test(part.name)) return undefined;
  if (part.name === "class" && part.action === "element") return `.${part.value}`;
  return part.name === "id" && part.action === "equals" ? `#${part.value}` : `[${part.name.toLowerCase()}`;
}

/** Whether `part` refers to particular elements of the page, rather than to any element of a type. */
function identifiesElement(part: Selector): boolean {
  return /^([.#]|html$|body$)/.test(getKey(part) ?? "");
}

function matchesValue({ action, value: expectedValue }: AttributeSelector, actualValue: string): boolean {
  const [actual, expected] = [actualValue.toLowerCase(), expectedValue.toLowerCase()];
  if (action === "equals") return actual === expected;
  if (action === "element") return actual.split(/\s+/).includes(expected);
  if (action === "start" || action === "hyphen") return actual.startsWith(expected);
  return action === "end" ? actual.endsWith(expected) : actual.includes(expected);
}

function matchesPart(element: IndexedElement, part: Selector): boolean {
  if (part.type !== "attribute")
    return getKey(part) === "[placeholder" ? "placeholder" in element.attributes : element.tag === getKey(part);
  const value = element.attributes[part.name.toLowerCase()];
  return value !== undefined && matchesValue(part, value);
}

/**
 * Decides whether a selector can match an element of a page in any state. It errs towards true: pseudo-classes are
 * assumed to hold, and a script is assumed to add any name that it mentions.
 */
export class SelectorMatcher {
  readonly #results = new Map<string, boolean>();
  readonly #prefixes: string[];

  constructor(
    private readonly index: PageIndex,
    private readonly scripts: readonly ScriptNames[],
    private readonly hasUnreadableScript: boolean,
  ) {
    this.#prefixes = scripts.flatMap(({ names }) =>
      [...names].filter((name) => name.length >= MIN_PREFIX_LENGTH && /^[a-z][\w-]*[-_]$/i.test(name)),
    );
  }

  canMatch(selectorList: string): boolean {
    let result = this.#results.get(selectorList);
    if (result === undefined) {
      try {
        result = parse(selectorList).some((selector) => this.#canMatchSelector(selector));
      } catch {
        // The browser may support syntax that css-what does not.
        result = true;
      }
      this.#results.set(selectorList, result);
    }
    return result;
  }

  isScriptName(name: string): boolean {
    return (
      this.scripts.some(({ names }) => names.has(name)) ||
      this.#prefixes.some((prefix) => name.startsWith(prefix)) ||
      (this.hasUnreadableScript && STATE_NAME.test(name))
    );
  }

  #canMatchSelector(selector: Selector[]): boolean {
    const hasImpossibleArgument = selector.some(
      (part) =>
        part.type === "pseudo" &&
        MATCHES_ANY.test(part.name) &&
        Array.isArray(part.data) &&
        !part.data.some((argument) => this.#canMatchSelector(argument)),
    );
    if (hasImpossibleArgument || selector.some((part) => "name" in part && OBSOLETE_PSEUDO.test(part.name)))
      return false;
    const compounds = splitCompounds(selector).map(({ combinator, parts }) => {
      const staticParts = parts.filter((part) => !this.#isAddedByScript(part));
      const isCreatable = staticParts.length < parts.length && !staticParts.some(identifiesElement);
      return { combinator, parts: staticParts, isCreatable };
    });
    // A script can move any element into one that it creates, so the combinators from that one on are ignored.
    const creatableIndex = compounds.findIndex(({ isCreatable }) => isCreatable);
    const staticCount = creatableIndex < 0 ? compounds.length : creatableIndex;
    return (
      this.#matchesDocument(compounds.slice(0, staticCount)) &&
      compounds.slice(staticCount).every(({ parts }) => this.#findElements(parts).length > 0)
    );
  }

  #isAddedByScript(part: Selector): boolean {
    const key = getKey(part);
    if (key === undefined) return false;
    if (part.type === "tag") return this.scripts.some(({ tags }) => tags.has(key));
    if (part.type !== "attribute")
      return key === "[placeholder" && this.scripts.some(({ tags }) => tags.has("input") || tags.has("textarea"));
    if (part.name.startsWith("data-") || part.action === "exists") return this.isScriptName(part.name);
    return this.isScriptName(part.value.trim());
  }

  #findElements(parts: readonly Selector[]): IndexedElement[] {
    const keyedParts = parts.filter((part) => getKey(part) !== undefined);
    const [candidates = []] = ["*", ...keyedParts.map(getKey)]
      .map((key) => this.index.elementsByKey.get(key ?? "") ?? [])
      .sort((a, b) => a.length - b.length);
    if (keyedParts.length === 0) return candidates;
    return candidates.filter((element) => keyedParts.every((part) => matchesPart(element, part)));
  }

  #matchesDocument(compounds: readonly Compound[]): boolean {
    const hasMissingKey = compounds.some(({ parts }) =>
      parts.some((part) => !this.index.elementsByKey.has(getKey(part) ?? "*")),
    );
    if (hasMissingKey) return false;
    let matches: IndexedElement[] = [];
    for (const { combinator, parts } of compounds) {
      const candidates = this.#findElements(parts);
      matches = combinator ? candidates.filter(createRelationTest(combinator, matches)) : candidates;
      if (matches.length === 0) return false;
    }
    return true;
  }
}

/** Returns a test of whether `combinator` relates one of `elements` to an element. The order of siblings is ignored. */
function createRelationTest(
  combinator: string,
  elements: readonly IndexedElement[],
): (element: IndexedElement) => boolean {
  const isSibling = combinator === "adjacent" || combinator === "sibling";
  const parents = new Set(isSibling ? elements.map(({ parent }) => parent) : elements);
  return ({ parent }) => {
    let ancestor = parent;
    while (combinator === "descendant" && ancestor && !parents.has(ancestor)) ancestor = ancestor.parent;
    return ancestor !== undefined && parents.has(ancestor);
  };
}
