import { loadPage } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { StoredCard } from "../../storage/repositories/iterations";
import { hasRequest } from "../prompts/user-prompts";
import { type ContentChange, findContentChanges, listChanges } from "./changes";
import { buildInventory, type Inventory } from "./inventory";

type Step = Pick<StoredCard, "page" | "settings" | "artifacts">;

const MAX_LISTED_LOSSES = 10;

function isDesignerStep({ settings, artifacts }: Step): boolean {
  return (
    /by-hand|created/.test(artifacts.change.kind) || hasRequest(settings) || artifacts.content_changes !== undefined
  );
}

/**
 * Describes the content of `original` that the last of `steps` lacks and whose removal was not requested. Each designer
 * step starts a new baseline. A loss from an earlier segment is reported only if the content is still missing.
 */
export async function describeLossesSinceOriginal(
  assets: AssetStore,
  original: string | null,
  steps: readonly Step[],
  path?: string,
): Promise<string | undefined> {
  const segments: { baselinePage: string; lastPage: string }[] = [];
  const startSegment = (page: string): number => segments.push({ baselinePage: page, lastPage: page });
  if (original !== null) startSegment(original);
  for (const step of steps) {
    const segment = segments.at(-1);
    if (!segment || isDesignerStep(step)) startSegment(step.page);
    else segment.lastPage = step.page;
  }

  const loadInventory = async (page: string): Promise<Inventory> =>
    buildInventory((await loadPage(assets, page, path)).html);
  const latestPage = steps.at(-1)?.page ?? "";
  const losses: ContentChange[][] = [];
  for (const { baselinePage, lastPage } of segments) {
    if (baselinePage === lastPage) continue;
    const before = await loadInventory(baselinePage);
    const changes = await findContentChanges(before, await loadInventory(lastPage));
    if (changes.length === 0) continue;
    const currentChanges =
      lastPage === latestPage ? changes : await findContentChanges(before, await loadInventory(latestPage));
    const keys = new Set(changes.map(({ key }) => key));
    losses.push(currentChanges.filter(({ key }) => keys.has(key)));
  }
  const descriptions = listChanges(losses.flat(), MAX_LISTED_LOSSES);
  return descriptions.length > 0 ? `Content of the Original was lost unasked. ${descriptions.join(" ")}` : undefined;
}
