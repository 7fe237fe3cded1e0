import { withLockPaths } from "../../../src/core/editing/locks";
import type { Capture } from "../../../src/core/iteration/capture";
import { getChildSettings, type Settings } from "../../../src/core/iteration/settings";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { ChainStore, StoredChain } from "../../storage/repositories/chains";
import type { IterationStore, StoredCard } from "../../storage/repositories/iterations";
import { resolvePagePath } from "../pages/page-path";

/** Identifies a card, or the start of a chain: its Original, or only its goal. */
export type SourceRef = { card: string } | { chain: string };

/** The input of an iteration: a card, the Original (`cardId` is null), or only the goal (`page` is null too). */
export interface IterationSource {
  chain: StoredChain;
  cardId: string | null;
  page: string | null;
  /** The page of the site to work on. */
  path: string;
  /** Null for an Original that has not been rendered yet, and for a page other than the one that the card is on. */
  capture: Capture | null;
  /** The settings that a child inherits, before the request's edits are applied. */
  settings: Settings;
}

export type PageSource = IterationSource & { page: string };
export type CardSource = PageSource & { cardId: string };

export function hasPage(source: IterationSource): source is PageSource {
  return source.page !== null;
}

/** Returns the card `cardId` and its ancestors, root first. */
export function listAncestors(iterations: IterationStore, cardId: string | null): StoredCard[] {
  const cards: StoredCard[] = [];
  for (let id = cardId; id !== null; id = cards.at(-1)?.parent_id ?? null) cards.push(iterations.getCard(id));
  return cards.reverse();
}

/** Returns the page that the chain's node outputs: that of the marked card, else of the last card, else the Original. */
export function getChainOutput(
  iterations: IterationStore,
  chain: StoredChain,
): { page: string; cardId?: string } | undefined {
  const activeBranch = iterations.getActiveBranch(chain.id);
  const link = activeBranch.find(({ id }) => id === chain.marked) ?? activeBranch.at(-1);
  if (link) return { page: link.page, cardId: link.id };
  return chain.original === null ? undefined : { page: chain.original };
}

export class SourceLoader {
  constructor(
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
    private readonly assets: AssetStore,
  ) {}

  /** `path` defaults to the page that the card or the Original is on. It is not validated. */
  load(ref: SourceRef, path?: string): IterationSource {
    return "card" in ref ? this.loadCard(ref.card, path) : this.loadRoot(ref.chain, path);
  }

  /** Like `load`, but throws if the site has no page at `path`. */
  async loadAtPath(ref: SourceRef, path: string | undefined): Promise<IterationSource> {
    const source = this.load(ref);
    return path === undefined ? source : this.load(ref, await resolvePagePath(this.assets, source.page, path));
  }

  loadRoot(chainId: string, requestedPath?: string): IterationSource {
    const chain = this.chains.get(chainId);
    const path = requestedPath ?? chain.originalPath;
    const capture = path === chain.originalPath ? chain.originalCapture : null;
    return { chain, cardId: null, page: chain.original, path, capture, settings: chain.settings };
  }

  loadCard(cardId: string, requestedPath?: string): CardSource {
    const card = this.iterations.getCard(cardId);
    const chain = this.chains.get(card.chain_id);
    const path = requestedPath ?? card.path;
    const settings = path === card.path ? getChildSettings(card) : withLockPaths(getChildSettings(card), card.path);
    const capture = path === card.path ? card.artifacts.output_capture : null;
    const source = { chain, cardId, page: card.page, path, capture, settings };
    if (chain.inputsChangedAt <= card.created_at) return source;
    // Context that was edited and images that were wired in after the card was created apply to its children.
    // An image that an ancestor used is not new: if the card lacks it, the designer removed it.
    const usedAssets = new Set(
      listAncestors(this.iterations, cardId).flatMap((ancestor) => ancestor.settings.images.map(({ asset }) => asset)),
    );
    const newImages = chain.settings.images.filter(({ asset }) => !usedAssets.has(asset));
    return {
      ...source,
      settings: { ...settings, context: chain.settings.context, images: [...settings.images, ...newImages] },
    };
  }

  /** Loads the last card of the active branch, or the chain's start if no card is active. */
  loadLatest(chainId: string): IterationSource {
    return this.load(this.getLatestRef(chainId));
  }

  getLatestRef(chainId: string): SourceRef {
    const lastLink = this.iterations.getActiveBranch(chainId).at(-1);
    return lastLink ? { card: lastLink.id } : { chain: chainId };
  }
}
