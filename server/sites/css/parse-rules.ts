import { CSS_COMMENT, CSS_STRING, CSS_URL } from "../references";
import { yieldIfDue } from "./yielder";

export interface Range {
  start: number;
  end: number;
}

/** A style rule, an at-rule or a comment, with its offsets in the stylesheet. */
export interface CssRule extends Range {
  /** `style`, `comment`, or the at-rule's name without its vendor prefix, such as `@media`. */
  type: string;
  /** The selector list, or the text after the at-rule's name. */
  prelude: string;
  /** Set for a grouping rule. Its range is the text between the braces. */
  body?: Range & { rules: CssRule[] };
}

const GROUPING_TYPES = new Set([
  "@media",
  "@supports",
  "@layer",
  "@container",
  "@scope",
  "@document",
  "@starting-style",
]);
/** Deeper groups are not split into their rules, which bounds the recursion of callers. */
const MAX_GROUP_DEPTH = 32;
/** Comments, strings, URLs and escapes are tokens so that the braces in them are skipped. */
const TOKEN_SOURCE = String.raw`${CSS_COMMENT}|${CSS_URL}|${CSS_STRING}|\\[^]|[{};]`;
const COMMENT_PATTERN = new RegExp(CSS_COMMENT, "g");

function createRule(css: string, start: number, preludeEnd: number): CssRule {
  const source = css.slice(start, preludeEnd);
  const text = source.replace(COMMENT_PATTERN, "").trim();
  const [keyword = "", name] = /^@(?:-\w+-)?([\w-]+)/.exec(text) ?? [];
  return {
    type: name ? `@${name.toLowerCase()}` : "style",
    prelude: text.slice(keyword.length).trim(),
    start: start + source.length - source.trimStart().length,
    end: css.length,
  };
}

/**
 * Splits `css` into rules without parsing their declarations, which a full parser could not do without blocking the
 * event loop. Rules that are nested in a style rule are part of that rule.
 */
export async function parseRules(css: string): Promise<CssRule[]> {
  const topLevelRules: CssRule[] = [];
  const openGroups: CssRule[] = [];
  let openRule: CssRule | undefined;
  let [depth, preludeStart] = [0, 0];

  for (const { 0: token, index } of css.matchAll(new RegExp(TOKEN_SOURCE, "gi"))) {
    const end = index + token.length;
    if (openRule) {
      depth += token === "{" ? 1 : token === "}" ? -1 : 0;
      if (depth > 0) continue;
      openRule.end = preludeStart = end;
      openRule = undefined;
      await yieldIfDue();
      continue;
    }
    const siblings = openGroups.at(-1)?.body?.rules ?? topLevelRules;
    if (token === "{") {
      const rule = createRule(css, preludeStart, index);
      siblings.push(rule);
      if (GROUPING_TYPES.has(rule.type) && openGroups.length < MAX_GROUP_DEPTH) {
        rule.body = { start: end, end: css.length, rules: [] };
        openGroups.push(rule);
      } else [openRule, depth] = [rule, 1];
    } else if (token === "}") {
      const group = openGroups.pop();
      if (group?.body) [group.end, group.body.end] = [end, index];
    } else if (token === ";") siblings.push({ ...createRule(css, preludeStart, index), end });
    else if (token.startsWith("/*") && css.slice(preludeStart, index).trim() === "")
      siblings.push({ type: "comment", prelude: "", start: index, end });
    else continue;
    preludeStart = end;
  }
  return topLevelRules;
}

/** Returns the number of opening braces in `css` minus the number of closing braces. An unclosed comment counts as 1. */
export function countOpenBlocks(css: string): number {
  let count = 0;
  for (const [token] of css.matchAll(new RegExp(TOKEN_SOURCE, "gi"))) {
    if (token === "}") count--;
    else if (token === "{" || (token.startsWith("/*") && !token.endsWith("*/"))) count++;
  }
  return count;
}
