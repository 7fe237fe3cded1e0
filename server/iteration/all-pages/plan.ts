import type { AllPagesEstimate } from "../../../src/core/iteration/pages";
import { Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { StoredCard } from "../../storage/repositories/iterations";
import { carryMarkup, type PageChange } from "./carry-markup";
import {
  type ContentChanges,
  describeContentDifference,
  findOutdatedNames,
  summarizeContentChanges,
} from "./content-differences";
import { ParsedPage } from "./parsed-page";

export type PagePlan = AllPagesEstimate["pages"][number] & {
  /** The page's HTML with what could be carried. Undefined if nothing was. */
  html?: string;
  /** For a call: the pages whose look to follow, most recently changed first, and the site from before those changes. */
  examples?: { baseline: Site; paths: string[] };
  /** For a call: the names that those pages no longer have, and this page does. */
  outdatedNames?: string[];
};

/** A page that the designer worked on. */
interface Source extends PageChange {
  contentChanges: ContentChanges;
  /** The index of the last card that changed its HTML. */
  cardIndex: number;
}

interface Baseline {
  site: Site;
  /** Most recently changed first. */
  sources: Source[];
}

const listFormat = new Intl.ListFormat("en-GB");

/** Decides, for each page of the last of `cards`, what "Apply to all pages" does. It stores and renders nothing. */
export async function planAllPages(assets: AssetStore, cards: readonly StoredCard[], site: Site): Promise<PagePlan[]> {
  const baselines = new Map<number, Baseline>();
  const plans: PagePlan[] = [];
  for (const path of site.pagePaths) {
    // A page has every change up to the last "Apply to all pages" that neither failed on it nor was held back by a lock.
    const index = cards.findLastIndex(({ artifacts }) =>
      artifacts.all_pages?.every(
        (page) => page.path !== path || page.outcome === "carried" || page.outcome === "written",
      ),
    );
    const baseline = baselines.get(index) ?? (await loadBaseline(assets, cards, index, site));
    baselines.set(index, baseline);
    plans.push(await planPage(site, path, baseline));
  }
  return plans;
}

/** Loads the site of the card at `index`, or of the chain's start for -1, and the pages that later cards changed. */
async function loadBaseline(
  assets: AssetStore,
  cards: readonly StoredCard[],
  index: number,
  currentSite: Site,
): Promise<Baseline> {
  const site = await Site.load(assets, cards[index]?.page ?? cards[0]?.page_input ?? cards[0]?.page ?? "");
  const sources: Source[] = [];
  for (const path of currentSite.pagePaths) {
    const cardIndex = cards.findLastIndex(
      ({ artifacts }) => !artifacts.all_pages && artifacts.changed_files.includes(path),
    );
    if (cardIndex <= index || !site.files.has(path)) continue;
    const change = {
      before: new ParsedPage(site, path, await site.readText(path)),
      after: new ParsedPage(currentSite, path, await currentSite.readText(path)),
    };
    sources.push({ ...change, contentChanges: summarizeContentChanges(change), cardIndex });
  }
  const getRank = ({ cardIndex, after }: Source): number =>
    cardIndex * 2 + Number(cards[cardIndex]?.path === after.path);
  return { site, sources: sources.sort((a, b) => getRank(b) - getRank(a)) };
}

async function planPage(site: Site, path: string, baseline: Baseline): Promise<PagePlan> {
  const ownSource = baseline.sources.find(({ after }) => after.path === path);
  const sources = baseline.sources.filter((source) => source !== ownSource);
  const unchangedPlan: PagePlan = {
    path,
    action: "none",
    reason: ownSource ? "The changes were made on this page." : "Its HTML needs no change.",
  };
  if (sources.length === 0) return unchangedPlan;

  const initialPage = ownSource?.after ?? new ParsedPage(site, path, await site.readText(path));
  let page = initialPage;
  let html: string | undefined;
  const carriedParts = new Set<string>();
  const outdatedNames = new Set<string>();
  const differences = new Map<string, string>();
  for (const source of sources) {
    const result = carryMarkup(source, page);
    // A part that a more recent source has just replaced does not count as differing.
    const { differingParts } = page === initialPage ? result : carryMarkup(source, initialPage);
    if (result.carriedParts.length > 0) {
      html = result.html;
      page = new ParsedPage(site, path, html);
      for (const part of result.carriedParts) carriedParts.add(part);
    }
    // A call would replace the designer's own, more recent work on this page.
    if (ownSource && ownSource.cardIndex >= source.cardIndex) continue;
    const sourcePath = source.after.path;
    const difference =
      differingParts.length > 0
        ? `The changes to the ${listFormat.format(differingParts)} of ${sourcePath} cannot be copied as they are.`
        : describeContentDifference(source.contentChanges, sourcePath, page);
    for (const name of findOutdatedNames(source.contentChanges, page)) outdatedNames.add(name);
    if (difference) differences.set(sourcePath, difference);
  }

  const [reason] = differences.values();
  if (reason)
    return {
      path,
      action: "call",
      reason,
      html,
      outdatedNames: [...outdatedNames],
      examples: { baseline: baseline.site, paths: [...differences.keys()] },
    };
  if (html === undefined) return unchangedPlan;
  return { path, action: "carry", reason: `It gets the changes to the ${listFormat.format(carriedParts)}.`, html };
}
