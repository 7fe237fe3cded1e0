import { AppError } from "../../../src/core/errors";
import type { ChainPatch } from "../../../src/core/iteration/chain";
import type { Database } from "../../storage/database";
import type { ChainStore, StoredChain } from "../../storage/repositories/chains";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { CaptureProvider } from "../review/capture-provider";
import type { ChainEvents } from "./chain-events";
import type { ChainJobs } from "./chain-jobs";
import type { SourceLoader } from "./iteration-source";

/** Applies the designer's changes to a chain that need no job: the active branch, names, the mark and "Start over". */
export class ChainEditor {
  constructor(
    private readonly db: Database,
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
    private readonly chainJobs: ChainJobs,
    private readonly chainEvents: ChainEvents,
    private readonly captures: CaptureProvider,
    private readonly sources: SourceLoader,
  ) {}

  /** If the chain had no active card, this pins it, which reverses `deactivateCard`. */
  activateCard(cardId: string): void {
    const chain = this.#getChainOfCard(cardId);
    this.#assertCanActivate(cardId);
    this.db.transaction(() => {
      if (!this.#hasActiveCard(chain)) this.chains.update(chain.id, { pinned: true });
      this.iterations.activate(cardId);
    });
    this.chainEvents.emitOutputChanged(chain);
  }

  /** If this leaves no active card, the chain is unpinned, so that a run iterates again and uses new settings. */
  deactivateCard(cardId: string): void {
    const chain = this.#getChainOfCard(cardId);
    // A running job would reverse the change, because storing its card activates all of that card's ancestors.
    this.chainJobs.assertIdle(chain.id);
    this.db.transaction(() => {
      const hadActiveCard = this.#hasActiveCard(chain);
      this.iterations.deactivate(cardId);
      if (hadActiveCard && !this.#hasActiveCard(chain)) this.chains.update(chain.id, { pinned: false });
    });
    this.chainEvents.emitOutputChanged(chain);
  }

  renameCard(cardId: string, name: string | null): void {
    this.iterations.rename(cardId, name?.trim() || null);
    this.chainEvents.emitChanged(this.#getChainOfCard(cardId));
  }

  /** Returns the chain that the node has afterwards. After "Start over", that is a new chain. */
  patchChain(chainId: string, { marked, pinned, current, failure }: ChainPatch): StoredChain {
    if (marked) {
      this.#assertCanActivate(marked);
      if (this.iterations.getLink(marked).chain_id !== chainId)
        throw new AppError(
          "invalid",
          `Invalid "marked": card "${marked}" belongs to another chain, not to "${chainId}".`,
        );
    }
    const isStartOver = pinned === false || current === false;
    const chain = this.chains.get(chainId);
    const slotChainIds = isStartOver || current ? this.chains.findChainsInSlot(chain) : [];
    for (const id of slotChainIds) this.chainJobs.assertIdle(id);

    const resultingChain = this.db.transaction(() => {
      if (marked) this.iterations.activate(marked);
      if (marked !== undefined) this.chains.update(chainId, { marked });
      if (failure === null) this.chains.update(chainId, { failure });
      if (isStartOver) return this.#startOver(chain);
      if (pinned || current) this.chains.update(chainId, { pinned: this.iterations.countByChain(chainId) > 0 });
      if (!current) return chain;
      return this.chains.assignSlot(chainId, {
        ...chain,
        item: findChainAtPath(this.chains, chain)?.item ?? chain.item,
      });
    });
    for (const id of new Set([...slotChainIds, chainId])) this.chainEvents.emitChanged({ ...chain, id });
    this.chainEvents.emitOutputChanged(resultingChain);
    void this.captures.prefetchOriginal(this.sources.loadRoot(resultingChain.id));
    return resultingChain;
  }

  #startOver(chain: StoredChain): StoredChain {
    const unpinnedChain = this.chains.update(chain.id, { pinned: false, key: null });
    if (!chain.current || !chain.hasSlot) return unpinnedChain;
    const { settings, latestInputPage: original, latestInputPath: originalPath } = chain;
    const isSamePage = original === chain.original && originalPath === chain.originalPath;
    const originalCapture = isSamePage ? chain.originalCapture : null;
    return this.chains.create(chain, { settings, original, originalPath, originalCapture, key: null });
  }

  /** A running job's card activates its ancestors when it is stored, which would reverse a switch away from them. */
  #assertCanActivate(cardId: string): void {
    const chainId = this.iterations.getLink(cardId).chain_id;
    const parentId = this.chainJobs.findByChain(chainId)?.state.progress.from;
    if (!parentId || this.iterations.getActiveBranch(chainId).some(({ id }) => id === cardId)) return;
    let ancestorId: string | null = cardId;
    while (ancestorId !== null && ancestorId !== parentId) ancestorId = this.iterations.getLink(ancestorId).parent_id;
    if (ancestorId !== null) return;
    const message = `A running job continues from the current take (card "${parentId}"). Wait for it to finish, or stop it first.`;
    throw new AppError("busy", message);
  }

  #getChainOfCard(cardId: string): StoredChain {
    return this.chains.get(this.iterations.getLink(cardId).chain_id);
  }

  #hasActiveCard({ id }: StoredChain): boolean {
    return this.iterations.getActiveBranch(id).length > 0;
  }
}

/** Returns the chain that the canvas displays at the node and path of `chain`, which may be `chain` itself. */
export function findChainAtPath(chains: ChainStore, chain: StoredChain): Pick<StoredChain, "id" | "item"> | undefined {
  return chains.listVisible(chain).find(({ path }) => String(path) === String(chain.path));
}
