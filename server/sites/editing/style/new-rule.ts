import { countOpenBlocks } from "../../css/parse-rules";
import type { Element } from "../../markup";
import { isMinified } from "../source/css-edits";
import type { SourcePage } from "../source/source-page";
import { createInsertion, getLineEnding, type TextEdit } from "../source/text-edits";
import type { Declaration } from "./cascade";
import { canHaveName, findElementName, listQualifiedSelectors } from "./element-selector";
import type { Group } from "./groups";
import { addState, hasPseudoElement, removeStates, SPECIFICITY, type WeightedSelector } from "./selectors";
import type { SourceSheet } from "./sheet-registry";
import type { StyleRequest } from "./style-plan";

const LIBRARY_PATH_PATTERN = /\.min\.css$|(^|\/)(vendors?|libs?|plugins|node_modules)\//i;

/** Returns the sheet that gets a new rule: that of the group, or else the last that is not a library, unminified if possible. */
export function selectHostSheet({ session: { page }, target, group, sheets }: StyleRequest): SourceSheet | undefined {
  const isUnconditional = ({ owner }: SourceSheet): boolean =>
    owner !== undefined && /^(all|screen|)$/i.test(page.getAttributeValue(owner, "media") ?? "");
  // A selector that gives an element's position can also match on another page.
  const isAllowed = ({ path }: SourceSheet): boolean =>
    path === page.path || group !== undefined || canHaveName(target);
  const getIndex = ({ owner }: SourceSheet): number => page.elements.indexOf(owner as Element);
  const candidates = sheets
    .filter((sheet) => isUnconditional(sheet) && isAllowed(sheet) && !LIBRARY_PATH_PATTERN.test(sheet.path))
    .sort((a, b) => Number(isMinified(a.text)) - Number(isMinified(b.text)) || getIndex(b) - getIndex(a));
  const groupSheets = candidates.filter(({ id }) => id === group?.rule?.sheet?.id);
  return [...groupSheets, ...candidates].find(({ text }) => countOpenBlocks(text) === 0);
}

/** `missingSpecificity` is what the group's selector lacks to override `blockerSelector`. */
function listGroupSelectors(group: Group, blockerSelector: string, missingSpecificity: number): string[] {
  const selectors = group.selectors.filter((selector) => !hasPseudoElement(selector));
  if (missingSpecificity <= 0) return selectors;
  if (blockerSelector === "" || missingSpecificity === 1) return selectors.map((selector) => `:root ${selector}`);
  return [...selectors, `${blockerSelector}:is(${removeStates(group.matchingSelector.text)})`];
}

/**
 * Returns the least specific selectors with which a new rule takes precedence over `blockers`, so that hover rules
 * still override it. With `isFallback` it does not rely on the order of the rules.
 */
export async function chooseSelectors(
  request: StyleRequest,
  blockers: readonly Declaration[],
  sheetPath: string,
): Promise<{ selectors: string[]; newClass?: string }> {
  const { session, groups, target, group, state, isFallback } = request;
  const [strongest = { text: "", specificity: 0 }] = blockers
    .map(({ rule }) => rule.matchingSelector)
    .sort((a, b) => b.specificity - a.specificity);
  const getMissingSpecificity = (selector: WeightedSelector): number =>
    strongest.specificity + (isFallback ? 1 : 0) - addState(selector, state).specificity;
  const withState = (text: string): string => addState({ text, specificity: 0 }, state).text;
  const blockerText = removeStates(strongest.text);
  if (group) {
    const selectors = listGroupSelectors(group, blockerText, getMissingSpecificity(group.matchingSelector));
    return { selectors: selectors.map(withState) };
  }

  const { selector: name, newClass } = await findElementName(session, groups, target, sheetPath);
  const qualifiedBlocker = {
    text: canHaveName(target) ? blockerText.replace(/\*$/, "") + name.text : `${blockerText}:is(${name.text})`,
    specificity: strongest.specificity + name.specificity - (blockerText === strongest.text ? 0 : SPECIFICITY.class),
  };
  const [selector = qualifiedBlocker] = [
    ...listQualifiedSelectors(name, target),
    ...(blockerText ? [qualifiedBlocker] : []),
  ]
    .filter((candidate) => getMissingSpecificity(candidate) <= 0)
    .sort((a, b) => a.specificity - b.specificity);
  return { selectors: [withState(selector.text)], newClass };
}

/** Returns the edit that adds a `<style>` with `css` at the end of the page's head. */
export function insertStyleElement(page: SourcePage, css: string): TextEdit {
  const { html } = page;
  const offset = page.getHeadEnd();
  const indentation = /^[ \t]*/.exec(html.slice(html.lastIndexOf("\n", offset - 1) + 1, offset))?.[0];
  const lines = ["", "<style>", ...(css.match(/.+/g) ?? []).map((line) => `  ${line}`), "</style>"];
  const text = isMinified(html)
    ? lines.map((line) => line.trim()).join("")
    : lines.join(getLineEnding(html) + indentation);
  return createInsertion(offset, text);
}
