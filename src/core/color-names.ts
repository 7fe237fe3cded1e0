import { hsl, oklab, oklch } from "culori";

/** The upper hue limit in HSL, and the names of the dark, the medium and the light colours up to it. */
const HUES: readonly [number, string, string, string][] = [
  [10, "dark red", "red", "pink"],
  [22, "rust", "coral", "peach"],
  [38, "brown", "orange", "peach"],
  [50, "brown", "amber", "cream"],
  [68, "olive", "yellow", "pale yellow"],
  [95, "olive green", "lime", "pale green"],
  [163, "deep green", "green", "pale green"],
  [190, "deep teal", "teal", "pale teal"],
  [245, "navy", "blue", "pale blue"],
  [290, "deep purple", "purple", "lavender"],
  [338, "plum", "pink", "pale pink"],
  [360, "dark red", "red", "pink"],
];

/** The upper limit of perceived lightness, and the name of the greys up to it. */
const GREYS: readonly [number, string][] = [
  [0.12, "black"],
  [0.3, "near-black"],
  [0.5, "dark grey"],
  [0.75, "grey"],
  [0.94, "light grey"],
  [0.995, "off-white"],
  [2, "white"],
];

export function nameColor(hex: string): string {
  const { l: lightness = 0, c: chroma = 0 } = oklch(hex) ?? {};
  const hue = hsl(hex)?.h ?? 0;
  const isWarm = hue > 20 && hue <= 60;
  // A warm color with little chroma is seen as a neutral, and not as a weak orange.
  if (isWarm && chroma >= 0.022 && chroma < 0.05 && lightness > 0.78 && lightness < 0.97) return "beige";
  if (isWarm && hue < 50 && chroma >= 0.028 && chroma < 0.085 && lightness > 0.62 && lightness <= 0.85) return "tan";
  if (lightness > 0.9 && chroma > 0.008 && chroma < 0.04 && isWarm) return "cream";
  if (chroma < (lightness > 0.9 ? 0.015 : 0.028)) return GREYS.find(([limit]) => lightness <= limit)?.[1] ?? "white";
  if (hue > 10 && hue < 50 && lightness < 0.36) return "dark brown";
  const [, dark = "", medium = "", light = ""] = HUES.find(([limit]) => hue <= limit) ?? [];
  return lightness < (hue > 10 && hue < 110 ? 0.62 : 0.47) ? dark : lightness > 0.84 && chroma < 0.11 ? light : medium;
}

/** Returns the comparative for the largest difference of `hex` from `previousHex`, such as "darker". */
export function compareColors(hex: string, previousHex: string): string {
  const measureColor = (color: string): [number, number, number] => {
    const { l = 0, a = 0, b = 0 } = oklab(color) ?? {};
    // Orange, the warmest hue, lies between the positive `a` and `b` axes.
    return [l, Math.hypot(a, b), (a + b) * Math.SQRT1_2];
  };
  const [current, previous] = [measureColor(hex), measureColor(previousHex)];
  const [lightness, chroma, warmth] = [current[0] - previous[0], current[1] - previous[1], current[2] - previous[2]];
  if (Math.abs(lightness) >= 0.02 || Math.abs(lightness) > Math.max(Math.abs(chroma), Math.abs(warmth)) * 2)
    return lightness < 0 ? "darker" : "lighter";
  if (Math.abs(chroma) > Math.abs(warmth)) return chroma < 0 ? "softer" : "richer";
  return warmth < 0 ? "cooler" : "warmer";
}

/** Names `hex` so that it is distinct from `previousHex`. */
export function nameNewColor(hex: string, previousHex: string | undefined): string {
  const name = nameColor(hex);
  if (!previousHex || previousHex === hex || nameColor(previousHex) !== name) return name;
  return `a ${compareColors(hex, previousHex)} ${name.replace(/^(dark|deep|light|pale) /, "")}`;
}
