import type { ElementState } from "../../../../src/core/editing/patch";
import type { EditSession, Target } from "../edit-session";
import { createUnmappedRefusal } from "../refusal";
import { type Cascade, type Declaration, isInlineRule, listOwnWinners, type MatchedRule } from "./cascade";
import { type Group, type GroupFinder, isGenericRule, toElementSelector } from "./groups";
import { hasState, isInteractiveTag } from "./selectors";
import type { SourceSheet } from "./sheet-registry";

/** What a style patch asks for, with the rules that apply to its target at each sampled width. */
export interface StyleRequest {
  session: EditSession;
  target: Target;
  groups: GroupFinder;
  sheets: SourceSheet[];
  longhands: string[];
  state: ElementState;
  maxWidth?: number;
  /** Undefined for the scope `element`. */
  group?: Group;
  /** The cascades at the widths that must change. */
  cascades: Cascade[];
  /** The cascades at the widths above `maxWidth`. */
  widerCascades: Cascade[];
  /** Set for the second attempt, which relies on no variable, on no existing rule for an addition, and not on rule order. */
  isFallback: boolean;
}

/** Where the new value is written. */
export interface StylePlan {
  /** Each of these declarations is overridden within its own rule. */
  overrides: Declaration[];
  /** These definitions of variables get the value. */
  variables: Declaration[];
  /** Set if the value must also be added: to `host`, or else in a new rule that takes precedence over `blockers`. */
  addition?: { host?: MatchedRule; blockers: Declaration[]; isImportant: boolean };
}

const DARK_QUERY_PATTERN = /prefers-color-scheme:\s*dark/i;

function isLimitedToState({ selectors, media }: MatchedRule, state: ElementState): boolean {
  if (state === "dark") return media.some((query) => DARK_QUERY_PATTERN.test(query));
  // A list such as `a, a:hover` also styles the default state.
  const isInteractive = (selector: string): boolean => /:(hover|focus|active)/.test(selector);
  return (
    state === "default" || (selectors.some((selector) => hasState(selector, state)) && selectors.every(isInteractive))
  );
}

function isLimitedToWidths(rule: MatchedRule, { widerCascades }: StyleRequest): boolean {
  return !widerCascades.some((cascade) => cascade.some(({ id }) => id === rule.id));
}

/** Returns the media query of a rule that applies exactly where `request` does. */
export function getMediaQuery({ state, maxWidth }: StyleRequest): string | undefined {
  const features = [state === "dark" && "(prefers-color-scheme: dark)", maxWidth && `(max-width: ${maxWidth}px)`];
  return features.filter(Boolean).join(" and ") || undefined;
}

/** Returns whether `rule` styles only elements that `request` is meant to change. */
async function isWithinScope(rule: MatchedRule, { group, groups, target }: StyleRequest): Promise<boolean> {
  if (isInlineRule(rule)) return group !== undefined || !target.isCloned;
  if (!rule.sheet || isGenericRule(rule)) return false;
  if (!group) return groups.isExclusive(rule.selectors, rule.sheet.path);
  const [selector, groupSelector] = [toElementSelector(rule.selectors), toElementSelector(group.selectors)];
  if (selector === groupSelector) return true;
  // A less specific rule can match more elements on another page.
  if (rule.matchingSelector.specificity < group.matchingSelector.specificity) return false;
  const members = new Set(await groups.listElements(groupSelector));
  return (await groups.listElements(selector))?.every((element) => members.has(element)) ?? false;
}

/** Returns the existing rule that can take a new declaration, with the lowest precedence that is above `blockers`. */
async function findHost(request: StyleRequest, blockers: Declaration[]): Promise<MatchedRule | undefined> {
  const { cascades, group, state, target, session } = request;
  const normalizeQuery = (query = ""): string => query.replace(/^(only )?screen and |\s/g, "");
  const query = normalizeQuery(getMediaQuery(request));
  const hasStyleAttribute = target.source && session.page.getAttribute(target.source, "style");
  // A `style` attribute would also override the rules for hover and focus.
  const mayHaveStateRules = isInteractiveTag(target.tagName) && request.sheets.length > 0;
  const rules = (cascades[0] ?? []).filter(({ depth }) => depth === 0).reverse();
  for (const rule of rules.toSorted((a, b) => Number(b.id === group?.rule?.id) - Number(a.id === group?.rule?.id))) {
    if (rule.isScoped || normalizeQuery(rule.media.join("and")) !== query || !isLimitedToState(rule, state)) continue;
    const hasPrecedence = cascades.every((cascade) => {
      const index = cascade.findIndex(({ id }) => id === rule.id);
      const outranksBlocker = (blocker: Declaration): boolean =>
        !cascade.includes(blocker.rule) || isInlineRule(blocker.rule) || index < cascade.indexOf(blocker.rule);
      return index >= 0 && blockers.every(outranksBlocker);
    });
    const isUsable = isInlineRule(rule)
      ? !group && hasStyleAttribute && !mayHaveStateRules
      : !group || toElementSelector(rule.selectors) === toElementSelector(group.selectors);
    if (hasPrecedence && isUsable && (await isWithinScope(rule, request))) return rule;
  }
  return undefined;
}

/** Decides which declarations to change, so that the new value wins at each width. */
export async function planStyle(request: StyleRequest): Promise<StylePlan> {
  const { cascades, longhands, state, group, groups, target, isFallback } = request;
  const [overrides, variables] = [new Map<string, Declaration>(), new Map<string, Declaration>()];
  const blockers: Declaration[] = [];
  const isLimited = (...rules: MatchedRule[]): boolean =>
    rules.some((rule) => isLimitedToState(rule, state)) && rules.some((rule) => isLimitedToWidths(rule, request));
  let needsAddition = false;

  for (const cascade of cascades) {
    const winners = listOwnWinners(cascade, longhands);
    // The first winner gets the whole value, which then overrides the others unless they are important.
    const winner = winners.find(({ isImportant }) => isImportant) ?? winners[0];
    needsAddition ||= winner === undefined;
    if (!winner) continue;
    const { rule } = winner;
    if (isInlineRule(rule) && !winner.source)
      throw createUnmappedRefusal(`A script sets the ${winner.name} of ${target.label}`);

    const isWholeValue =
      String(winner.longhands) === String(longhands) ||
      (winner.name === "background" && String(longhands) === "background-color");
    const variable = isFallback || !isWholeValue ? undefined : await groups.findPrivateVariable(cascade, winner);
    const owner = variable?.rule.depth === 0 ? variable.rule : rule;
    const isVariableEdit = variable && isLimited(rule, variable.rule) && (await isWithinScope(owner, request));
    if (isVariableEdit) variables.set(variable.rule.id, variable);
    else if (isLimited(rule) && (await isWithinScope(rule, request))) overrides.set(rule.id, winner);
    else {
      blockers.push(winner);
      needsAddition = true;
    }
  }

  // If only narrower rules were changed, the other elements of the group still lack the value.
  const coversGroup = ({ rule }: Declaration): boolean =>
    rule.depth > 0 || toElementSelector(rule.selectors) === toElementSelector(group?.selectors ?? []);
  needsAddition ||= group !== undefined && ![...overrides.values(), ...variables.values()].some(coversGroup);
  const plan = { overrides: [...overrides.values()], variables: [...variables.values()] };
  if (!needsAddition) return plan;
  const isImportant = blockers.some((blocker) => blocker.isImportant || isInlineRule(blocker.rule));
  const host = isFallback ? undefined : await findHost(request, blockers);
  return { ...plan, addition: { host, blockers, isImportant } };
}
