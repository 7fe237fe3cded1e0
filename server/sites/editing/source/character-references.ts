import { parseFragment, type DefaultTreeAdapterTypes as Tree } from "parse5";

/** A range of HTML source as the parser reads it. */
export interface DecodedText {
  text: string;
  /** Returns the offset in the source of the character at `index` of `text`. */
  toSourceOffset(index: number): number;
}

const REFERENCE = String.raw`&(?:#\d+;?|#x[\da-f]+;?|\w+;|(?:amp|lt|gt|quot|nbsp|copy|reg|[lr]aquo|middot)(?![=\w]))|\r\n?`;
const ATTRIBUTE_TOKEN_PATTERN = new RegExp(REFERENCE, "gi");
/** The parser ignores a stray end tag, and joins the text around it. */
const TEXT_TOKEN_PATTERN = new RegExp(`${REFERENCE}|</[a-z][^>]*>`, "gi");
const NAMED_REFERENCES: Partial<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "\u00a0": "&nbsp;",
};

/** Decodes the character references and line endings of `html` from `start` up to `end`. */
export function decodeSource(html: string, start: number, end: number, context: "text" | "attribute"): DecodedText {
  const anchors: { index: number; offset: number }[] = [{ index: 0, offset: start }];
  let removedLength = 0;
  const pattern = context === "text" ? TEXT_TOKEN_PATTERN : ATTRIBUTE_TOKEN_PATTERN;
  const text = html.slice(start, end).replace(pattern, (token, offset: number) => {
    const value = (parseFragment(token).childNodes[0] as Tree.TextNode | undefined)?.value ?? "";
    removedLength += token.length - value.length;
    anchors.push({ index: offset + token.length - removedLength, offset: start + offset + token.length });
    return value;
  });
  return {
    text,
    toSourceOffset: (index) => {
      const anchor = anchors.findLast((candidate) => candidate.index <= index) as (typeof anchors)[number];
      return anchor.offset + index - anchor.index;
    },
  };
}

/** Escapes `text` for an element's content or, with `quote`, for an attribute value in those quotation marks. */
export function encodeSource(text: string, isAsciiOnly: boolean, quote?: string): string {
  const specialCharacters = `[&\u00a0\r${quote ?? "<>"}]${isAsciiOnly ? "|\\P{ASCII}" : ""}`;
  return text.replace(
    new RegExp(specialCharacters, "gu"),
    (character) => NAMED_REFERENCES[character] ?? `&#${character.codePointAt(0)};`,
  );
}
