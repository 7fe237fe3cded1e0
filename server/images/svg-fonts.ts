import { readFile } from "node:fs/promises";
import { selectReferencedFonts } from "../../src/core/font-names";
import type { Font } from "../../src/core/values";
import { toDataUri } from "../sites/data-uri";
import { escapeCss } from "../sites/escape";
import type { AssetStore } from "../storage/assets/asset-store";
import type { Vector } from "./svg";
import { BUILT_IN_FAMILY, type FontFile, listBuiltInFonts } from "./text/built-in-font";

const FONT_FACE_PATTERN = /@font-face\s*\{[^{}]*\}/g;
const FONT_DECLARATION_PATTERN = /\bfont(?:-family)?\s*(?:=\s*(?:"[^"]*"|'[^']*')|:[^;{}<>]*)/g;

/** Embeds those of `fonts` that the text of `vector` references. Returns `vector` itself if there are none. */
export function embedWorkflowFonts(vector: Vector, fonts: readonly Font[], assets: AssetStore): Promise<Vector> {
  const requiredFonts = selectReferencedFonts(fonts, (name) => needsFont(vector, name));
  return embedFontFiles(
    vector,
    requiredFonts.map((font) => ({ ...font, path: assets.getVerifiedPath(font.asset) })),
  );
}

export function embedBuiltInFont(vector: Vector): Promise<Vector> {
  // CSS tries the last `@font-face` rule first, so the list is reversed to put the Latin subset last.
  return embedFontFiles(vector, needsFont(vector, BUILT_IN_FAMILY) ? listBuiltInFonts().reverse() : []);
}

/** Whether `vector` contains text and references `family` without embedding it. */
function needsFont({ attributes, content }: Vector, family: string): boolean {
  if (!/<(text|foreignObject)[\s>]/.test(content)) return false;
  const toWords = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/&\w+;|[^\p{L}\p{N}-]+/gu, " ")
      .trim()} `;
  const referencesFamily = (markup: string): boolean =>
    (markup.replace(/&(quot|apos);/g, "").match(FONT_DECLARATION_PATTERN) ?? []).some((declaration) =>
      toWords(declaration).includes(toWords(family)),
    );
  const isEmbedded = content.match(FONT_FACE_PATTERN)?.some((face) => face.includes("data:") && referencesFamily(face));
  return !isEmbedded && referencesFamily(`${attributes} ${content}`);
}

async function embedFontFiles(vector: Vector, files: FontFile[]): Promise<Vector> {
  if (files.length === 0) return vector;
  const faces = files.map(async ({ family, weight, style, path }) => {
    const source = toDataUri(await readFile(path), path);
    return `@font-face{font-family:"${escapeCss(family)}";font-weight:${escapeCss(weight)};font-style:${style};src:url(${source})}`;
  });
  return { ...vector, content: `${vector.content}<style>${(await Promise.all(faces)).join("")}</style>` };
}
