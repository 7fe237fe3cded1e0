import bidiFactory from "bidi-js";
import { LineBreaker } from "linebreak";
import { AppError } from "../../../src/core/errors";
import type { Box, Size } from "../geometry";
import { graphemeSegmenter, revealSoftHyphen, type ShapedLine, shapeLine, toRuns } from "./shape";
import { type Typeface, UNITS_PER_EM } from "./typeface";

export interface TextStyle {
  size: number;
  /** The maximum line width. Without it, lines do not wrap. */
  width?: number;
  /** `auto` follows the direction of the script. */
  align: "auto" | "left" | "centre" | "right";
  lineHeight: number;
  /** Letter spacing, as a percentage of `size`. */
  tracking: number;
}

export interface TextBlock extends Size {
  /** True if a word was longer than `width` and was split across lines. */
  hasSplitWord: boolean;
  /** The maximum distance by which a glyph extends outside the block. */
  glyphOverflow: number;
  /** Returns the glyph outlines with the top left corner at `origin`. Outlines need no font and no escaping. */
  toPathData(origin: Pick<Box, "left" | "top">): string;
}

interface WrappedLine extends ShapedLine {
  isRightToLeft: boolean;
  isWordSplit: boolean;
}

const SOFT_HYPHEN = "\u00ad";
const MAX_TEXT_LENGTH = 5000;
/** These scripts have no spaces, so their word boundaries need dictionary-based segmentation. */
const UNSPACED_SCRIPT_PATTERN = /[\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
const wordSegmenter = new Intl.Segmenter("th", { granularity: "word" });
const bidi = bidiFactory();

export function layOutText(text: string, typeface: Typeface, style: TextStyle): TextBlock {
  if (text.length > MAX_TEXT_LENGTH)
    throw new AppError(
      "limit",
      `The text has ${text.length} characters, but text on an image can have at most 5,000. Shorten it.`,
    );
  const scale = style.size / UNITS_PER_EM;
  const paragraphs = text
    .normalize()
    .replaceAll("\t", " ")
    .split(/\r\n|[\r\n\v\u2028\u2029]/);
  const maxWidth = (style.width ?? Number.POSITIVE_INFINITY) / scale;
  const lines = paragraphs.flatMap((paragraph) => wrapParagraph(paragraph, typeface, maxWidth, style.tracking / 100));

  const width = Math.max(...lines.map((line) => line.width));
  const leading = style.lineHeight * UNITS_PER_EM;
  const height = lines.length * leading;
  // As in CSS, the font's ascent and descent are centered in the line box.
  const { ascender = 0, descender = 0 } = typeface.fonts[0]?.hExtents() ?? {};
  const glyphs = lines.flatMap((line, lineIndex) => {
    const alignmentOffset =
      { auto: Number(line.isRightToLeft), left: 0, centre: 0.5, right: 1 }[style.align] * (width - line.width);
    const baseline = lineIndex * leading + (leading + ascender + descender) / 2;
    return line.glyphs.map((glyph) => ({ ...glyph, x: alignmentOffset + glyph.x, y: baseline - glyph.y }));
  });
  const overflows = glyphs.map(({ font, id, x, y }) => {
    const extents = font.glyphExtents(id);
    if (!extents) return 0;
    const [left, top] = [x + extents.xBearing, y - extents.yBearing];
    return Math.max(-left, -top, left + extents.width - width, top - extents.height - height);
  });

  function toPathData({ left, top }: Pick<Box, "left" | "top">): string {
    const commands = glyphs.flatMap(({ font, id, x, y }) =>
      font.glyphToJson(id).map(({ type, values }) => {
        const coordinates = values.map((value, index) =>
          index % 2 ? top + (y - value) * scale : left + (x + value) * scale,
        );
        return type + coordinates.map((value) => Number(value.toFixed(2))).join(" ");
      }),
    );
    return commands.join("");
  }
  const hasSplitWord = lines.some(({ isWordSplit }) => isWordSplit);
  return {
    width: width * scale,
    height: height * scale,
    hasSplitWord,
    glyphOverflow: Math.max(0, ...overflows) * scale,
    toPathData,
  };
}

/** Lays out `text` on one line, truncated with an ellipsis if it exceeds `width`. */
export function layOutSingleLine(text: string, typeface: Typeface, size: number, width: number): TextBlock {
  const graphemes = Array.from(graphemeSegmenter.segment(text.replace(/\s+/g, " ")), ({ segment }) => segment);
  for (let count = Math.min(graphemes.length, Math.ceil((4 * width) / size)); ; ) {
    const visibleText = graphemes.slice(0, count).join("").trimEnd() + (count < graphemes.length ? "…" : "");
    const block = layOutText(visibleText, typeface, { size, align: "left", lineHeight: 1.2, tracking: 0 });
    if (block.width <= width || count <= 1) return block;
    count = Math.min(count - 1, Math.ceil((count * width) / block.width));
  }
}

function wrapParagraph(text: string, typeface: Typeface, maxWidth: number, tracking: number): WrappedLine[] {
  const { levels, paragraphs } = bidi.getEmbeddingLevels(text);
  const isRightToLeft = paragraphs[0]?.level === 1;
  const runs = toRuns(text, levels, typeface);
  const shapeRange = (start: number, end: number): ShapedLine => {
    const breaksAtSoftHyphen = end < text.length && text[end - 1] === SOFT_HYPHEN;
    const visibleContent = breaksAtSoftHyphen ? revealSoftHyphen(text, runs, end - 1, typeface) : { text, runs };
    return shapeLine(
      visibleContent.text,
      visibleContent.runs,
      start,
      start + text.slice(start, end).trimEnd().length,
      tracking,
    );
  };
  if (shapeRange(0, text.length).width <= maxWidth)
    return [{ ...shapeRange(0, text.length), isRightToLeft, isWordSplit: false }];

  const findLastFittingEnd = (start: number, ends: number[]): number | undefined => {
    const candidateEnds = ends.filter((end) => end > start);
    const overflowIndex = candidateEnds.findIndex((end) => shapeRange(start, end).width > maxWidth);
    return overflowIndex < 0 ? candidateEnds.at(-1) : candidateEnds[overflowIndex - 1];
  };
  const wordEnds = findLineBreaks(text);
  const graphemeEnds = Array.from(graphemeSegmenter.segment(text), ({ index, segment }) => index + segment.length);
  const lines: WrappedLine[] = [];
  for (let start = 0; start < text.length; ) {
    const wordEnd = findLastFittingEnd(start, wordEnds);
    const end =
      wordEnd ??
      findLastFittingEnd(start, graphemeEnds) ??
      graphemeEnds.find((position) => position > start) ??
      text.length;
    lines.push({ ...shapeRange(start, end), isRightToLeft, isWordSplit: wordEnd === undefined });
    start = end;
  }
  return lines;
}

function findLineBreaks(text: string): number[] {
  const breaker = new LineBreaker(text);
  const positions: number[] = [];
  for (let lineBreak = breaker.nextBreak(); lineBreak; lineBreak = breaker.nextBreak())
    positions.push(lineBreak.position);
  if (!UNSPACED_SCRIPT_PATTERN.test(text)) return positions;
  const wordStarts = [...wordSegmenter.segment(text)]
    .filter(({ segment }) => UNSPACED_SCRIPT_PATTERN.test(segment))
    .map(({ index }) => index);
  return [...positions, ...wordStarts].sort((a, b) => a - b);
}
