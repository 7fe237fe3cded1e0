import type { PaletteName } from "../../../src/nodes/generator";

/** Each palette has a background color, then contrasting foreground colors from darkest to lightest. */
export const PALETTES: Record<PaletteName, [background: string, ...foregroundColors: string[]]> = {
  primary: ["#f4ede0", "#16181d", "#1f4fa3", "#e0442b", "#f3b229"],
  lagoon: ["#effaf5", "#0b3a4a", "#0d7f8c", "#3cc2ad", "#ffc857"],
  dusk: ["#1c1535", "#5b3fc4", "#d1469b", "#ff7a6b", "#ffcf8a"],
  forest: ["#f3f0e4", "#15302b", "#2f6b4f", "#8aab5c", "#e3b34b"],
  terracotta: ["#fbf1e6", "#4a2420", "#b5432a", "#e57f4f", "#f2bd86"],
  midnight: ["#0b1226", "#2f4bd8", "#3b8cf5", "#52d3e6", "#d4f7ee"],
  sorbet: ["#fff5ef", "#6a3fa0", "#ee5d94", "#ff9478", "#ffcd70"],
  citrus: ["#fffaea", "#14573d", "#7db343", "#fbc531", "#f9812a"],
  ember: ["#1a1110", "#9c2236", "#e8482c", "#fb9435", "#ffe0a3"],
  glacier: ["#f3f6fc", "#16215c", "#3454d1", "#7f9cf5", "#f7a9b8"],
  graphite: ["#f2f1ed", "#17171a", "#4d4e55", "#9b9ca3", "#ff5a1f"],
};
