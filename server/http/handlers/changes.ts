import type { changeEndpoints } from "../../../src/core/api/endpoints/changes";
import type { SourceRef } from "../../iteration/chains/iteration-source";
import type { ChangeService, SelectionUpdate } from "../../iteration/changes/change-service";
import type { AssetGarbageCollector } from "../../storage/assets/garbage-collector";
import type { Handlers } from "../router";

export function createChangeHandlers(
  changes: ChangeService,
  garbageCollector: AssetGarbageCollector,
): Handlers<typeof changeEndpoints> {
  function previewSelection(ref: SourceRef, update: SelectionUpdate): Promise<{ asset: string }> {
    return garbageCollector.trackUpload(async () => ({ asset: await changes.previewSelection(ref, update) }));
  }

  return {
    listChanges: ({ iterationId }) => changes.listChanges(iterationId),
    listOfferedChanges: ({ iterationId, page }) => changes.listOffers(iterationId, page),
    previewCardChanges: ({ iterationId, body }) => previewSelection({ card: iterationId }, body),
    previewOriginalChanges: ({ chainId, body }) => previewSelection({ chain: chainId }, body),
    mergePage: ({ assetId, body: { base, edited } }) =>
      garbageCollector.trackUpload(async () => ({ asset: await changes.mergePage(assetId, base, edited) })),
    followSelectors: async ({ assetId, body: { from, path, selectors } }) => ({
      selectors: await changes.followSelectors(from, assetId, path, selectors),
    }),
    getLastChange: async ({ iterationId, selector, path }) => ({
      change: await changes.findLastChange(iterationId, selector, path),
    }),
  };
}
