import { rewriteCssUrls } from "../../references";
import { toRelativeUrl } from "../../urls";
import { requireSource } from "../edit-session";
import { escapeValue, type SourceDeclaration, scanDeclarations } from "../source/css-declarations";
import {
  appendRule,
  insertDeclaration,
  insertFirstDeclaration,
  type NewDeclaration,
  overrideDeclaration,
} from "../source/css-edits";
import { applyEdits, createInsertion, type FileEdit, type TextEdit } from "../source/text-edits";
import { isInlineRule, type MatchedRule } from "./cascade";
import { chooseSelectors, insertStyleElement, selectHostSheet } from "./new-rule";
import type { SourceSheet } from "./sheet-registry";
import { getMediaQuery, type StylePlan, type StyleRequest } from "./style-plan";

export interface NewStyle {
  property: string;
  /** Its URLs are relative to the page. */
  value: string;
  /** Returns the part of a written `oldValue` to replace with `url`, if that is the whole change. */
  image?: { url: string; findToken(oldValue: string): Omit<TextEdit, "text"> | undefined };
}

export interface StyleEdits {
  edits: FileEdit[];
  /** The new text of each edited sheet. */
  sheetTexts: Map<SourceSheet, string>;
  /** The new values of the target's attributes. */
  attributes: Map<string, string>;
  hasNewElement: boolean;
}

/** Turns `plan` into edits of the source files. */
export async function createStyleEdits(
  request: StyleRequest,
  { overrides, variables, addition }: StylePlan,
  { property, value, image }: NewStyle,
): Promise<StyleEdits> {
  const { session, target } = request;
  const { page, site } = session;
  const basePath = page.basePath ?? page.path;
  const sheetEdits = new Map<SourceSheet, (TextEdit & Pick<FileEdit, "selector" | "variable">)[]>();
  const attributeEdits = new Map<string, TextEdit[]>();
  const readAttribute = (name: string): string => page.getAttributeValue(requireSource(target), name) ?? "";
  const edits: FileEdit[] = [];

  function formatValue(text: string, sheet?: SourceSheet): string {
    const rebasedText = rewriteCssUrls(text, (url) => {
      const path = sheet && sheet.path !== page.path ? site.resolveUrl(url, basePath) : undefined;
      return path && `"${toRelativeUrl(sheet?.path ?? "", path)}"`;
    });
    return escapeValue(rebasedText, sheet?.text ?? "");
  }
  function editRule(rule: MatchedRule, createEdit: (css: string) => TextEdit, variable?: string): void {
    if (isInlineRule(rule)) attributeEdits.set("style", [createEdit(readAttribute("style"))]);
    else
      addSheetEdit(rule.sheet as SourceSheet, {
        ...createEdit(rule.sheet?.text ?? ""),
        selector: rule.selectors.join(", "),
        variable,
      });
  }
  function addSheetEdit(sheet: SourceSheet, edit: TextEdit & Pick<FileEdit, "selector" | "variable">): void {
    sheetEdits.set(sheet, [...(sheetEdits.get(sheet) ?? []), edit]);
  }
  const createDeclaration = (sheet: SourceSheet | undefined, isImportant: boolean): NewDeclaration => ({
    property,
    value: formatValue(value, sheet),
    isImportant,
  });

  for (const { rule, name, source, isImportant } of [...overrides, ...variables]) {
    const previous = source as SourceDeclaration;
    const variable = name.startsWith("--") && name !== property ? name : undefined;
    const token = image?.findToken(previous.value);
    const declaration = { ...createDeclaration(rule.sheet, isImportant), property: variable ?? property };
    editRule(
      rule,
      (css) =>
        image && token
          ? {
              start: previous.valueStart + token.start,
              end: previous.valueStart + token.end,
              text: formatValue(image.url, rule.sheet),
            }
          : overrideDeclaration(css, previous, declaration),
      variable,
    );
  }

  const host = addition?.host;
  if (addition && host) {
    const declaration = createDeclaration(host.sheet, addition.isImportant);
    const isOverridden = overrides.some(
      ({ rule, isImportant }) => rule.id === host.id && isImportant >= addition.isImportant,
    );
    const existing = host.declarations.findLast(({ name, source }) => name === property && source)?.source;
    if (!isOverridden)
      editRule(host, (css) => {
        const last = isInlineRule(host) ? [...scanDeclarations(css)].at(-1) : host.declarations.at(-1)?.source;
        if (existing) return overrideDeclaration(css, existing, declaration);
        return last ? insertDeclaration(css, last, declaration) : insertFirstDeclaration(host.blockStart, declaration);
      });
  } else if (addition) {
    const sheet = selectHostSheet(request);
    const { selectors, newClass } = await chooseSelectors(request, addition.blockers, sheet?.path ?? page.path);
    const css = sheet?.text ?? "";
    const escapedSelectors = selectors.map((selector) => escapeValue(selector, css));
    const edit = await appendRule(
      css,
      escapedSelectors,
      createDeclaration(sheet, addition.isImportant),
      getMediaQuery(request),
    );
    const selector = selectors.join(", ");
    if (sheet) addSheetEdit(sheet, { ...edit, selector });
    else edits.push({ ...insertStyleElement(page, edit.text), path: page.path, selector });
    if (newClass) {
      const classes = readAttribute("class").trimEnd();
      attributeEdits.set("class", [createInsertion(classes.length, classes ? ` ${newClass}` : newClass)]);
    }
  }

  const hasNewElement = edits.length > 0;
  for (const [{ path, offset }, list] of sheetEdits)
    edits.push(...list.map((edit) => ({ ...edit, path, start: offset + edit.start, end: offset + edit.end })));
  for (const [name, list] of attributeEdits) edits.push(...page.editAttribute(requireSource(target), name, list));
  return {
    edits,
    hasNewElement,
    sheetTexts: new Map([...sheetEdits].map(([sheet, list]) => [sheet, applyEdits(sheet.text, list)])),
    attributes: new Map([...attributeEdits].map(([name, list]) => [name, applyEdits(readAttribute(name), list)])),
  };
}
