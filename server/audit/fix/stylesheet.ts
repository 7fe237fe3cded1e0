import { AUDIT_WIDTHS } from "../../../src/core/audit";
import { groupBy } from "../../../src/core/group-by";
import { Markup } from "../../sites/markup";
import { FIXES_TAG } from "./fixes-tag";
import type { FixRule, MediaScope, Repair } from "./types";

const VIEWPORT_TAG = '<meta name="viewport" content="width=device-width, initial-scale=1">';

/** A bound at the limit of the audited range is omitted, because the problem does not end there. */
function formatMediaQuery({ minWidth = 0, maxWidth = AUDIT_WIDTHS.max, colorScheme }: MediaScope): string {
  return [
    minWidth > AUDIT_WIDTHS.min && `(min-width: ${minWidth}px)`,
    maxWidth < AUDIT_WIDTHS.max && `(max-width: ${maxWidth}px)`,
    colorScheme && `(prefers-color-scheme: ${colorScheme})`,
  ]
    .filter(Boolean)
    .join(" and ");
}

/** Returns one line for each distinct declaration block, after merging the rules that have the same selector. */
function formatRuleLines(rules: readonly FixRule[]): string[] {
  const mergedRules = [...groupBy(rules, ({ selector }) => selector)].map(([selector, group]) => ({
    selector,
    block: Object.entries(Object.assign({}, ...group.map(({ declarations }) => declarations)))
      .map(([property, value]) => `${property}: ${value};`)
      .join(" "),
  }));
  return [...groupBy(mergedRules, ({ block }) => block)].map(
    // A selector comes from the page, and an attribute value in it could close the `<style>` element.
    ([block, group]) => `${group.map(({ selector }) => selector).join(", ")} { ${block} }`.replaceAll("<", "\\3c "),
  );
}

/** Returns `rules` grouped by media query. A narrower range comes later, so that it overrides a wider one. */
export function formatStylesheet(rules: readonly FixRule[]): string {
  const getMaxWidth = ({ maxWidth = AUDIT_WIDTHS.max }: FixRule): number => maxWidth;
  const sortedRules = rules.toSorted(
    (a, b) => getMaxWidth(b) - getMaxWidth(a) || formatMediaQuery(a).length - formatMediaQuery(b).length,
  );
  return [...groupBy(sortedRules, formatMediaQuery)]
    .flatMap(([query, group]) => {
      const lines = formatRuleLines(group);
      return query ? [`@media ${query} {`, ...lines.map((line) => `  ${line}`), "}"] : lines;
    })
    .join("\n");
}

/**
 * Returns `html` with the viewport tag and the rules of `repairs`. The rules are in one `<style>` element at the end of
 * `<head>`, which is omitted if it would be empty, unless `isBlockRequired`. All other bytes are unchanged.
 */
export function applyRepairs(html: string, repairs: readonly Repair[], isBlockRequired = false): string {
  const markup = new Markup(html);
  if (repairs.some(({ type }) => type === "viewport")) {
    const existingTag = markup
      .findElements("meta")
      .findLast((meta) => markup.getAttribute(meta, "name")?.value.toLowerCase() === "viewport");
    if (existingTag?.sourceCodeLocation) markup.replaceSpan(existingTag.sourceCodeLocation, VIEWPORT_TAG);
    else markup.appendLinesToHead(VIEWPORT_TAG);
  }
  const css = formatStylesheet(repairs.flatMap(({ rules }) => rules));
  if (css || isBlockRequired) markup.appendLinesToHead(`${FIXES_TAG}\n${css}\n</style>`);
  return markup.toString();
}
