import { isTraversal, parse, type Selector, SelectorType, stringify } from "css-what";
import type { Theme } from "../../../../src/core/editing/theme";
import { loadPageResources } from "../../css/page-resources";
import { SelectorMatcher } from "../../css/selector-matcher";
import { escapeCss } from "../../escape";
import type { Element } from "../../markup";
import type { Site } from "../../site";
import { listVariableNames } from "../source/css-declarations";
import { listStyleValues, type StyleValue } from "./style-values";
import { buildTheme } from "./theme";
import { listThemeTokens } from "./theme-tokens";

const MAX_SELECTOR_COUNT = 20;
/** The other pseudo-classes depend on a state, and so would match nothing in the page as it loads. */
const STRUCTURAL_PSEUDO_PATTERN = /^(root|not|is|where|has|empty|lang|(first|last|only|nth)-.*)$/;

export interface PageTheme extends Pick<Theme, "colors" | "fonts"> {
  /** By `getValueKey`: the selectors of the elements that have the value in some state. */
  selectors: Map<string, string[]>;
}

export function getValueKey(type: "color" | "font", value: string): string {
  return `${type} ${value.toLowerCase()}`;
}

function removeStates(selector: Selector[]): Selector[] {
  return selector.flatMap((part, index): Selector[] => {
    const isState =
      part.type === "pseudo-element" || (part.type === "pseudo" && !STRUCTURAL_PSEUDO_PATTERN.test(part.name));
    if (!isState) return [part];
    const previousPart = selector[index - 1];
    return previousPart && !isTraversal(previousPart) ? [] : [{ type: SelectorType.Universal, namespace: null }];
  });
}

function listRuleSelectors(prelude: string): string[] {
  try {
    return /^(from|to)\b/.test(prelude) ? [] : parse(prelude).map((selector) => stringify([removeStates(selector)]));
  } catch {
    // An at-rule, a keyframe's percentage or a nested selector.
    return [];
  }
}

function buildElementSelector(element: Element): string {
  const { tagName, attrs, parentNode } = element;
  const id = attrs.find(({ name }) => name === "id")?.value ?? "";
  if (/^[a-z][\w-]*$/i.test(id)) return `#${id}`;
  if (tagName === "body" || !parentNode || !("tagName" in parentNode)) return tagName;
  const index = parentNode.childNodes.filter((node) => node.nodeName === tagName).indexOf(element);
  return `${buildElementSelector(parentNode)} > ${tagName}:nth-of-type(${index + 1})`;
}

/** Returns a function that yields the selectors of the elements that a value styles, also through variables. */
function createSelectorFinder(values: readonly StyleValue[]): (sources: StyleValue[]) => Generator<string> {
  const usesByVariable = new Map<string, StyleValue[]>();
  for (const source of values)
    for (const name of listVariableNames(source.value))
      if (!usesByVariable.get(name)?.push(source)) usesByVariable.set(name, [source]);
  return function* (initialSources): Generator<string> {
    const sources = new Set(initialSources);
    for (const { property, selector, element, svgPath } of sources) {
      if (svgPath) {
        const fileName = svgPath.replace(/.*\//, "");
        yield `[src*="${escapeCss(fileName)}"]`;
        for (const use of values) if (use.value.includes(fileName)) sources.add(use);
      } else if (property.startsWith("--")) for (const use of usesByVariable.get(property) ?? []) sources.add(use);
      else yield* element ? [buildElementSelector(element)] : listRuleSelectors(selector ?? "");
    }
  };
}

/** Reads the colors and fonts of one page from its source, with their elements. It renders nothing. */
export async function readPageTheme(site: Site, path: string): Promise<PageTheme> {
  const values = (await listStyleValues(site, [path])).filter(({ isUsed }) => isUsed);
  const matcher = new SelectorMatcher((await loadPageResources(site, path)).index, [], false);
  const findSelectors = createSelectorFinder(values);
  const sourcesByKey = new Map<string, StyleValue[]>();
  for (const type of ["color", "font"] as const)
    for (const { source, token } of listThemeTokens(values, type)) {
      const key = getValueKey(type, token.value);
      if (!sourcesByKey.get(key)?.push(source)) sourcesByKey.set(key, [source]);
    }

  function selectMatches(sources: StyleValue[]): string[] {
    const [matches, others] = [new Set<string>(), new Set<string>()];
    for (const selector of findSelectors(sources)) {
      (matcher.canMatch(selector) ? matches : others).add(selector);
      if (matches.size === MAX_SELECTOR_COUNT) break;
    }
    // Without a match in the source, the value is on an element or a class that a script adds.
    return [...(matches.size > 0 ? matches : others)].slice(0, MAX_SELECTOR_COUNT);
  }
  const { colors, fonts } = buildTheme(values);
  return {
    colors,
    fonts,
    selectors: new Map([...sourcesByKey].map(([key, sources]) => [key, selectMatches(sources)])),
  };
}
