import type { brandKitEndpoints } from "../../../src/core/api/endpoints/brand-kits";
import type { BrandFormat, BrandKit } from "../../../src/core/brand/kit";
import { AppError } from "../../../src/core/errors";
import { findAssetIds } from "../../../src/core/workflow/asset-fields";
import type { ImageService } from "../../images/images";
import { Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { AssetGarbageCollector } from "../../storage/assets/garbage-collector";
import type { BrandKitStore } from "../../storage/repositories/brand-kits";
import type { Handlers } from "../router";
import { isPageAsset } from "./assets";

const CONTENT_TYPES: Record<BrandFormat, string> = {
  "design-md": "text/markdown",
  tokens: "application/json",
  css: "text/css",
};

interface Dependencies {
  assets: AssetStore;
  images: ImageService;
  garbageCollector: AssetGarbageCollector;
}

export function createBrandKitHandlers(
  kits: BrandKitStore,
  { assets, images, garbageCollector }: Dependencies,
): Handlers<typeof brandKitEndpoints> {
  /** A kit that came without its files stays editable, so only the assets that `previousKit` lacks are checked. */
  function verifyAssets({ fonts, logos }: BrandKit, previousKit?: BrandKit): void {
    const previousAssets = findAssetIds(JSON.stringify(previousKit ?? {}));
    for (const { asset } of [...fonts.flatMap(({ files }) => files), ...logos])
      if (!previousAssets.includes(asset)) assets.getVerifiedPath(asset);
  }

  return {
    listBrandKits: () => kits.list(),
    createBrandKit: ({ body }) => {
      verifyAssets(body);
      return kits.create(body);
    },
    saveBrandKit: ({ kitId, body: { revision, kit } }) => {
      verifyAssets(kit, kits.findKit(kitId));
      return kits.update(kitId, revision, kit);
    },
    trashBrandKit: ({ kitId }) => kits.setTrashed(kitId, true),
    restoreBrandKit: ({ kitId }) => kits.setTrashed(kitId, false),
    readBrandFile: async ({ name, body }) =>
      (await import("../../library/brand/brand-files")).readBrandFile(body, name),
    readSiteBrand: async ({ assetId }) => {
      if (!isPageAsset(assetId))
        throw new AppError("invalid", `Asset "${assetId}" is not a page. Upload an HTML file or a zip of a site.`);
      const { readSiteBrand } = await import("../../library/brand/site-brand");
      return garbageCollector.trackUpload(async () =>
        readSiteBrand({ assets, images }, await Site.load(assets, assetId)),
      );
    },
    exportBrandKit: async ({ format, body }, context) => {
      const { writeBrandFile } = await import("../../library/brand/brand-files");
      const headers = { "Content-Type": `${CONTENT_TYPES[format]}; charset=utf-8` };
      return context.body(writeBrandFile(body, format), 200, headers);
    },
  };
}
