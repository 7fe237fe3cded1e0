import { extname } from "node:path";
import { isSiteAsset } from "../../src/core/site-paths";
import { loadPage } from "../sites/site";
import type { AssetStore } from "../storage/assets/asset-store";
import type { ImageFile } from "./encode";
import type { ImageService } from "./images";

const IMAGE_PATTERN = /\.(v|png|jpg|gif|webp|tiff|avif|heic|svg)$/;

/**
 * Returns asset `id` as one file in a standard format. Images are converted by `imageMethod`, and a site becomes its
 * self-contained entry page. With `toExport`, a page also gets a charset declaration if it needs one.
 */
export async function getAssetFile(
  { assets, images }: { assets: AssetStore; images: ImageService },
  id: string,
  imageMethod: "toFile" | "toExport",
): Promise<ImageFile> {
  if (isSiteAsset(id) || (id.endsWith(".html") && imageMethod === "toExport")) {
    const { exportHtml } = await import("../sites/export");
    return { bytes: await exportHtml(await loadPage(assets, id)), extension: "html" };
  }
  const readUnchanged = async (): Promise<ImageFile> => ({
    bytes: await assets.read(id),
    extension: extname(id).slice(1),
  });
  if (!IMAGE_PATTERN.test(id)) return readUnchanged();
  // The files of a site are stored without validation, so one with an image extension may not be decodable.
  return images[imageMethod](id).catch((error) => {
    if (id.endsWith(".v") || imageMethod === "toExport") throw error;
    return readUnchanged();
  });
}
