import type { InspectRequest, PatchRequest, PatchResponse } from "../../../src/core/api/endpoints/editing";
import type { ElementSource } from "../../../src/core/editing/inspection";
import type { Patch, PatchResult } from "../../../src/core/editing/patch";
import { DESKTOP } from "../../../src/core/iteration/capture";
import { LIMITS } from "../../../src/core/limits";
import type { Renderer } from "../../render/types";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { AssetGarbageCollector } from "../../storage/assets/garbage-collector";
import type { SitePage } from "../site";
import { addWorkflowFonts } from "../workflow-fonts";
import type { WebImage } from "./image-patch";

interface Dependencies extends Pick<AssetGarbageCollector, "trackUpload"> {
  assets: AssetStore;
  renderer: Pick<Renderer, "runInTab">;
  /** `toFile` converts an upload to a format that browsers decode. */
  images: { toFile(asset: string): Promise<{ bytes: Buffer; extension: string }> };
}

/** The entry point of direct editing. It keeps no state, and loads the patch engine on first use. */
export class SiteEditor {
  constructor(private readonly dependencies: Dependencies) {}

  /** Applies `request` to the page that `getPage` returns. The new page value is retained like an upload. */
  patchPage(getPage: () => Promise<SitePage>, request: PatchRequest, signal: AbortSignal): Promise<PatchResponse> {
    const { files, fonts = [], patches = [], width = DESKTOP.width } = request;
    return this.dependencies.trackUpload(async () => {
      const basePage = await getPage();
      const editedPage = files ? await basePage.withFiles(files) : basePage;
      const { page, results } =
        patches.length > 0
          ? await this.#applyPatches(editedPage, patches, width, signal)
          : { page: editedPage, results: [] };
      let { site } = page;
      // Each page can name a new theme font in a stylesheet of its own.
      const isThemeFont = fonts.length > 0 && patches.some(({ type }) => type === "font");
      for (const path of isThemeFont ? site.pagePaths : [page.path])
        site = (await addWorkflowFonts(await site.getPage(path), fonts)).site;
      return { asset: await site.save(), results };
    });
  }

  async inspectElement(page: SitePage, request: InspectRequest, signal: AbortSignal): Promise<ElementSource> {
    const { EditSession, inspectElement } = await import("./apply-patches");
    const view = { path: page.path, width: request.width ?? DESKTOP.width, isDark: request.state === "dark" };
    return this.dependencies.renderer.runInTab(
      page,
      (tab) => EditSession.run(tab, page.site, (session) => inspectElement(session, view, request)),
      signal,
    );
  }

  async #applyPatches(
    { path, site, html }: SitePage,
    patches: readonly Patch[],
    width: number,
    signal: AbortSignal,
  ): Promise<{ page: SitePage; results: PatchResult[] }> {
    const { EditSession, applyPatches } = await import("./apply-patches");
    const images = await this.#storeImages(patches);
    // The pool resets a tab only if the page that it was opened for can run code, and a patch can name another page.
    const hasOtherPages = patches.some((patch) => "path" in patch && (patch.path ?? path) !== path);
    return this.dependencies.renderer.runInTab(
      hasOtherPages ? undefined : { path, site, html },
      (tab) =>
        EditSession.run(tab, site, async (session) => {
          const results = await applyPatches({ session, path, width, images }, patches);
          return { page: await session.site.getPage(path), results };
        }),
      signal,
      LIMITS.renderMs * (1 + patches.length),
    );
  }

  async #storeImages(patches: readonly Patch[]): Promise<Map<string, WebImage>> {
    const { assets, images } = this.dependencies;
    const webImages = new Map<string, WebImage>();
    for (const patch of patches) {
      if (patch.type !== "image") continue;
      const { bytes, extension } = await images.toFile(patch.asset);
      const { sharp } = await import("../../storage/assets/sharp");
      const { autoOrient: size } = await sharp(bytes).metadata();
      webImages.set(patch.asset, { asset: await assets.put(bytes, extension), ...size });
    }
    return webImages;
  }
}
