import { loadPageResources, type PageResources } from "../../css/page-resources";
import { SelectorMatcher } from "../../css/selector-matcher";
import type { EditSession, Target } from "../edit-session";
import { listMatches } from "../in-page/styles";
import { listVariableNames } from "../source/css-declarations";
import { listUsedDeclarations } from "../theme/style-values";
import { type Cascade, type Declaration, findWinner, isInlineRule, listOwnWinners, type MatchedRule } from "./cascade";
import { hasPseudoElement, isUtilityClass, removeStates, SPECIFICITY, type WeightedSelector } from "./selectors";

/** The elements that the scope `rule` changes. */
export interface Group {
  /** Undefined if no rule of the page singles out elements like the target. */
  rule?: MatchedRule;
  selectors: string[];
  matchingSelector: WeightedSelector;
}

/** A rule with more selectors is a reset, and says nothing about what an element is. */
const MAX_SELECTOR_COUNT = 16;
const MAX_VARIABLE_DEPTH = 8;

/** Returns whether `rule` is a reset or a utility class. A designer who selects one element does not mean these. */
export function isGenericRule({ selectors, matchingSelector: { text } }: MatchedRule): boolean {
  const isUtility = /^\.\S+$/.test(text) && isUtilityClass(text.slice(1));
  return selectors.length > MAX_SELECTOR_COUNT || removeStates(text) === "*" || isUtility;
}

export function toElementSelector(selectors: readonly string[]): string {
  return [...new Set(selectors.map(removeStates))].join(", ");
}

const matchersByPage = new WeakMap<PageResources, SelectorMatcher>();

export function getMatcher(resources: PageResources): SelectorMatcher {
  const { index, scripts, hasUnreadableScript } = resources;
  const matcher =
    matchersByPage.get(resources) ??
    new SelectorMatcher(index, [index.inlineNames, ...scripts.values()], hasUnreadableScript);
  matchersByPage.set(resources, matcher);
  return matcher;
}

/** Answers which elements and pages the rules around one target style. */
export class GroupFinder {
  readonly #matchesBySelector = new Map<string, number[] | null>();
  readonly #resourcesByPage = new Map<string, PageResources>();
  #usedDeclarations?: ReturnType<typeof listUsedDeclarations>;

  constructor(
    private readonly session: EditSession,
    private readonly target: Target,
  ) {}

  /** Returns the elements of the page that `selector` matches, as `listMatches` numbers them. */
  async listElements(selector: string): Promise<number[] | null> {
    await this.#loadMatches([selector]);
    return this.#matchesBySelector.get(selector) ?? null;
  }

  /** Counts the other pages that load the stylesheet at `sheetPath` and can have a match of `selector`. */
  async countOtherPages(selector: string, sheetPath: string, maxCount = Number.POSITIVE_INFINITY): Promise<number> {
    const { site, page } = this.session;
    let pageCount = 0;
    for (const path of sheetPath === page.path ? [] : site.pagePaths) {
      if (path === page.path || pageCount >= maxCount) continue;
      const resources = this.#resourcesByPage.get(path) ?? (await loadPageResources(site, path));
      this.#resourcesByPage.set(path, resources);
      const hasSheet = resources.stylesheets.some((stylesheet) => stylesheet.path === sheetPath);
      if (hasSheet && getMatcher(resources).canMatch(selector)) pageCount++;
    }
    return pageCount;
  }

  /** Returns whether each of `selectors`, in the stylesheet at `sheetPath`, styles the target and nothing else. */
  async isExclusive(selectors: readonly string[], sheetPath: string): Promise<boolean> {
    for (const selector of selectors)
      if (hasPseudoElement(selector) || String(await this.listElements(removeStates(selector))) !== "-1") return false;
    return (await this.countOtherPages(toElementSelector(selectors), sheetPath, 1)) === 0;
  }

  /**
   * Returns the definition of the variable that is the whole value of `winner`, if only rules for the same elements use
   * that variable. Changing any other would change unrelated things.
   */
  async findPrivateVariable(cascade: Cascade, winner: Declaration, depth = 0): Promise<Declaration | undefined> {
    const [, name] = /^var\(\s*(--[^\s,)]+)\s*(,[^()]*)?\)$/i.exec(winner.value) ?? [];
    const definition = name === undefined || depth > MAX_VARIABLE_DEPTH ? undefined : findWinner(cascade, name);
    if (!definition?.source || !definition.rule.sheet) return undefined;
    this.#usedDeclarations ??= listUsedDeclarations(this.session.site);
    const normalizeSelectors = (selectors: readonly string[]): string =>
      toElementSelector(selectors).replace(/\s/g, "");
    const users = (await this.#usedDeclarations).filter(({ value }) =>
      listVariableNames(value).includes(definition.name),
    );
    const isPrivate =
      users.length === 1 ||
      users.every(
        ({ property, selector = "" }) =>
          !property.startsWith("--") &&
          normalizeSelectors(selector.split(/\s*,\s*/)) === normalizeSelectors(winner.rule.selectors),
      );
    if (!isPrivate) return undefined;
    const isAlias = definition.rule.depth > 0 && users.length === 1;
    return (isAlias && (await this.findPrivateVariable(cascade, definition, depth + 1))) || definition;
  }

  /** Returns the group of the rule that sets `longhands`, or else that of the rule that says best what the target is. */
  async findGroup(cascade: Cascade, longhands: readonly string[]): Promise<Group> {
    const isDescriptive = (rule: MatchedRule): boolean =>
      rule.depth === 0 && !isInlineRule(rule) && !isGenericRule(rule);
    const toGroup = (rule: MatchedRule): Group => ({ ...rule, rule });
    const winner = listOwnWinners(cascade, longhands).find(({ rule }) => isDescriptive(rule));
    if (winner) {
      // A variant, such as `.btn-primary`, defines the variables that its base class uses.
      const definition = await this.findPrivateVariable(cascade, winner);
      return toGroup(definition && isDescriptive(definition.rule) ? definition.rule : winner.rule);
    }

    const rules = cascade.filter(
      (rule) => isDescriptive(rule) && rule.selectors.every((selector) => removeStates(selector) === selector),
    );
    // A rule for a position or a width, such as `li:first-child`, does not say what its elements are.
    const isGeneral = ({ media, matchingSelector }: MatchedRule): boolean =>
      media.length === 0 && !/:(nth|first|last|only)-/.test(matchingSelector.text);
    const candidates = [...rules.filter(isGeneral), ...rules];
    await this.#loadMatches(candidates.map(({ selectors }) => toElementSelector(selectors)));
    const { tagName } = this.target;
    const hasPeers = ({ selectors }: MatchedRule): boolean =>
      (this.#matchesBySelector.get(toElementSelector(selectors))?.length ?? 0) > 1;
    const rule = candidates.find(hasPeers) ?? candidates[0];
    if (rule) return toGroup(rule);
    const classes = this.target.attributes.class?.split(/\s+/).filter((name) => /^[a-z][\w-]*$/i.test(name)) ?? [];
    const text = [tagName.replaceAll(":", "\\:"), ...classes].join(".");
    return { selectors: [text], matchingSelector: { text, specificity: classes.length * SPECIFICITY.class + 1 } };
  }

  async #loadMatches(selectors: readonly string[]): Promise<void> {
    const newSelectors = selectors.filter((selector) => !this.#matchesBySelector.has(selector));
    if (newSelectors.length === 0) return;
    const matches = await this.session.tab.callFunction(listMatches, newSelectors);
    for (const [index, selector] of newSelectors.entries())
      this.#matchesBySelector.set(selector, matches[index] ?? null);
  }
}
