import { Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { StoredCard } from "../../storage/repositories/iterations";
import { describeLossesSinceOriginal } from "../inventory/original";

/** Describes the content that the page at `path` has lost unasked, considering only the `steps` that changed its HTML. */
export async function describePageLosses(
  assets: AssetStore,
  original: string | null,
  steps: readonly Pick<StoredCard, "page" | "settings" | "artifacts">[],
  path: string,
): Promise<string | undefined> {
  const pageSteps = steps
    .filter(({ artifacts }) => artifacts.changed_files.includes(path))
    // "Apply to all pages" repeats changes that the designer asked for, so it starts a new baseline as they do.
    .map((step) =>
      step.artifacts.all_pages ? { ...step, artifacts: { content_changes: [], ...step.artifacts } } : step,
    );
  if (pageSteps.length === 0) return undefined;
  const isInOriginal = original !== null && (await Site.load(assets, original)).files.has(path);
  return describeLossesSinceOriginal(assets, isInOriginal ? original : null, pageSteps, path);
}
