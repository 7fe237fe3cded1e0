import { Direction, Feature, Buffer as GlyphBuffer, type Font as HarfBuzzFont, shape } from "harfbuzzjs";
import { AppError } from "../../../src/core/errors";
import { type Typeface, UNITS_PER_EM } from "./typeface";

export interface Glyph {
  font: HarfBuzzFont;
  id: number;
  /** Relative to the start of the baseline, in font units (`UNITS_PER_EM`). `y` increases upward. */
  x: number;
  y: number;
}

export interface ShapedLine {
  glyphs: Glyph[];
  width: number;
}

/** A text range with one font, script and direction. An odd bidi `level` means right to left. */
export interface TextRun {
  start: number;
  end: number;
  font: HarfBuzzFont;
  level: number;
}

export const graphemeSegmenter = new Intl.Segmenter("en", { granularity: "grapheme" });

const IGNORABLE_PATTERN = /\p{Default_Ignorable_Code_Point}/gu;
const COMMON_SCRIPT_PATTERN = /^[\p{Script=Common}\p{Script=Inherited}]/u;
/** Scripts with connected letters, which letter spacing would disconnect. */
const CONNECTED_SCRIPT_PATTERN = /[\p{sc=Arab}\p{sc=Syrc}\p{sc=Nkoo}\p{sc=Mong}\p{sc=Deva}\p{sc=Beng}\p{sc=Guru}]/u;
const SCRIPT_PATTERNS = "Latn Arab Hebr Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Thai Laoo Tibt Mymr Khmr Hang"
  .split(" ")
  .map((script) => new RegExp(`^\\p{Script=${script}}`, "u"));
const NO_LIGATURES = [new Feature("liga", 0), new Feature("clig", 0)];
const glyphBuffer = new GlyphBuffer();

export function toRuns(text: string, levels: Uint8Array, typeface: Typeface): TextRun[] {
  const runs: TextRun[] = [];
  let script: RegExp | undefined;
  for (const { segment, index } of graphemeSegmenter.segment(text)) {
    const lastRun = runs.at(-1);
    const isCommonScript = COMMON_SCRIPT_PATTERN.test(segment);
    const segmentScript = isCommonScript ? script : SCRIPT_PATTERNS.find((pattern) => pattern.test(segment));
    // Spaces and punctuation prefer the font of the preceding run.
    const font = findFontForGrapheme(
      segment,
      isCommonScript && lastRun ? [lastRun.font, ...typeface.fonts] : typeface.fonts,
      typeface.name,
    );
    const [level, end] = [levels[index] ?? 0, index + segment.length];
    if (lastRun?.font === font && lastRun.level === level && segmentScript === script) lastRun.end = end;
    else runs.push({ start: index, end, font, level });
    script = segmentScript;
  }
  return runs;
}

/** Returns `text` and `runs` with the soft hyphen at `index` made visible, for a line that breaks there. */
export function revealSoftHyphen(
  text: string,
  runs: TextRun[],
  index: number,
  typeface: Typeface,
): { text: string; runs: TextRun[] } {
  const precedingRuns = runs.filter(({ start }) => start <= index);
  const lastRun = precedingRuns.pop() as TextRun;
  const font = findFontForGrapheme("-", [lastRun.font, ...typeface.fonts], typeface.name);
  const finalRuns =
    font === lastRun.font
      ? [lastRun]
      : [
          { ...lastRun, end: index },
          { ...lastRun, start: index, end: index + 1, font },
        ];
  return { text: `${text.slice(0, index)}-`, runs: [...precedingRuns, ...finalRuns] };
}

function findFontForGrapheme(grapheme: string, fonts: HarfBuzzFont[], name: string): HarfBuzzFont {
  // HarfBuzz synthesizes every space character from U+0020.
  const codePoints = [...grapheme.replace(IGNORABLE_PATTERN, "").replace(/\s/, " ")].map(
    (char) => char.codePointAt(0) ?? 0,
  );
  const font = fonts.find((candidate) => codePoints.every((codePoint) => candidate.nominalGlyph(codePoint)));
  if (!font) {
    throw new AppError(
      "invalid",
      `${name} has no “${grapheme}”. Drop a font that has it on the canvas, and choose that as the font or the second font.`,
    );
  }
  if (font.face.hasColorPng() || font.face.glyphHasColorPaint(font.nominalGlyph(codePoints[0] ?? 0) ?? 0)) {
    throw new AppError(
      "invalid",
      `“${grapheme}” is a colour image in this font, not an outline. Choose a one-colour font.`,
    );
  }
  return font;
}

/** Shapes `text` from `start` to `end` into glyphs in left-to-right order. `tracking` is in ems. */
export function shapeLine(text: string, runs: TextRun[], start: number, end: number, tracking: number): ShapedLine {
  const glyphs: Glyph[] = [];
  let cursorX = 0;
  let spacing = 0;
  for (const run of toVisualOrder(runs.filter((run) => run.end > start && run.start < end))) {
    const runText = text.slice(Math.max(start, run.start), Math.min(end, run.end));
    spacing = CONNECTED_SCRIPT_PATTERN.test(runText) ? 0 : tracking * UNITS_PER_EM;
    glyphBuffer.reset();
    glyphBuffer.addText(runText);
    glyphBuffer.guessSegmentProperties();
    glyphBuffer.setDirection(run.level % 2 ? Direction.RTL : Direction.LTR);
    shape(run.font, glyphBuffer, spacing > 0 ? NO_LIGATURES : []);
    const positions = glyphBuffer.getGlyphPositions();
    const infos = glyphBuffer.getGlyphInfos();
    for (const [index, { codepoint, cluster }] of infos.entries()) {
      const { xAdvance = 0, xOffset = 0, yOffset = 0 } = positions[index] ?? {};
      glyphs.push({ font: run.font, id: codepoint, x: cursorX + xOffset, y: yOffset });
      cursorX += xAdvance + (infos[index + 1]?.cluster === cluster ? 0 : spacing);
    }
  }
  return { glyphs, width: cursorX - spacing };
}

/**
 * Rule L2 of the Unicode bidirectional algorithm: from the highest `level` down, reverses each sequence at or above it.
 */
function toVisualOrder(runs: TextRun[]): TextRun[] {
  const orderedRuns = [...runs];
  for (let level = Math.max(0, ...runs.map((run) => run.level)); level > 0; level--) {
    for (let startIndex = 0, endIndex = 0; startIndex < orderedRuns.length; startIndex = ++endIndex) {
      while ((orderedRuns[endIndex]?.level ?? 0) >= level) endIndex++;
      orderedRuns.splice(startIndex, endIndex - startIndex, ...orderedRuns.slice(startIndex, endIndex).reverse());
    }
  }
  return orderedRuns;
}
