import type { Font } from "./values";

/** Fonts that are cut from a variable font name their optical size in the family, as in "DM Sans 9pt". */
const OPTICAL_SIZE_PATTERN = /(\s+\d+(\.\d+)?pt)+$/i;

export function stripOpticalSize(family: string): string {
  return family.replace(OPTICAL_SIZE_PATTERN, "");
}

/** Returns the names that select `font`, the most specific first. */
export function listFontNames({ family, internalFamily = family }: Font): string[] {
  return [...new Set([internalFamily, family, stripOpticalSize(family)])];
}

export function hasFontName(font: Font, name: string): boolean {
  return listFontNames(font).some((fontName) => fontName.toLowerCase() === name.toLowerCase());
}

/** Returns each of `fonts` that `isReferenced`, with the first name that is referenced as its `family`. */
export function selectReferencedFonts(fonts: readonly Font[], isReferenced: (name: string) => boolean): Font[] {
  return fonts.flatMap((font) => {
    const family = listFontNames(font).find(isReferenced);
    return family === undefined ? [] : { ...font, family };
  });
}
