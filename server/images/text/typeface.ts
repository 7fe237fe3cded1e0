import { readFile } from "node:fs/promises";
import { type Face, Font as HarfBuzzFont, Variation } from "harfbuzzjs";
import { AppError } from "../../../src/core/errors";
import { hasFontName } from "../../../src/core/font-names";
import type { Font } from "../../../src/core/values";
import type { AssetStore } from "../../storage/assets/asset-store";
import { BUILT_IN_FAMILY, listBuiltInFonts } from "./built-in-font";
import { readFace } from "./face";

/** The fonts for shaping a text, in fallback order. */
export interface Typeface {
  name: string;
  fonts: HarfBuzzFont[];
}

interface TypefaceRequest {
  font?: string;
  fallback?: string;
  weight?: number;
  italic?: boolean;
}

/** One font file. `weights` has one value, or the minimum and maximum of a variable font. */
interface FontVariant {
  path: string;
  weights: number[];
  italic: boolean;
}

/** All fonts are scaled to this many units per em for shaping. */
export const UNITS_PER_EM = 2048;

const MAX_CACHED_FACES = 32;
const faceCache = new Map<string, Promise<Face>>();

/**
 * Throws if the requested family, weight or style is unavailable. `request.fallback` uses its nearest variant instead.
 */
export async function chooseTypeface(
  assets: AssetStore,
  fonts: readonly Font[],
  request: TypefaceRequest,
): Promise<Typeface> {
  const name = request.font?.trim() || BUILT_IN_FAMILY;
  const { weight = 400, italic = false } = request;
  const getWeightDistance = ({ weights }: FontVariant): number =>
    Math.max(0, Math.min(...weights) - weight, weight - Math.max(...weights));
  function selectNearestVariants(variants: FontVariant[]): FontVariant[] {
    const getDistance = (variant: FontVariant): number =>
      getWeightDistance(variant) + (variant.italic === italic ? 0 : 1000);
    return variants.filter((variant) => getDistance(variant) === Math.min(...variants.map(getDistance)));
  }

  const primaryVariants = selectNearestVariants(listVariants(name, assets, fonts));
  if (italic && !primaryVariants.some((variant) => variant.italic)) {
    throw new AppError(
      "invalid",
      `${name} has no italic here. Drop its italic file on the canvas, or turn Italic off.`,
    );
  }
  if (request.weight && primaryVariants.some(getWeightDistance)) {
    const nearestWeight = primaryVariants[0]?.weights.join(" to ");
    throw new AppError(
      "invalid",
      `${name} has no weight ${weight} here; the nearest is ${nearestWeight}. Choose that, or drop the font file on the canvas.`,
    );
  }
  const fallbackVariants = request.fallback?.trim()
    ? selectNearestVariants(listVariants(request.fallback.trim(), assets, fonts))
    : [];
  return {
    name,
    fonts: await Promise.all([...primaryVariants, ...fallbackVariants].map(({ path }) => loadFont(path, weight))),
  };
}

function listVariants(family: string, assets: AssetStore, fonts: readonly Font[]): FontVariant[] {
  const matchesFamily = (name: string): boolean => name.toLowerCase() === family.toLowerCase();
  // An upload such as "Inter 18pt" must not replace the built-in font in results that are stored already.
  const workflowFonts = fonts
    .filter((font) => (matchesFamily(BUILT_IN_FAMILY) ? matchesFamily(font.family) : hasFontName(font, family)))
    .map((font) => ({ ...font, path: assets.getVerifiedPath(font.asset) }));
  if (workflowFonts.length === 0 && !matchesFamily(BUILT_IN_FAMILY)) {
    const availableFamilies = [...new Set([BUILT_IN_FAMILY, ...fonts.map((font) => font.family)])].join(", ");
    throw new AppError(
      "invalid",
      `The font “${family}” is not in this workflow. Drop its file on the canvas, or choose from: ${availableFamilies}.`,
    );
  }
  return (workflowFonts.length > 0 ? workflowFonts : listBuiltInFonts()).map(({ path, weight, style }) => ({
    path,
    weights: weight.split(" ").map(Number),
    italic: style === "italic",
  }));
}

async function loadFont(path: string, weight: number): Promise<HarfBuzzFont> {
  if (faceCache.size >= MAX_CACHED_FACES) faceCache.clear();
  const face = faceCache.get(path) ?? readFile(path).then(readFace);
  faceCache.set(path, face);
  const font = new HarfBuzzFont(await face);
  font.setScale(UNITS_PER_EM, UNITS_PER_EM);
  font.setVariations([new Variation("wght", weight)]);
  return font;
}
