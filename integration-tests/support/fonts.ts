import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { woff2Decode } from "woff-lib/decode";

export const INTER_FONT_PATH = createRequire(import.meta.url).resolve(
  "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2",
);

/** Returns Inter as a TTF that is zero-padded to `byteCount`, to simulate a font with many more glyphs. */
export async function createPaddedFont(byteCount) {
  return Buffer.concat([await woff2Decode(readFileSync(INTER_FONT_PATH))], byteCount);
}
