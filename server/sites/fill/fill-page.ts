import { AppError } from "../../../src/core/errors";
import { hasFontName } from "../../../src/core/font-names";
import type { Font, ImageValue, Json } from "../../../src/core/values";
import type { AssetStore } from "../../storage/assets/asset-store";
import { loadPageResources } from "../css/page-resources";
import { toDataUri } from "../data-uri";
import { escapeCss } from "../escape";
import { Markup } from "../markup";
import { loadPage, type SitePage } from "../site";
import { toRelativeUrl } from "../urls";
import { addWorkflowFonts, inlineWorkflowFonts } from "../workflow-fonts";
import { type FilledLayout, fillLayout, type LayoutFile } from "./fill";
import { findInlinedRow } from "./inlined-rows";

interface FillOptions {
  data: Json;
  images: ImageValue[];
  fonts: Font[];
  /** If it is not empty, all text is set in this family of `fonts`. */
  fontFamily: string;
  readImage(image: ImageValue): Promise<{ bytes: Buffer; extension: string }>;
}

interface FilledPage extends Pick<FilledLayout, "emptyNames" | "usedImages" | "unusedColumns" | "unusedImages"> {
  asset: string;
  page: SitePage;
}

const LIBRARY_PATH_PATTERN = /\.min\.js$|(^|\/)(vendors?|node_modules)\//i;

async function readLayoutFiles({ site, path: pagePath }: SitePage): Promise<LayoutFile[]> {
  if (site.files.size === 1) return [];
  const { stylesheets, scripts } = await loadPageResources(site, pagePath);
  const scriptFiles = [...scripts.keys()]
    .filter((path) => !LIBRARY_PATH_PATTERN.test(path))
    .map(async (path): Promise<LayoutFile> => ({ path, language: "script", text: await site.readText(path) }));
  const stylesheetFiles = stylesheets
    .filter(({ path }) => path !== pagePath)
    .map(({ path, stylesheet: { text } }): LayoutFile => ({ path, language: "css", text }));
  return [...stylesheetFiles, ...(await Promise.all(scriptFiles))];
}

/** Font synthesis is disabled, so bold and italic text uses the nearest uploaded face. */
function applyFontFamily(html: string, { fontFamily, fonts }: FillOptions): string {
  if (!fontFamily) return html;
  if (!fonts.some((font) => hasFontName(font, fontFamily)))
    throw new AppError(
      "invalid",
      `The font “${fontFamily}” is not in this workflow. Drop its file on the canvas, or choose another.`,
    );
  const markup = new Markup(html);
  markup.appendToHead(
    `<style>* { font-family: "${escapeCss(fontFamily)}" !important; font-synthesis: none }</style>\n`,
  );
  return markup.toString();
}

/** Stores `layout` filled with one row. The row refers to its images, its fonts and the layout's unchanged files. */
export async function fillPage(layout: SitePage, assets: AssetStore, options: FillOptions): Promise<FilledPage> {
  const { site, path, html } = layout;
  const { data, images, fonts, readImage } = options;
  const { hasRemoteBase, getTexts, ...inputUsage } = fillLayout(
    {
      path,
      html,
      files: await readLayoutFiles(layout),
      resolveUrl: (url, referrerPath) => site.resolveUrl(url, referrerPath),
    },
    data,
    images,
  );
  // A one-file row is saved with its photos inline. Their names would only make paid steps run again after a rename.
  const imageFiles = await Promise.all(
    inputUsage.usedImages.map(async (image) => ({
      ...(await readImage(image)),
      name: site.files.size > 1 ? image.name : "",
    })),
  );
  function getRowTexts(getImageUrl: Parameters<typeof getTexts>[0]): Record<string, string> {
    const texts = getTexts(getImageUrl);
    return { ...texts, [path]: applyFontFamily(texts[path] ?? "", options) };
  }
  function getInlinedTexts(): Record<string, string> {
    const dataUris = imageFiles.map(({ bytes, extension }) => toDataUri(bytes, `.${extension}`));
    return getRowTexts((index) => dataUris[index] ?? "");
  }
  async function createRowWithImageFiles(): Promise<SitePage> {
    const media = await Promise.all(
      imageFiles.map(async ({ bytes, extension, name }) => ({ asset: await assets.put(bytes, extension), name })),
    );
    const { site: rowSite, paths } = await site.withMediaFiles(media);
    const texts = getRowTexts((index, referrerPath) => toRelativeUrl(referrerPath, paths[index] ?? ""));
    return addWorkflowFonts(await rowSite.getPage(path), fonts, texts);
  }

  const page = await (hasRemoteBase ? addWorkflowFonts(layout, fonts, getInlinedTexts()) : createRowWithImageFiles());
  const buildInlinedHtml = (): Promise<string> => inlineWorkflowFonts(layout, fonts, getInlinedTexts()[path] ?? "");
  const inlinedAsset = site.files.size === 1 && (await findInlinedRow(assets, page, buildInlinedHtml));
  if (inlinedAsset) return { asset: inlinedAsset, page: await loadPage(assets, inlinedAsset), ...inputUsage };
  return { asset: await page.site.toStandalone().save({ base: site }), page, ...inputUsage };
}
