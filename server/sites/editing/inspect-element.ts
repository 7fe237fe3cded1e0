import type { InspectRequest } from "../../../src/core/api/endpoints/editing";
import {
  type ElementGroup,
  type ElementSource,
  INSPECTED_PROPERTIES,
  type PropertySource,
} from "../../../src/core/editing/inspection";
import type { SourceLocation } from "../../../src/core/editing/patch";
import { AppError } from "../../../src/core/errors";
import { createSourceRefusal, type EditSession, type Target, type View } from "./edit-session";
import { listLonghands, readComputedValues } from "./in-page/styles";
import { findTextRefusal } from "./source/content-edits";
import { listVariableNames } from "./source/css-declarations";
import { getLineNumber } from "./source/text-edits";
import { type Declaration, findWinner, isInlineRule, type MatchedRule, readCascade } from "./style/cascade";
import { type Group, GroupFinder, isGenericRule, toElementSelector } from "./style/groups";

function locateElement({ page }: EditSession, { source }: Target): ElementSource["source"] {
  if (!source) return null;
  const { start, end } = page.getRange(source);
  const toEditorOffset = (offset: number): number => page.html.slice(0, offset).replaceAll("\r\n", "\n").length;
  return {
    path: page.path,
    line: getLineNumber(page.html, start),
    from: toEditorOffset(start),
    to: toEditorOffset(end),
  };
}

function locateRule(
  { page }: EditSession,
  { sheet, selectors, blockStart }: MatchedRule,
  offset = blockStart,
): SourceLocation | null {
  if (!sheet) return null;
  const line = getLineNumber(sheet.path === page.path ? page.html : sheet.text, sheet.offset + offset);
  return { path: sheet.path, line, selector: selectors.join(", ") };
}

function describeWinner(session: EditSession, target: Target, winner: Declaration): PropertySource["winner"] {
  const { rule, name, value, isImportant, source } = winner;
  const element = isInlineRule(rule) && source ? locateElement(session, target) : null;
  return {
    declaration: `${name}: ${value}${isImportant ? " !important" : ""}`,
    selector: rule.selectors.join(", "),
    media: rule.media.join(" and "),
    isInherited: rule.depth > 0,
    variable: listVariableNames(value)[0],
    source: element ? { path: element.path, line: element.line } : locateRule(session, rule, source?.start),
  };
}

export async function inspectElement(
  session: EditSession,
  view: View,
  { selector, state = "default", properties: names = INSPECTED_PROPERTIES }: InspectRequest,
): Promise<ElementSource> {
  await session.showView(view);
  const { tab, page } = session;
  const target = await session.findTarget(selector);
  if (!target) throw new AppError("not-found", `No element of “${page.path}” matches the selector “${selector}”.`);
  const nodeId = await session.forceState(state);
  const cascade = await readCascade(session, target, nodeId, await session.sheets.listSheets(session.site, page));
  const groups = new GroupFinder(session, target);

  async function describeGroup({ rule, selectors }: Group): Promise<ElementGroup> {
    const groupSelector = toElementSelector(selectors);
    return {
      selector: groupSelector,
      elementCount: (await groups.listElements(groupSelector))?.length ?? 1,
      pageCount: 1 + (await groups.countOtherPages(groupSelector, rule?.sheet?.path ?? page.path)),
      source: rule ? locateRule(session, rule) : null,
    };
  }
  async function isExclusive({ rule, source }: Declaration): Promise<boolean> {
    if (rule.depth > 0 || !source || isGenericRule(rule)) return false;
    return !rule.sheet || groups.isExclusive(rule.selectors, rule.sheet.path);
  }

  const longhandLists = await tab.callFunction(listLonghands, names);
  const values = await tab.callFunction(readComputedValues, names);
  const properties: ElementSource["properties"] = {};
  for (const [index, name] of names.entries()) {
    const longhands = longhandLists[index] ?? [];
    if (longhands.length === 0) throw new AppError("invalid", `Invalid "properties": “${name}” is not a CSS property.`);
    const [winner] = longhands.flatMap((longhand) => findWinner(cascade, longhand) ?? []);
    properties[name] = {
      value: values[index] ?? "",
      winner: winner ? describeWinner(session, target, winner) : null,
      group: await describeGroup(await groups.findGroup(cascade, longhands)),
      isExclusive: winner !== undefined && (await isExclusive(winner)),
    };
  }

  const { source, attributes, text } = target;
  return {
    source: locateElement(session, target),
    markupRefusal: source ? null : createSourceRefusal(target).toJSON(),
    text,
    textRefusal: findTextRefusal(page, target)?.toJSON() ?? null,
    scriptAttributes: Object.keys(attributes).filter(
      (name) => !source || page.getAttributeValue(source, name) !== attributes[name],
    ),
    group: await describeGroup(await groups.findGroup(cascade, [])),
    properties,
  };
}
