import { readFileSync } from "node:fs";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { isSiteAsset, isTextPath } from "../../../src/core/site-paths";
import { findAssetIds } from "../../../src/core/workflow/asset-fields";
import type { AssetStore } from "./asset-store";

/** The number of manifests that are read between two yields to the event loop. */
const READ_BATCH_SIZE = 64;

/** The assets in `referencedAssets`, a set that may grow, and every asset that their manifests reference. */
export class ReachableAssets {
  readonly #manifestAssets = new Set<string>();
  readonly #visitedManifests = new Set<string>();
  #visitedReferenceCount = 0;
  #hasLostManifest = false;

  private constructor(
    private readonly assets: AssetStore,
    private readonly referencedAssets: ReadonlySet<string>,
  ) {}

  static async load(assets: AssetStore, referencedAssets: ReadonlySet<string>): Promise<ReachableAssets> {
    const reachableAssets = new ReachableAssets(assets, referencedAssets);
    for (const [index, manifestId] of [...referencedAssets].filter(isSiteAsset).entries()) {
      reachableAssets.#visitManifest(manifestId);
      if (index % READ_BATCH_SIZE === 0) await yieldToEventLoop();
    }
    return reachableAssets;
  }

  /** Follows new references synchronously, so the result holds for a deletion in the same tick. */
  has(assetId: string): boolean {
    if (this.referencedAssets.size > this.#visitedReferenceCount) {
      for (const id of this.referencedAssets) this.#visitManifest(id);
      this.#visitedReferenceCount = this.referencedAssets.size;
    }
    if (this.referencedAssets.has(assetId) || this.#manifestAssets.has(assetId)) return true;
    // Until a lost manifest is restored, any source file may be the only copy of what a model wrote for it.
    return this.#hasLostManifest && (isTextPath(assetId) || isSiteAsset(assetId));
  }

  #visitManifest(assetId: string): void {
    if (!isSiteAsset(assetId) || this.#visitedManifests.has(assetId)) return;
    this.#visitedManifests.add(assetId);
    const { assets } = this;
    const status = assets.files.getAssetStatus(assets.getPath(assetId));
    // A manifest without a record was never in this workspace: an imported workflow file names it.
    if (status !== "intact" && assets.files.findUnrecorded([assetId]).length === 0) this.#hasLostManifest = true;
    if (status === "missing") return;
    // Searching the text, and not parsing it, also finds what remains in a damaged manifest.
    for (const id of findAssetIds(readFileSync(assets.getPath(assetId), "utf8"))) {
      this.#manifestAssets.add(id);
      this.#visitManifest(id);
    }
  }
}
