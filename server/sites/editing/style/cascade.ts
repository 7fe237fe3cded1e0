import type { EditSession, Target } from "../edit-session";
import { listLonghands } from "../in-page/styles";
import { type SourceDeclaration, scanDeclarations } from "../source/css-declarations";
import { resolveNesting, SPECIFICITY, type WeightedSelector } from "./selectors";
import type { SourceSheet } from "./sheet-registry";

export interface Declaration {
  rule: MatchedRule;
  name: string;
  value: string;
  isImportant: boolean;
  longhands: string[];
  /** Its offsets refer to the text of the rule's sheet, or to the value of the `style` attribute. */
  source?: SourceDeclaration;
}

/** A style rule of the page, or a `style` attribute, that applies to an element. */
export interface MatchedRule {
  /** The same at every width. */
  id: string;
  /** 0 for the target, 1 for its parent, and so on. */
  depth: number;
  /** Without nesting. Empty for a `style` attribute. */
  selectors: string[];
  /** The most specific of `selectors` that matches. */
  matchingSelector: WeightedSelector;
  media: string[];
  /** Whether it is in a container query or a scope. */
  isScoped: boolean;
  layer: string;
  /** Undefined if the rule is not in the site's source, or is a `style` attribute. */
  sheet?: SourceSheet;
  /** The offset in `sheet.text` after the opening brace. */
  blockStart: number;
  declarations: Declaration[];
}

/** The rules of the target and then those of each ancestor, each with the highest precedence first. */
export type Cascade = MatchedRule[];

/** The fields of the DevTools protocol's types that are used here. */
interface ProtocolPosition {
  startLine: number;
  startColumn: number;
}
interface ProtocolStyle {
  styleSheetId?: string;
  range?: ProtocolPosition;
  cssProperties: {
    name: string;
    value: string;
    range?: ProtocolPosition;
    important?: boolean;
    disabled?: boolean;
    parsedOk?: boolean;
  }[];
}
interface ProtocolMatch {
  matchingSelectors: number[];
  rule: {
    origin: string;
    selectorList: { selectors: { text: string; specificity?: { a: number; b: number; c: number } }[] };
    nestingSelectors?: string[];
    media?: { text: string }[];
    layers?: { text: string }[];
    containerQueries?: unknown[];
    scopes?: unknown[];
    style: ProtocolStyle;
  };
}

const INHERITED_PROPERTY_PATTERN =
  /^(--.*|color|font-.*|line-height|(letter|word)-spacing|text-(align|transform|indent|shadow)|white-space.*|list-style-.*|fill|stroke|cursor|visibility)$/;

const lineStartsBySheet = new WeakMap<SourceSheet, number[]>();

/** Lines and columns are the same in the source and in the DOM, which normalizes line endings. */
function toOffset(sheet: SourceSheet, { startLine, startColumn }: ProtocolPosition): number {
  const lineStarts = lineStartsBySheet.get(sheet) ?? [
    0,
    ...[...sheet.text.matchAll(/\n/g)].map(({ index }) => index + 1),
  ];
  lineStartsBySheet.set(sheet, lineStarts);
  return (lineStarts[startLine] ?? sheet.text.length) + startColumn;
}

function addDeclarations(
  rule: MatchedRule,
  { cssProperties }: ProtocolStyle,
  findSource: (name: string, position?: ProtocolPosition) => SourceDeclaration | undefined,
): MatchedRule {
  // Beside the properties as written, the browser lists their longhands, which have no range.
  const hasRanges = cssProperties.some(({ range }) => range);
  for (const { name: writtenName, value, range, important = false, disabled, parsedOk } of cssProperties) {
    if ((hasRanges && !range) || disabled || parsedOk === false) continue;
    const name = writtenName.startsWith("--") ? writtenName : writtenName.toLowerCase();
    const source = findSource(name, range);
    const writtenValue = source?.value ?? value.replace(/\s*!\s*important\s*$/i, "");
    rule.declarations.push({ rule, name, value: writtenValue, isImportant: important, longhands: [], source });
  }
  return rule;
}

function toRule({ rule, matchingSelectors }: ProtocolMatch, depth: number, sheets: SourceSheet[]): MatchedRule {
  const { style, selectorList, nestingSelectors = [] } = rule;
  // The declarations that follow a nested rule have no selector of their own.
  const writtenSelectors = selectorList.selectors.length > 0 ? selectorList.selectors : [{ text: "&" }];
  const selectors = writtenSelectors.map(({ text, specificity: { a, b, c } = { a: 0, b: 1, c: 0 } }) => ({
    text: resolveNesting(text, nestingSelectors),
    specificity: a * SPECIFICITY.id + b * SPECIFICITY.class + c,
  }));
  const [matchingSelector = selectors[0] as WeightedSelector] = matchingSelectors
    .flatMap((index) => selectors[index] ?? [])
    .sort((a, b) => b.specificity - a.specificity);
  const sheet = style.range && sheets.find(({ id }) => id === style.styleSheetId);
  const matchedRule: MatchedRule = {
    id: `${style.styleSheetId}:${style.range?.startLine}:${style.range?.startColumn}`,
    depth,
    selectors: selectors.map(({ text }) => text),
    matchingSelector,
    media: (rule.media ?? []).map(({ text }) => text).filter((text) => !/^(all|(only )?screen)?$/i.test(text)),
    isScoped: Boolean(rule.containerQueries?.length || rule.scopes?.length),
    layer: (rule.layers ?? []).map(({ text }) => `@${text}`).join(""),
    sheet,
    blockStart: sheet && style.range ? toOffset(sheet, style.range) : 0,
    declarations: [],
  };
  addDeclarations(matchedRule, style, (_, position) =>
    sheet && position ? scanDeclarations(sheet.text, toOffset(sheet, position)).next().value : undefined,
  );
  // A script can change a sheet, after which its ranges are not those of the source.
  if (matchedRule.declarations.some(({ name, source }) => source?.name !== name)) {
    matchedRule.sheet = undefined;
    for (const declaration of matchedRule.declarations) declaration.source = undefined;
  }
  return matchedRule;
}

/** `attributeValue` is the `style` attribute in the source, which lacks what scripts have set. */
function toInlineRule(style: ProtocolStyle, depth: number, attributeValue = ""): MatchedRule {
  const sources = [...scanDeclarations(attributeValue)];
  const matchingSelector = { text: "", specificity: 0 };
  const rule = { id: `inline:${depth}`, depth, selectors: [], matchingSelector, media: [], isScoped: false };
  return addDeclarations({ ...rule, layer: "", blockStart: 0, declarations: [] }, style, (name) =>
    sources.findLast((source) => source.name === name),
  );
}

export function isInlineRule({ selectors }: MatchedRule): boolean {
  return selectors.length === 0;
}

/** Asks Chromium for the rules that apply to `target`, whose protocol id is `nodeId`, at the current width. */
export async function readCascade(
  { cdp, tab, page }: EditSession,
  target: Target,
  nodeId: number,
  sheets: SourceSheet[],
): Promise<Cascade> {
  const matches = await cdp.send("CSS.getMatchedStylesForNode", { nodeId });
  const attributeValue = target.source && page.getAttributeValue(target.source, "style");
  const cascade = [matches, ...(matches.inherited ?? [])].flatMap(({ inlineStyle, matchedCSSRules = [] }, depth) => [
    ...(inlineStyle ? [toInlineRule(inlineStyle, depth, depth === 0 ? attributeValue : "")] : []),
    ...matchedCSSRules
      .filter(({ rule }) => rule.origin === "regular" && rule.layers?.[0]?.text !== "burnish")
      .map((match) => toRule(match, depth, sheets))
      .reverse(),
  ]);
  const declarations = cascade.flatMap((rule) => rule.declarations);
  const names = [...new Set(declarations.map(({ name }) => name))];
  const longhandLists = await tab.callFunction(listLonghands, names);
  for (const declaration of declarations) declaration.longhands = longhandLists[names.indexOf(declaration.name)] ?? [];
  return cascade;
}

/** Returns the declaration that sets `longhand` on the element at `depth`. */
function findOwnWinner(cascade: Cascade, longhand: string, depth: number): Declaration | undefined {
  const rules = cascade.filter((rule) => rule.depth === depth);
  const declarations = rules.flatMap((rule) =>
    rule.declarations.filter(({ longhands }) => longhands.includes(longhand)).reverse(),
  );
  // Among important declarations the order of layers is reversed.
  const getRank = ({ rule }: Declaration): number =>
    isInlineRule(rule) ? rules.length : rules.findLastIndex(({ layer }) => layer === rule.layer);
  const [importantWinner] = declarations
    .filter(({ isImportant }) => isImportant)
    .sort((a, b) => getRank(b) - getRank(a));
  return importantWinner ?? declarations[0];
}

/** Returns the declaration that gives the target its value of `longhand`, which may be that of an ancestor. */
export function findWinner(cascade: Cascade, longhand: string): Declaration | undefined {
  const maxDepth = INHERITED_PROPERTY_PATTERN.test(longhand) ? (cascade.at(-1)?.depth ?? 0) : 0;
  for (let depth = 0; depth <= maxDepth; depth++) {
    const winner = findOwnWinner(cascade, longhand, depth);
    if (winner) return winner;
  }
  return undefined;
}

/** Returns the target's own declarations that set `longhands`, highest precedence first. */
export function listOwnWinners(cascade: Cascade, longhands: readonly string[]): Declaration[] {
  const winners = new Set(longhands.flatMap((longhand) => findOwnWinner(cascade, longhand, 0) ?? []));
  return [...winners].sort(
    (a, b) => cascade.indexOf(a.rule) - cascade.indexOf(b.rule) || (b.source?.start ?? 0) - (a.source?.start ?? 0),
  );
}
