import { AppError } from "../../../src/core/errors";
import { findTemplateVariables } from "../../../src/core/workflow/template-variables";
import type { Element, Markup, Span } from "../markup";
import { isUrlAttribute } from "../references";

/** The syntax of a slot, which determines how a value is escaped. */
export type SlotLanguage = "markup" | "plain" | "image" | "link" | "css" | "script";

/** A source range that contains variables: an element's text or an attribute's value. */
export interface TemplateSlot extends Span {
  language: SlotLanguage;
  text: string;
  attribute?: string;
}

const LINK_ATTRIBUTE_PATTERN = /^(href|xlink:href|action|formaction|cite|ping)$/;
/** Matches `<tag> <attribute>` pairs whose value would be executed as code or loaded as a document. */
const UNSAFE_ATTRIBUTE_PATTERN =
  /^(script (src|href|xlink:href)|(iframe|frame|embed) src|object data|\w+ srcdoc|base href|(set|animate) (to|from|values))$/;

function getAttributeLanguage(element: Element, name: string): SlotLanguage {
  if (UNSAFE_ATTRIBUTE_PATTERN.test(`${element.tagName} ${name}`)) {
    throw new AppError(
      "invalid",
      `The layout has a variable in the “${name}” attribute of a <${element.tagName}>, where a row's value could run as code. Remove the variable.`,
    );
  }
  if (isUrlAttribute(element, name)) return "image";
  if (LINK_ATTRIBUTE_PATTERN.test(name)) return "link";
  if (name.startsWith("on")) return "script";
  return name === "style" ? "css" : "plain";
}

function getTextLanguage({ tagName, namespaceURI }: Element): SlotLanguage {
  if (tagName === "style" || tagName === "script") return tagName === "style" ? "css" : "script";
  return namespaceURI.endsWith("xhtml") && !/^(title|textarea|option|pre)$/.test(tagName) ? "markup" : "plain";
}

function assertVariablesClosed(text: string): void {
  const unclosedPrefix = /(?<!\\)\{\{(?![^{}\n]+\}\}).{0,20}/.exec(text)?.[0];
  if (unclosedPrefix === undefined) return;
  throw new AppError(
    "invalid",
    `The variable that starts with “${unclosedPrefix}” is not closed, or is split by formatting. Type it again in one style. To keep the braces as text, write \\{{.`,
  );
}

/** Returns every source range of `markup` that contains a variable. Comments are skipped. */
export function findTemplateSlots(markup: Markup): TemplateSlot[] {
  const slots: TemplateSlot[] = [];
  for (const element of markup.elements) {
    for (const { name, value, ...span } of markup.getAttributes(element)) {
      if (name.includes("{{"))
        throw new AppError(
          "invalid",
          `The layout has ${name} inside a tag. A variable is allowed only in text or in an attribute's value.`,
        );
      if (findTemplateVariables(value).length > 0)
        slots.push({ ...span, attribute: name, text: value, language: getAttributeLanguage(element, name) });
    }
    for (const node of ("content" in element ? (element.content as Element) : element).childNodes) {
      if (!("value" in node) || !node.value.includes("{{") || !node.sourceCodeLocation) continue;
      const language = getTextLanguage(element);
      const isCode = language === "css" || language === "script";
      if (!isCode) assertVariablesClosed(node.value);
      const { startOffset, endOffset } = node.sourceCodeLocation;
      slots.push({ startOffset, endOffset, language, text: markup.readSpan({ startOffset, endOffset }) });
    }
  }
  // The parser moves text between table cells out of the table and merges it, so its range can overlap other slots.
  const overlappingSlot = slots
    .toSorted((a, b) => a.startOffset - b.startOffset)
    .find(({ startOffset, endOffset }, index, sortedSlots) => {
      const nextStartOffset = sortedSlots[index + 1]?.startOffset ?? endOffset;
      return nextStartOffset > startOffset && nextStartOffset < endOffset;
    });
  if (!overlappingSlot) return slots;
  throw new AppError(
    "invalid",
    `The layout's ${findTemplateVariables(overlappingSlot.text)[0]?.raw} is in a table but outside any cell. Move it into a cell.`,
  );
}
