import { AppError } from "../../src/core/errors";
import { detectFileFormat, type FileFormat, FORMAT_LABELS } from "../../src/core/file-format";
import { assertWithinSiteLimits, selectSiteFiles } from "../../src/core/site-files";
import { isPagePath } from "../../src/core/site-paths";
import type { AssetStore } from "../storage/assets/asset-store";
import { listZipEntries } from "../storage/unzip";
import { decodeText } from "./encoding";
import { selectEntryPage } from "./entry-page";
import { extractSvgElement } from "./inline";
import { DEFAULT_PAGE_PATH, Site } from "./site";

const SVG_FILE_PATTERN =
  /^\s*(?:<\?[^>]*>\s*|<!--(?:[^-]|-(?!->))*-->\s*|<!DOCTYPE svg[^[>]*(?:\[[^\]]*\])?\s*>\s*)*<svg[\s>]/i;

const SAVE_AS_HTML_REMEDY =
  "Open it in a browser, save it as “Webpage, Complete”, and import the page with its folder.";
const REMEDIES_BY_FORMAT: Partial<Record<FileFormat, string>> = {
  workflow: "Import it on the home screen, or pass it to “burnish run”.",
  xlsx: "Drop it on the canvas to make a List.",
  mhtml: SAVE_AS_HTML_REMEDY,
  webarchive: SAVE_AS_HTML_REMEDY,
  rtf: "Save it as plain text in UTF-8, and import it again.",
};

function createFormatError(
  name: string,
  label: string,
  remedy = "Import an HTML file, or a folder or zip with one.",
): AppError {
  return new AppError("invalid", `${name} is not HTML: it is ${label}. ${remedy}`);
}

/** An HTML fragment has no signature. Markdown may contain tags, so only `name` distinguishes the two. */
function assertHtmlFragment(text: string, name: string): void {
  if (/\.(md|markdown|mdx)$/i.test(name)) throw createFormatError(name, "Markdown", "Convert it to HTML first.");
  if (/^\s*<\?php/.test(text)) throw createFormatError(name, "PHP source", SAVE_AS_HTML_REMEDY);
  const tagPattern = /\.x?html?$/i.test(name) ? /<[a-z][\w-]*[\s/>]/i : /^\s*<[!?a-z]/i;
  if (!tagPattern.test(text)) throw createFormatError(name, FORMAT_LABELS.text);
}

/** Throws unless `bytes` are HTML or SVG. Returns their text. */
function decodeMarkup(bytes: Buffer, name: string): string {
  assertWithinSiteLimits([{ path: isPagePath(name) ? name : DEFAULT_PAGE_PATH, bytes: bytes.length }]);
  const text = decodeText(bytes);
  if (text.trim() === "") throw new AppError("invalid", `${name} is empty.`);
  const format = detectFileFormat(bytes);
  if (format === "text") assertHtmlFragment(text, name);
  else if (format !== "html") throw createFormatError(name, FORMAT_LABELS[format], REMEDIES_BY_FORMAT[format]);
  return text;
}

/** Returns HTML unchanged, and an SVG inside a page of its own size. */
function toHtml(bytes: Buffer, name: string): Buffer {
  const text = decodeMarkup(bytes, name);
  if (!SVG_FILE_PATTERN.test(text) || !/<\/svg>\s*(<!--[^>]*>\s*)*$/.test(text.slice(-1_000))) return bytes;
  const head =
    '<meta charset="utf-8">\n<style>body { margin: 0 } body > svg { display: block; max-width: 100%; height: auto }</style>';
  return Buffer.from(`<!doctype html>\n${head}\n${extractSvgElement(text)}`);
}

/** A zip without a page is a layout for Fill if it has one SVG at the top level, beside the files that it uses. */
function createSvgPage(files: ReadonlyMap<string, Buffer>): Buffer {
  const [svgFile, secondFile] = [...files].filter(([path]) => /^[^/]+\.svg$/i.test(path));
  if (svgFile && !secondFile) return toHtml(svgFile[1], svgFile[0]);
  throw new AppError("invalid", "There is no page among these files. Add the .html file, or build the site first.");
}

async function storeZip(assets: AssetStore, bytes: Buffer): Promise<{ site: Site; skipped: string[] }> {
  const entries = await listZipEntries(bytes);
  const selection = await selectSiteFiles((isSkipped) => entries.filter(({ path }) => !isSkipped(path)));
  assertWithinSiteLimits(selection.files);
  const skipped = [...selection.skipped];
  const files = new Map<string, Buffer>();
  for (const { path, isSymbolicLink, read } of selection.files) {
    if (isSymbolicLink) skipped.push(path);
    else files.set(path, await read());
  }
  const entryPath = selectEntryPage(files);
  if (entryPath) decodeMarkup(files.get(entryPath) as Buffer, entryPath);
  else files.set(DEFAULT_PAGE_PATH, createSvgPage(files));
  const site = await Site.create(assets, entryPath ?? DEFAULT_PAGE_PATH, Object.fromEntries(files));
  return { site: entryPath ? site : site.toStandalone(), skipped };
}

/** Stores the files of a zipped site, or one HTML file as a site of one page. `skipped` lists the omitted paths. */
export async function storeSite(
  assets: AssetStore,
  bytes: Buffer,
  name = "This file",
): Promise<{ site: Site; skipped: string[] }> {
  const format = detectFileFormat(bytes);
  if (format === "workflow" || format === "xlsx" || format === "office")
    throw createFormatError(name, FORMAT_LABELS[format], REMEDIES_BY_FORMAT[format]);
  // Unrecognized content with this extension is a damaged zip, which `listZipEntries` reports.
  if (format === "zip" || (/\.zip$/i.test(name) && (format === "binary" || format === "text")))
    return storeZip(assets, bytes);
  const site = await Site.create(assets, DEFAULT_PAGE_PATH, { [DEFAULT_PAGE_PATH]: toHtml(bytes, name) });
  return { site: site.toStandalone(), skipped: [] };
}
