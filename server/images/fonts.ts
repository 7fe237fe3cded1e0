import { AppError } from "../../src/core/errors";
import { LIMITS } from "../../src/core/limits";
import type { FontValue } from "../../src/core/values";
import type { AssetStore } from "../storage/assets/asset-store";

const FORMATS_BY_SIGNATURE: Partial<Record<string, string>> = {
  "\0\u0001\0\0": "ttf",
  true: "ttf",
  OTTO: "otf",
  wOFF: "woff",
  wOF2: "woff2",
};

function detectFontFormat(bytes: Buffer): string | undefined {
  return FORMATS_BY_SIGNATURE[bytes.toString("latin1", 0, 4)];
}

/** Also true if only `name` has a font extension, so that an invalid font file gets a font-specific error. */
export function isFont(bytes: Buffer, name: string | undefined): boolean {
  return detectFontFormat(bytes) !== undefined || /\.([ot]t[fc]|woff2?)$/i.test(name ?? "");
}

export async function importFont(assets: AssetStore, bytes: Buffer, name: string | undefined): Promise<FontValue> {
  const displayName = name ? `“${name}”` : "The file";
  const format = detectFontFormat(bytes);
  if (!format) {
    const cause = bytes.toString("latin1", 0, 4) === "ttcf" ? "is a collection of several fonts" : "is not a font";
    throw new AppError("invalid", `${displayName} ${cause}. Use an OTF, TTF, WOFF or WOFF2 file.`);
  }
  if (bytes.length > LIMITS.imageBytes)
    throw new AppError("limit", `${displayName} is too large: a font may be at most 100 MB.`);
  const { describeFace, readFace } = await import("./text/face");
  const descriptors = await readFace(bytes).then(describeFace, () => {
    throw new AppError("invalid", `${displayName} is cut short or damaged. Download it again.`);
  });
  return { type: "font", asset: await assets.put(bytes, format), ...descriptors, ...(name && { name }) };
}
