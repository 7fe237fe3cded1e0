import type { PageResources, PageStylesheet } from "./page-resources";
import type { CssRule, Range } from "./parse-rules";
import { SelectorMatcher } from "./selector-matcher";
import { yieldIfDue } from "./yielder";

export interface RuleSelection extends PageStylesheet {
  /** The selected rules, without their enclosing groups. */
  rules: Set<CssRule>;
}

/** A longer comment is documentation or disabled code rather than a heading. */
const MAX_COMMENT_LENGTH = 100;
/** No current browser uses these at-rules where the unprefixed one exists. */
const OBSOLETE_AT_RULE = /^@-(ms|o|moz)-/;
/** These at-rules have an effect only if another rule refers to their name. */
const DEFINITION_TYPES = new Set(["@font-face", "@keyframes", "@property", "@counter-style"]);

/** Returns the rules of `rules` and of their groups, without the groups themselves and without comments. */
export function listLeafRules(rules: readonly CssRule[]): CssRule[] {
  return rules.flatMap((rule) => (rule.body ? listLeafRules(rule.body.rules) : rule.type === "comment" ? [] : rule));
}

function getDefinedName({ type, prelude, start, end }: CssRule, css: string): string {
  const name = type === "@font-face" ? /font-family\s*:([^;}]+)/i.exec(css.slice(start, end))?.[1] : prelude;
  return (name ?? "").replace(/["']/g, "").trim();
}

/**
 * Selects the rules that can apply to a page at any width and in any state, with the font faces, keyframes and
 * registered properties that they use. A variable needs no look-up, because it is inherited from a rule that applies.
 */
export async function selectRules(resources: PageResources): Promise<RuleSelection[]> {
  const { index, stylesheets, scripts, hasUnreadableScript } = resources;
  const matcher = new SelectorMatcher(index, [index.inlineNames, ...scripts.values()], hasUnreadableScript);
  const selections: RuleSelection[] = [];
  const definitions: { rule: CssRule; name: string; rules: Set<CssRule> }[] = [];
  const usageTexts = ["style", "font-family", "face"].flatMap((name) =>
    (index.elementsByKey.get(`[${name}`) ?? []).map(({ attributes }) => attributes[name]),
  );

  for (const entry of stylesheets) {
    const { text } = entry.stylesheet;
    const rules = new Set<CssRule>();
    selections.push({ ...entry, rules });
    for (const rule of listLeafRules(await entry.stylesheet.getRules())) {
      if (rule.type !== "style" && OBSOLETE_AT_RULE.test(text.slice(rule.start, rule.end))) continue;
      if (DEFINITION_TYPES.has(rule.type)) definitions.push({ rule, name: getDefinedName(rule, text), rules });
      else if (rule.type !== "style" || matcher.canMatch(rule.prelude)) {
        rules.add(rule);
        usageTexts.push(text.slice(rule.start, rule.end));
      }
      await yieldIfDue();
    }
  }

  const usedWords = new Set(
    usageTexts
      .join(" ")
      .toLowerCase()
      .match(/[\p{L}\p{N}_-]+/gu),
  );
  for (const { rule, name, rules } of definitions) {
    const words = name.toLowerCase().match(/[\p{L}\p{N}_-]+/gu) ?? [];
    if (words.every((word) => usedWords.has(word)) || matcher.isScriptName(name)) rules.add(rule);
  }
  return selections;
}

/**
 * Returns the source ranges of `selectedRules` in order, with the braces of their groups and with the short comments
 * that directly precede them.
 */
export function listRuleRanges(rules: readonly CssRule[], selectedRules: ReadonlySet<CssRule>): Range[] {
  const ranges: Range[] = [];
  let comments: Range[] = [];
  for (const rule of rules) {
    if (rule.type === "comment") {
      if (rule.end - rule.start <= MAX_COMMENT_LENGTH) comments.push(rule);
      continue;
    }
    const { start, end, body } = rule;
    const innerRanges = body ? listRuleRanges(body.rules, selectedRules) : [];
    if (body && innerRanges.length > 0) {
      ranges.push(...comments, { start, end: body.start });
      for (const range of innerRanges) ranges.push(range);
      ranges.push({ start: body.end, end });
    } else if (selectedRules.has(rule)) ranges.push(...comments, rule);
    comments = [];
  }
  return ranges;
}
