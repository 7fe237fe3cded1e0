import type { Declarations, FixRule } from "../types";
import type { SelectorSource } from "./selectors";

/** Trial styles that are applied inline to the live page, and can then be converted to stylesheet rules. */
export interface Patch {
  declarationsByElement: Map<Element, Declarations>;
  /** Applies `declarations` to `element`, and returns a function that undoes the change. */
  setStyles(element: Element, declarations: Declarations): () => void;
  /** Removes all trial styles. */
  reset(): void;
}

export function createPatch(): Patch {
  const declarationsByElement = new Map<Element, Declarations>();
  const originalStyles = new Map<Element, string>();

  function replaceStyles(element: Element, declarations: Declarations | undefined): void {
    const { style } = element as HTMLElement;
    if (!originalStyles.has(element)) originalStyles.set(element, style.cssText);
    style.cssText = originalStyles.get(element) ?? "";
    for (const [property, value] of Object.entries(declarations ?? {})) style.setProperty(property, value, "important");
    if (declarations) declarationsByElement.set(element, declarations);
    else {
      declarationsByElement.delete(element);
      // A script can change the attribute before the next trial.
      originalStyles.delete(element);
    }
  }

  return {
    declarationsByElement,
    setStyles: (element, declarations) => {
      const previousDeclarations = declarationsByElement.get(element);
      replaceStyles(element, { ...previousDeclarations, ...declarations });
      return () => replaceStyles(element, previousDeclarations);
    },
    reset: () => {
      for (const element of [...declarationsByElement.keys()]) replaceStyles(element, undefined);
    },
  };
}

/**
 * Resets `patch` and returns rules with the same effect. Each has the shortest selector that matches only the patched
 * elements and wins the cascade. A declaration is `!important` only if no such selector wins.
 */
export function convertPatchToRules(
  patch: Patch,
  { listSelectors }: SelectorSource,
  sheetElement: HTMLStyleElement,
): FixRule[] {
  const sheet = sheetElement.sheet as CSSStyleSheet;
  const MAX_TRIED_SELECTORS = 8;
  const groups = new Map<string, { declarations: Declarations; elements: Set<Element> }>();
  const expectedValues = new Map<Element, Declarations>();

  /** Reads computed values and not used values, so that the result does not depend on the layout. */
  function readValue(element: Element, property: string): string {
    const { style } = document.createElement("div");
    style.setProperty(property, "initial");
    return [...style].map((longhand) => element.computedStyleMap().get(longhand)).join();
  }

  /** Returns the properties in which `elements` do not get their expected value from the rule. */
  function findOverriddenProperties(selector: string, declarations: Declarations, elements: Element[]): string[] {
    const block = Object.entries(declarations).map(([property, value]) => `${property}:${value}`);
    const index = sheet.insertRule(`${selector}{${block.join(";")}}`, sheet.cssRules.length);
    const properties = Object.keys(declarations).filter((property) =>
      elements.some((element) => readValue(element, property) !== expectedValues.get(element)?.[property]),
    );
    sheet.deleteRule(index);
    return properties;
  }

  function createRule(element: Element, declarations: Declarations, group: Set<Element>): FixRule {
    const exactSelectors: { selector: string; matches: Element[] }[] = [];
    for (const selector of listSelectors(element)) {
      const matches = [...document.querySelectorAll(selector)];
      if (matches.every((match) => group.has(match))) exactSelectors.push({ selector, matches });
      if (exactSelectors.length === MAX_TRIED_SELECTORS) break;
    }
    exactSelectors.sort((a, b) => b.matches.length - a.matches.length);
    const trials = exactSelectors.map(({ selector, matches }) => ({
      selector,
      getOverriddenProperties: (): string[] => findOverriddenProperties(selector, declarations, matches),
    }));
    const winner = trials.find(({ getOverriddenProperties }) => getOverriddenProperties().length === 0);
    if (winner) return { selector: winner.selector, declarations };
    const importantProperties = trials[0]?.getOverriddenProperties() ?? Object.keys(declarations);
    const importantEntries = importantProperties.map((property) => [property, `${declarations[property]} !important`]);
    return {
      selector: trials[0]?.selector ?? (listSelectors(element).at(-1) as string),
      declarations: { ...declarations, ...Object.fromEntries(importantEntries) },
    };
  }

  for (const [element, declarations] of patch.declarationsByElement) {
    const key = JSON.stringify(declarations);
    groups.set(key, { declarations, elements: (groups.get(key)?.elements ?? new Set<Element>()).add(element) });
    const entries = Object.keys(declarations).map((property) => [property, readValue(element, property)]);
    expectedValues.set(element, Object.fromEntries(entries));
  }
  patch.reset();
  return [...groups.values()].flatMap(({ declarations, elements }) => {
    const rules: FixRule[] = [];
    for (const element of elements)
      if (!rules.some(({ selector }) => element.matches(selector)))
        rules.push(createRule(element, declarations, elements));
    return rules;
  });
}
