import { createRequire } from "node:module";
import type { Font } from "../../../src/core/values";

export const BUILT_IN_FAMILY = "Inter";
const SUBSETS = ["latin", "latin-ext", "vietnamese", "greek", "greek-ext", "cyrillic", "cyrillic-ext", "extra"];

export interface FontFile extends Pick<Font, "family" | "weight" | "style"> {
  path: string;
}

/** Returns one file for each style and character subset. */
export function listBuiltInFonts(): FontFile[] {
  const { resolve } = createRequire(import.meta.url);
  return (["normal", "italic"] as const).flatMap((style) =>
    SUBSETS.map((subset) => ({
      family: BUILT_IN_FAMILY,
      weight: "100 900",
      style,
      path: resolve(`@fontsource-variable/inter/files/inter-${subset}-wght-${style}.woff2`),
    })),
  );
}
