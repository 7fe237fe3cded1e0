import { type BrandDraft, type BrandKit, createEmptyKit, createUniqueName } from "../../../src/core/brand/kit";
import { nameColor } from "../../../src/core/color-names";
import type { Theme } from "../../../src/core/editing/theme";
import { formatCount } from "../../../src/core/format";
import { addFont } from "./build-kit";

const MAX_COLOR_COUNT = 12;
const MAX_SIZE_COUNT = 8;
const PIXELS_PER_UNIT: Partial<Record<string, number>> = { px: 1, pt: 4 / 3, rem: 16, em: 16 };
const FALLBACK_FAMILY_PATTERN = /^((sans-)?serif|monospace|cursive|ui-monospace|SFMono-Regular)$/i;
const COMPONENT_VARIABLE_PATTERN =
  /-(btn|nav|navbar|dropdown|accordion|card|badge|table|form|hover|focus|active|disabled|translucent)\b/;

function toLabel(name: string): string {
  const words = name
    .replace(/^--(bs-|tw-)?(colou?r-|clr-)?|-rgb$/g, "")
    .replace(/[-_]+/g, " ")
    .trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Returns the shortest name that the site has for a value itself, and not for one use of it. */
function chooseLabel(variables: string[]): string | undefined {
  const labels = variables.filter((name) => !COMPONENT_VARIABLE_PATTERN.test(name)).map(toLabel);
  return labels.sort((a, b) => a.split(" ").length - b.split(" ").length)[0];
}

/** Adds the color `hex` to `kit`. Without a `name`, it is named after its hue. */
export function addColor(kit: BrandKit, hex: string, name?: string): void {
  const usedNames = new Set(kit.colors.map((color) => color.name));
  kit.colors.push({ name: createUniqueName(name || toLabel(nameColor(hex)), usedNames), value: hex });
}

function toPixels(size: string): number {
  const [, number, unit = ""] = /^([\d.]+)([a-z]+)$/.exec(size) ?? [];
  return Number(number) * (PIXELS_PER_UNIT[unit] ?? 0);
}

/** Makes a kit of the values that a site uses most. */
export function createKitFromTheme({ colors, fonts, sizes }: Theme, name: string): BrandDraft {
  const kit = createEmptyKit(name);
  for (const { value, variables } of colors.slice(0, MAX_COLOR_COUNT)) addColor(kit, value, chooseLabel(variables));
  for (const { value } of fonts) if (!FALLBACK_FAMILY_PATTERN.test(value)) addFont(kit, value);
  kit.typeScale = sizes
    .filter(({ value }) => toPixels(value) > 0)
    .slice(0, MAX_SIZE_COUNT)
    .sort((a, b) => toPixels(b.value) - toPixels(a.value))
    .map(({ value, variables }, index) => ({ name: chooseLabel(variables) ?? `Size ${index + 1}`, fontSize: value }));
  const warnings = ["These are the values that the site uses most. Remove those that are not part of the brand."];
  if (colors.length > MAX_COLOR_COUNT)
    warnings.push(
      `The site has ${formatCount(colors.length - MAX_COLOR_COUNT, "rarer colour")} that this kit leaves out.`,
    );
  return { kit, warnings };
}
