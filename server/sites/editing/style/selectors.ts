import type { ElementState } from "../../../../src/core/editing/patch";

/** A selector with its specificity as one number, so that specificities can be added and compared. */
export interface WeightedSelector {
  text: string;
  specificity: number;
}

export const SPECIFICITY = { id: 1e6, class: 1e3, tag: 1 };
/** Matches the pseudo-classes of user interaction, and not an escaped colon in a class name. */
export const STATE_PATTERN = String.raw`(?<!\\):(?:hover|focus-visible|focus-within|focus|active|visited|link)(?![\w-])`;
const PSEUDO_ELEMENT_PATTERN = /(?<!\\)(::[\w-]+(\([^)]*\))?|:(before|after|first-line|first-letter)(?![\w-]))/;
/** The name of such a class states its declaration, so changing that would make the name false. */
const UTILITY_CLASS_PATTERN =
  /^(-?[mp][trblxyse]?|g[xy]?|[wh]|d|text|bg|font|f[ws]|lh|col|gap|rounded|border|justify|align|items|leading|tracking|fa|\w+\\?:\w+)-/;

export function isUtilityClass(name: string): boolean {
  return UTILITY_CLASS_PATTERN.test(name);
}

export function isInteractiveTag(tagName: string): boolean {
  return /^(a|button|input|select|textarea|summary)$/.test(tagName);
}

export function hasPseudoElement(selector: string): boolean {
  return PSEUDO_ELEMENT_PATTERN.test(selector);
}

/** Returns a selector for the elements that `selector` styles in any state, directly or through a pseudo-element. */
export function removeStates(selector: string): string {
  const state = String.raw`:not\(${STATE_PATTERN}\)|${STATE_PATTERN}|${PSEUDO_ELEMENT_PATTERN.source}`;
  return selector.replace(new RegExp(`(?:${state})+`, "g"), (match) =>
    // A state that is a whole compound selector matches any element.
    /[^\s>+~(,]/.test(selector[selector.indexOf(match) - 1] ?? "") ? "" : "*",
  );
}

export function hasState(selector: string, state: ElementState): boolean {
  return new RegExp(String.raw`(?<!\\|:not\():${state}`).test(selector);
}

/** Returns `selector` limited to `state`. Dark mode is a media query, and does not change the selector. */
export function addState({ text, specificity }: WeightedSelector, state: ElementState): WeightedSelector {
  if (state === "default" || state === "dark" || hasState(text, state)) return { text, specificity };
  return { text: `${text}:${state}`, specificity: specificity + SPECIFICITY.class };
}

/** Expands a nested `selector`. `parents` are the selector lists around it, innermost first. */
export function resolveNesting(selector: string, [parent, ...ancestors]: readonly string[]): string {
  if (parent === undefined) return selector;
  const resolvedParent = resolveNesting(parent, ancestors);
  const isCompound = !/[\s,>+~]/.test(resolvedParent);
  const explicitSelector = selector.includes("&") ? selector : `& ${selector}`;
  return explicitSelector.replace(/&/g, (_, offset: number) =>
    offset === 0 && (isCompound || !resolvedParent.includes(",")) ? resolvedParent : `:is(${resolvedParent})`,
  );
}
