import { differenceCiede2000, type Lab65, lab65 } from "culori";
import type { Theme, ThemeEntry } from "../editing/theme";
import { stripOpticalSize } from "../font-names";
import { formatCount } from "../format";
import type { Finding } from "../iteration/capture";
import { type BrandKit, guessGenericFamily } from "./kit";

/** CIEDE2000 distances. Rounding between color notations stays below the first. */
const SAME_COLOR_DISTANCE = 0.5;
const CLOSE_COLOR_DISTANCE = 12;
const BLACK_AND_WHITE = ["#000000", "#ffffff"];

const getColorDistance = differenceCiede2000();

export type OffBrandFinding = Finding & Required<Pick<Finding, "offBrand">>;

interface PaletteColor {
  name: string;
  hex: string;
  lab: Lab65;
}

function describeUses({ count, variables: [variable] }: ThemeEntry): string {
  return `${formatCount(count, "use")}${variable ? `, as ${variable}` : ""}`;
}

function listPaletteColors({ colors }: BrandKit): PaletteColor[] {
  // A theme lists a translucent color by its opaque form. Of two such colors, the opaque one names the value.
  return colors
    .filter(({ value }) => value.slice(7) !== "00")
    .sort((a, b) => a.value.length - b.value.length)
    .map(({ name, value }) => ({ name, hex: value.slice(0, 7), lab: lab65(value.slice(0, 7)) as Lab65 }));
}

function checkColor(entry: ThemeEntry, palette: PaletteColor[]): OffBrandFinding[] {
  const lab = lab65(entry.value) as Lab65;
  let nearest: (PaletteColor & { distance: number }) | undefined;
  for (const color of palette) {
    const distance = getColorDistance(lab, color.lab);
    if (!nearest || distance < nearest.distance) nearest = { ...color, distance };
  }
  if (!nearest || nearest.distance < SAME_COLOR_DISTANCE) return [];
  const isClose = nearest.distance <= CLOSE_COLOR_DISTANCE;
  // Few guides list black and white, so they count only against a kit that has its own version of them.
  if (!isClose && BLACK_AND_WHITE.includes(entry.value)) return [];
  return [
    {
      kind: "off-brand",
      message: `The colour ${entry.value} (${describeUses(entry)}) is not in the brand kit. The nearest is ${nearest.name}, ${nearest.hex}.`,
      offBrand: { type: "color", from: entry.value, to: nearest.hex, name: nearest.name, count: entry.count, isClose },
    },
  ];
}

/** "Inter Variable" and "DM Sans 9pt" are the fonts "Inter" and "DM Sans". */
function normalizeFamily(family: string): string {
  return stripOpticalSize(family)
    .toLowerCase()
    .replace(/[\s_-]+|variable$/g, "");
}

function checkFont(entry: ThemeEntry, { fonts }: BrandKit): OffBrandFinding[] {
  if (fonts.some(({ family }) => normalizeFamily(family) === normalizeFamily(entry.value))) return [];
  const genericFamily = guessGenericFamily(entry.value);
  const similarFont = fonts.find((font) => font.genericFamily === genericFamily);
  // Code needs a monospace font, which most kits do not have.
  const nearest = similarFont ?? (genericFamily === "monospace" ? undefined : fonts[0]);
  if (!nearest) return [];
  const { family } = nearest;
  const isClose = similarFont !== undefined;
  return [
    {
      kind: "off-brand",
      message: `The font ${entry.value} (${describeUses(entry)}) is not in the brand kit. The nearest is ${family}.`,
      offBrand: { type: "font", from: entry.value, to: family, name: family, count: entry.count, isClose },
    },
  ];
}

/** Compares a theme with `kit`. It needs no render, so a changed kit needs no new audit. */
export function findOffBrandValues(theme: Pick<Theme, "colors" | "fonts">, kit: BrandKit): OffBrandFinding[] {
  const palette = listPaletteColors(kit);
  return [
    ...theme.fonts.flatMap((entry) => checkFont(entry, kit)),
    ...theme.colors.flatMap((entry) => checkColor(entry, palette)),
  ];
}
