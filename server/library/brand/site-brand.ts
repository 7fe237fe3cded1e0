import { posix } from "node:path";
import { type BrandDraft, type BrandFont, createUniqueName } from "../../../src/core/brand/kit";
import { AppError } from "../../../src/core/errors";
import { formatNames } from "../../../src/core/format";
import { importFont } from "../../images/fonts";
import type { ImageService } from "../../images/images";
import { loadPageResources } from "../../sites/css/page-resources";
import { scanDeclarations } from "../../sites/editing/source/css-declarations";
import { SourcePage } from "../../sites/editing/source/source-page";
import { readTheme } from "../../sites/editing/theme/theme";
import { unquoteFamily } from "../../sites/editing/theme/theme-tokens";
import type { Element } from "../../sites/markup";
import { CSS_URL, readCssUrl } from "../../sites/references";
import type { Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import { normalizeWeight } from "./build-kit";
import { createKitFromTheme } from "./site-theme";

const MAX_LOGO_COUNT = 4;
const MAX_FACE_COUNT = 24;
/** A logo is an image, or is this many levels inside the element that names it. */
const MAX_LOGO_DEPTH = 3;
const LOGO_PATTERN = /logo(?!s)|(?<![a-z])brand(ing)?(?![a-z])/i;
const THIRD_PARTY_PATTERN = /logos|brands|partner|client|sponsor|customer|payment|social|\bfa-/i;

interface SiteFile {
  name?: string;
  bytes: Buffer;
}

/** The descriptors of one `@font-face` rule. Its URLs are relative to `path`. */
interface FontFace {
  path: string;
  descriptors: Partial<Record<string, string>>;
}

async function readUrl(site: Site, url: string, referrerPath: string): Promise<SiteFile | undefined> {
  // `fetch` decodes a data URI without a request.
  if (url.startsWith("data:"))
    return fetch(url).then(
      async (response) => ({ bytes: Buffer.from(await response.arrayBuffer()) }),
      () => undefined,
    );
  const path = site.resolveUrl(url, referrerPath) ?? "";
  const bytes = await site.readFile(path);
  return bytes && { name: posix.basename(path), bytes };
}

/** A site can name a file that is damaged, or in a format such as EOT. The kit is then made without it. */
function ignoreInvalidFile(error: unknown): undefined {
  if (!(error instanceof AppError) || !["invalid", "limit"].includes(error.code)) throw error;
}

/** A family is often split into one file for each script, and a kit has one file for each weight and style. */
function coversLatinLetters(unicodeRange = "U+0-FF"): boolean {
  return [...unicodeRange.matchAll(/U\+([\da-f?]+)(?:-([\da-f]+))?/gi)].some(
    ([, first = "", last = first]) =>
      Number.parseInt(first.replaceAll("?", "0"), 16) <= 0x41 && Number.parseInt(last.replaceAll("?", "f"), 16) >= 0x41,
  );
}

async function listFontFaces(site: Site): Promise<FontFace[]> {
  const faces = new Map<unknown, FontFace>();
  const visitedSheets = new Set<unknown>();
  for (const pagePath of site.pagePaths)
    for (const { path, stylesheet } of (await loadPageResources(site, pagePath)).stylesheets) {
      if (visitedSheets.has(stylesheet) || !/@font-face/i.test(stylesheet.text)) continue;
      visitedSheets.add(stylesheet);
      for (const { prelude, name, value } of scanDeclarations(stylesheet.text)) {
        if (!/^@font-face/i.test(prelude?.text ?? "")) continue;
        const face = faces.get(prelude) ?? { path, descriptors: {} };
        face.descriptors[name] = value;
        faces.set(prelude, face);
      }
    }
  return [...faces.values()].filter(({ descriptors }) => coversLatinLetters(descriptors["unicode-range"]));
}

async function addFontFiles(assets: AssetStore, site: Site, font: BrandFont, faces: FontFace[]): Promise<void> {
  for (const { path, descriptors } of faces) {
    if (unquoteFamily(descriptors["font-family"] ?? "").toLowerCase() !== font.family.toLowerCase()) continue;
    for (const token of descriptors.src?.match(new RegExp(CSS_URL, "gi")) ?? []) {
      const source = await readUrl(site, readCssUrl(token), path);
      const value = source && (await importFont(assets, source.bytes, source.name).catch(ignoreInvalidFile));
      if (!value) continue;
      const { type: _, ...file } = value;
      // The site's rule says which face a file is, except that a variable font has its own range of weights.
      if (!file.weight.includes(" ")) file.weight = normalizeWeight(descriptors["font-weight"] ?? file.weight);
      if (/italic|oblique/.test(descriptors["font-style"] ?? "")) file.style = "italic";
      const isDuplicate = font.files.some(({ weight, style }) => weight === file.weight && style === file.style);
      if (!isDuplicate && font.files.length < MAX_FACE_COUNT) font.files.push(file);
      break;
    }
  }
}

function listAncestors({ parentNode }: Element): Element[] {
  return parentNode && "tagName" in parentNode ? [parentNode, ...listAncestors(parentNode)] : [];
}

function describeElement({ attrs }: Element): string {
  const isLabel = ({ name, value }: Element["attrs"][number]): boolean =>
    /^(id|class|alt|aria-label|src)$/.test(name) && !value.startsWith("data:");
  return attrs.flatMap((attribute) => (isLabel(attribute) ? attribute.value : [])).join(" ");
}

/** Returns the images that are named as a logo or link home, in the page's header or footer, or else the first one. */
function findLogoElements(site: Site, page: SourcePage): Element[] {
  const isHomeLink = (element: Element): boolean => {
    const href = element.tagName === "a" ? page.getAttributeValue(element, "href") : undefined;
    return !!href && !href.includes("#") && site.resolveUrl(href, page.path) === site.entryPath;
  };
  const isInLandmark = (element: Element): boolean =>
    listAncestors(element).some((ancestor) => /header|footer|nav/i.test(ancestor.tagName + describeElement(ancestor)));
  const candidates = page.elements.filter((element) => {
    if (element.tagName !== "img" && element.tagName !== "svg") return false;
    const context = [element, ...listAncestors(element).slice(0, MAX_LOGO_DEPTH)];
    const labels = context.map(describeElement).join(" ");
    if (THIRD_PARTY_PATTERN.test(labels)) return false;
    return (
      LOGO_PATTERN.test(labels) || (element.tagName === "img" && isInLandmark(element) && context.some(isHomeLink))
    );
  });
  const landmarkLogos = candidates.filter(isInLandmark);
  return landmarkLogos.length > 0 ? landmarkLogos : candidates.slice(0, 1);
}

async function readLogo(site: Site, page: SourcePage, element: Element): Promise<SiteFile | undefined> {
  if (element.tagName === "img")
    return readUrl(site, page.getAttributeValue(element, "src") ?? "", page.basePath ?? page.path);
  const { start, end } = page.getRange(element);
  const svg = page.html.slice(start, end);
  // A reference into a sprite would draw nothing in a file of its own.
  if (/<use\b/i.test(svg) && !/<(defs|symbol)\b/i.test(svg)) return undefined;
  const namespace = /^[^>]*\sxmlns=/.test(svg) ? "" : ' xmlns="http://www.w3.org/2000/svg"';
  return { name: "logo.svg", bytes: Buffer.from(svg.replace(/^<svg/i, `<svg${namespace}`)) };
}

/** Makes a kit of the theme and the font files of `site`, and of the logos on its entry page. */
export async function readSiteBrand(
  { assets, images }: { assets: AssetStore; images: ImageService },
  site: Site,
): Promise<BrandDraft> {
  const { kit, warnings } = createKitFromTheme(await readTheme(site), "Site theme");
  const faces = await listFontFaces(site);
  for (const font of kit.fonts) await addFontFiles(assets, site, font, faces);
  const page = new SourcePage(site.entryPath, await site.readText(site.entryPath));
  for (const element of findLogoElements(site, page)) {
    const file = await readLogo(site, page, element);
    const image = file && (await images.store(file.bytes, file.name).catch(ignoreInvalidFile));
    if (!image || kit.logos.some(({ asset }) => asset === image.asset)) continue;
    const name = createUniqueName("Logo", new Set(kit.logos.map((logo) => logo.name)));
    if (kit.logos.push({ name, asset: image.asset }) === MAX_LOGO_COUNT) break;
  }
  const namedFamilies = kit.fonts.flatMap(({ family, files }) =>
    files.length > 0 || family === "system-ui" ? [] : family,
  );
  if (namedFamilies.length > 0) warnings.push(`The site has no font file for ${formatNames(namedFamilies)}.`);
  if (kit.logos.length === 0) warnings.push("No logo was found on the site’s first page.");
  return { kit, warnings };
}
