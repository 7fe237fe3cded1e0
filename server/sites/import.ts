import type { PageUpload } from "../../src/core/api/endpoints/assets";
import { detectFileFormat } from "../../src/core/file-format";
import type { AssetStore } from "../storage/assets/asset-store";
import { isZip } from "../storage/unzip";
import type { Site } from "./site";

/** Detects a page by `name` or by content. An SVG counts as a page only if it has `{{field}}` variables for Fill. */
export function isPage(bytes: Buffer, name: string | undefined): boolean {
  if (/\.(x?html?|zip)$/i.test(name ?? "") || isZip(bytes)) return true;
  // `storeSite` rejects a web archive with a specific message. HTML with an image extension is a failed download.
  if (["html", "mhtml", "webarchive"].includes(detectFileFormat(bytes)))
    return !/\.(png|jpe?g|webp|avif|gif|svg)$/i.test(name ?? "");
  const prefix = bytes.toString("utf8", 0, 2_048);
  return /^\s*</.test(prefix) && prefix.includes("<svg") && /\{\{[^{}\n]+\}\}/.test(bytes.toString());
}

/** Saves `site`, and returns the response to its upload. No page is rendered. */
async function describeSite(site: Site, skipped: string[] = []): Promise<PageUpload> {
  const { findMissingFiles } = await import("./missing-files");
  const [asset, missing] = await Promise.all([site.save(), findMissingFiles(site)]);
  return { type: "page", asset, path: site.entryPath, pages: site.pagePaths, missing, skipped };
}

/** Stores an HTML file or a zipped site. */
export async function importPage(assets: AssetStore, bytes: Buffer, name: string | undefined): Promise<PageUpload> {
  const { site, skipped } = await (await import("./store-site")).storeSite(assets, bytes, name);
  return { ...(await describeSite(site, skipped)), name };
}
