import { readFile } from "node:fs/promises";
import type { assetEndpoints, ExportFormat, Upload } from "../../../src/core/api/endpoints/assets";
import { AppError } from "../../../src/core/errors";
import { DESKTOP } from "../../../src/core/iteration/capture";
import { isSiteAsset, isTextPath } from "../../../src/core/site-paths";
import { getAssetFile } from "../../images/asset-file";
import { sanitizeFileStem } from "../../images/file-names";
import { importFont, isFont } from "../../images/fonts";
import type { ImageService } from "../../images/images";
import type { ScreenshotRepair } from "../../library/screenshot-repair";
import type { Renderer } from "../../render/types";
import { getContentType } from "../../sites/content-type";
import { importPage, isPage } from "../../sites/import";
import { buildPreviewPolicy } from "../../sites/preview-policy";
import { Site } from "../../sites/site";
import { getPageScreenshot, getPageThumbnail } from "../../sites/thumbnail";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { AssetGarbageCollector } from "../../storage/assets/garbage-collector";
import { retainDraftAssets } from "../../storage/assets/references";
import type { Database } from "../../storage/database";
import type { Environment } from "../../storage/environment";
import type { PreviewServer } from "../preview/preview-server";
import { createAttachmentHeaders, toFileResponse } from "../response";
import type { Handlers } from "../router";

/** An asset is content-addressed, so the response for its URL never changes. */
const IMMUTABLE_CACHE_HEADERS = { "Cache-Control": "private, max-age=31536000, immutable" };
/** A page must not be cached, because its Content-Security-Policy depends on `BURNISH_PAGE_NETWORK`. */
const NO_CACHE_HEADERS = { "Cache-Control": "no-store" };

const JPEG_FIRST_BYTE = 0xff;

export function isPageAsset(assetId: string): boolean {
  return assetId.endsWith(".html") || isSiteAsset(assetId);
}

interface ExportOptions {
  format: ExportFormat;
  path?: string;
  base?: string;
  pageName?: string;
}

interface Dependencies {
  db: Database;
  environment: Environment;
  assets: AssetStore;
  images: ImageService;
  renderer: Renderer;
  garbageCollector: AssetGarbageCollector;
  screenshotRepair: ScreenshotRepair;
  previews: PreviewServer;
}

export function createAssetHandlers(dependencies: Dependencies): Handlers<typeof assetEndpoints> {
  const { db, environment, assets, images, renderer, garbageCollector, screenshotRepair, previews } = dependencies;

  function createPolicyHeaders(): Record<string, string> {
    return { "Content-Security-Policy": buildPreviewPolicy(environment) };
  }

  async function loadSite(assetId: string): Promise<Site> {
    if (isPageAsset(assetId)) return Site.load(assets, assetId);
    throw new AppError("invalid", `${assetId} is not a page or a site. Get /api/assets/${assetId} instead.`);
  }

  async function exportSite(
    site: Site,
    { format, path, base: baseAsset, pageName }: ExportOptions,
    signal: AbortSignal,
  ): Promise<Buffer | ReadableStream> {
    const { exportHtml, exportPatch, exportZip } = await import("../../sites/export");
    const base = baseAsset ? await loadSite(baseAsset) : undefined;
    if (format === "zip") return exportZip(site, { base, pageName });
    if (format === "patch") return exportPatch(site, { base, pageName });
    if (base) throw new AppError("invalid", `“base” needs format=patch or format=zip, but format is “${format}”.`);
    const page = await site.getPage(path);
    if (format === "png") return renderer.renderImage(page, { scale: 2 }, signal);
    return format === "pdf" ? renderer.printPdf(page, signal) : exportHtml(page);
  }

  function importFile(bytes: Buffer, name: string | undefined, as: "page" | undefined): Promise<Upload> {
    if (as === "page" || isPage(bytes, name)) return importPage(assets, bytes, name);
    return isFont(bytes, name) ? importFont(assets, bytes, name) : images.store(bytes, name);
  }

  /** Crops the stored screenshot, so that a card shows exactly what was audited and needs no second render. */
  function deriveFirstScreen(screenshotId: string, width: number): Promise<string> {
    const size = { width, height: (width * DESKTOP.height) / DESKTOP.width, position: "top" };
    return assets.deriveFile(screenshotId, `top-${width}.webp`, () =>
      images.runOperation(async (openImage) =>
        (await (await openImage(screenshotId)).createPipeline())
          .resize(size)
          .webp({ quality: 88, effort: 0 })
          .toBuffer(),
      ),
    );
  }

  return {
    uploadAsset: ({ name, as, body }) => garbageCollector.trackUpload(() => importFile(body, name, as)),
    getAsset: async ({ assetId, download }, context) => {
      await screenshotRepair.repairAsset(assetId);
      assets.getVerifiedPath(assetId);
      const createHeaders = (extension: string): Record<string, string> => ({
        ...createPolicyHeaders(),
        ...(extension === "html" ? NO_CACHE_HEADERS : IMMUTABLE_CACHE_HEADERS),
        ...(download ? createAttachmentHeaders(`${sanitizeFileStem(download) || "untitled"}.${extension}`) : {}),
      });
      const site = download && isSiteAsset(assetId) ? await loadSite(assetId) : undefined;
      if (site && !site.isStandalone)
        return toFileResponse(
          context,
          await exportSite(site, { format: "zip" }, context.req.raw.signal),
          "zip",
          createHeaders("zip"),
        );
      const { bytes, extension } = await getAssetFile({ assets, images }, assetId, download ? "toExport" : "toFile");
      const contentType = await getContentType(`.${extension}`, bytes);
      return toFileResponse(context, bytes, extension, { ...createHeaders(extension), "Content-Type": contentType });
    },
    listFiles: async ({ assetId }) => [...(await loadSite(assetId)).files.values()],
    getSiteText: async ({ assetId, path }, context) => {
      const site = await loadSite(assetId);
      const text = await site.readText(path ?? site.entryPath);
      if (path && !isTextPath(path) && text.includes("\0"))
        throw new AppError("invalid", `“${path}” is a binary file. Get its asset instead.`);
      return toFileResponse(context, text, "txt", { ...createPolicyHeaders(), ...IMMUTABLE_CACHE_HEADERS });
    },
    getThumbnail: async ({ assetId, width, path: pagePath, animation }, context) => {
      await screenshotRepair.repairAsset(assetId);
      const path = await (isPageAsset(assetId)
        ? getPageThumbnail({ assets, renderer }, assetId, width, pagePath)
        : images.getThumbnail(assetId, width, animation === "still"));
      const bytes = await readFile(path);
      return toFileResponse(context, bytes, bytes[0] === JPEG_FIRST_BYTE ? "jpg" : "webp", IMMUTABLE_CACHE_HEADERS);
    },
    getScreenshot: async ({ assetId, path, ...viewport }, context) => {
      if (!isPageAsset(assetId))
        throw new AppError("invalid", `Only a page has a screenshot. Get /api/assets/${assetId} instead.`);
      const bytes = await readFile(await getPageScreenshot({ assets, renderer }, assetId, viewport, path));
      return toFileResponse(context, bytes, "png", IMMUTABLE_CACHE_HEADERS);
    },
    exportPage: async ({ assetId, name = "", ...options }, context) => {
      if (!isPageAsset(assetId))
        throw new AppError("invalid", `Only a page can be exported. Get /api/assets/${assetId} instead.`);
      const { format } = options;
      const content = await exportSite(await loadSite(assetId), options, context.req.raw.signal);
      return toFileResponse(context, content, format, {
        ...createPolicyHeaders(),
        ...createAttachmentHeaders(`${sanitizeFileStem(name) || "page"}.${format}`),
        "Content-Type": await getContentType(`.${format}`, Buffer.isBuffer(content) ? content : Buffer.alloc(0)),
      });
    },
    getPreview: async ({ assetId, path }, context) => {
      if (!isPageAsset(assetId))
        throw new AppError("invalid", `Only a page has a live preview. Get /api/assets/${assetId} instead.`);
      return context.redirect(await previews.openPage(context.req, assetId, path));
    },
    getFirstScreen: async ({ assetId, width }, context) => {
      await screenshotRepair.repairAsset(assetId);
      const bytes = await readFile(await deriveFirstScreen(assetId, width));
      return toFileResponse(context, bytes, "webp", IMMUTABLE_CACHE_HEADERS);
    },
    downloadAssets: async ({ body: { name, files } }, context) => {
      const { zipAssets } = await import("../../images/zip");
      const headers = createAttachmentHeaders(`${sanitizeFileStem(name) || "Burnish"}.zip`);
      return toFileResponse(context, await zipAssets({ assets, images }, files), "zip", headers);
    },
    retainDraftAssets: ({ browserId, body }) => {
      retainDraftAssets(db, browserId, body.assets);
      return {};
    },
  };
}
