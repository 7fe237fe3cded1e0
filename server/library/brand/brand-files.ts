import {
  BRAND_LIMITS,
  type BrandDraft,
  type BrandFormat,
  type BrandKit,
  brandKitSchema,
} from "../../../src/core/brand/kit";
import { AppError } from "../../../src/core/errors";
import { decodePlainText } from "../../../src/core/file-format";
import { formatCount } from "../../../src/core/format";
import { parseWith } from "../../../src/core/parse";
import { writeCssVariables } from "./css-variables";
import { readDesignMd, writeDesignMd } from "./design-md";
import { readTokenFile, writeTokenFile } from "./token-file";

const MAX_WARNING_COUNT = 50;
/** A file that was copied from a chat can still have the code fence around it. */
const CODE_FENCE_PATTERN = /^\s*```(?:json|markdown|md)?\r?\n(.*)```\s*$/s;
const FORMAT_HINT = "Use a DESIGN.md, a W3C design-token file (JSON) or a PDF guide.";

const WRITERS = { "design-md": writeDesignMd, tokens: writeTokenFile, css: writeCssVariables };

async function parseBrandFile(bytes: Buffer, name: string): Promise<BrandDraft> {
  if (bytes.toString("latin1", 0, 5) === "%PDF-") return (await import("./pdf-guide")).readPdfGuide(bytes, name);
  if (bytes.length > BRAND_LIMITS.textFileBytes)
    throw new AppError("limit", `A brand file that is not a PDF may be at most 5 MB. ${FORMAT_HINT}`);
  const text = decodePlainText(bytes).text.replace(CODE_FENCE_PATTERN, "$1");
  if (/^\s*(\{|\[\s*\{|\/[/*])/.test(text)) return readTokenFile(text, name);
  const draft =
    text.includes("\0") || /^\s*</.test(text.replace(/<!--.*?-->/gs, "")) ? undefined : readDesignMd(text, name);
  const { colors = [], fonts = [], typeScale = [], tokens = [], voice = "" } = draft?.kit ?? {};
  if (draft && colors.length + fonts.length + typeScale.length + tokens.length + voice.length > 0) return draft;
  throw new AppError("invalid", `This file has no colours, fonts or tokens. ${FORMAT_HINT}`);
}

/** Detects the format by content. `fileName` names a kit that the file does not name. */
export async function readBrandFile(bytes: Buffer, fileName = ""): Promise<BrandDraft> {
  const { kit, warnings } = await parseBrandFile(bytes, fileName.replace(/(\.tokens)?\.\w+$/i, "").trim() || "Brand");
  const omittedCount = warnings.splice(MAX_WARNING_COUNT).length;
  if (omittedCount > 0) warnings.push(`${formatCount(omittedCount, "more token")} could not be read.`);
  if (kit.guidelines.length > BRAND_LIMITS.proseLength)
    warnings.push(`Only the first ${formatCount(BRAND_LIMITS.proseLength, "character")} of the text were kept.`);
  const guidelines = kit.guidelines.slice(0, BRAND_LIMITS.proseLength);
  return { kit: parseWith(brandKitSchema, { ...kit, guidelines }), warnings };
}

export function writeBrandFile(kit: BrandKit, format: BrandFormat): string {
  return WRITERS[format](kit);
}
