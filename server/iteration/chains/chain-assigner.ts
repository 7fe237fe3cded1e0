import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../../../src/core/iteration/settings";
import type { ChainSlot, ChainStore, StoredChain } from "../../storage/repositories/chains";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { ChainEvents } from "./chain-events";
import type { ChainJobs } from "./chain-jobs";

/** The resolved inputs of an Iterate node for one item. */
export interface ChainInput {
  /** `totals` holds the number of items in each scope of the path. */
  slot: ChainSlot & { totals: number[] };
  /** The cache key of the node's step. */
  key: string;
  settings: Settings;
  original: string | null;
  originalPath: string;
}

/** Assigns a chain to each item of an Iterate node. */
export class ChainAssigner {
  constructor(
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
    private readonly chainJobs: ChainJobs,
    private readonly chainEvents: ChainEvents,
  ) {}

  getCurrentChain(slot: ChainSlot): StoredChain | undefined {
    return this.chains.listByItem(slot).find((chain) => chain.current);
  }

  /** Returns the chain that a run would continue. After a change is undone, that is an earlier chain with `key`. */
  findReusableChain(slot: ChainSlot, key: string): StoredChain | undefined {
    const itemChains = this.chains.listByItem(slot);
    const currentChain = itemChains.find((chain) => chain.current);
    if (currentChain?.pinned && !slot.runInputs?.affectsNode) return currentChain;
    const reusableChains = itemChains
      .filter((chain) => chain.key === key && (chain.current || !chain.pinned))
      .filter((chain) => chain.isStepComplete || !this.#isEmpty(chain));
    return reusableChains.find((chain) => chain.current) ?? reusableChains[0];
  }

  /** With `fresh`, only a pinned chain is reused. */
  assignForRun(input: ChainInput, fresh: boolean): StoredChain {
    const reusableChain = this.findReusableChain(input.slot, input.key);
    const canReuse = reusableChain && (reusableChain.pinned || !fresh);
    if (input.slot.runInputs) return canReuse ? reusableChain : this.#createChain(input);
    if (canReuse) return this.#assignChain(reusableChain, input);
    const currentChain = this.getCurrentChain(input.slot);
    const canReset = currentChain && this.#isEmpty(currentChain);
    return this.#assignChain(canReset ? this.#resetChain(currentChain, input) : this.#createChain(input), input);
  }

  /** Unlike a run, a preview never replaces a chain that has cards with a new chain. */
  assignForPreview(input: ChainInput): StoredChain {
    const reusableChain = this.findReusableChain(input.slot, input.key);
    const currentChain = this.getCurrentChain(input.slot);
    const hasJob = currentChain !== undefined && this.chainJobs.findByChain(currentChain.id) !== undefined;
    if (reusableChain && !hasJob) return this.#assignChain(reusableChain, input);
    if (!currentChain) return this.#assignChain(this.#createChain(input), input);
    const shouldReset = this.#isEmpty(currentChain) && !hasJob && currentChain.key !== input.key;
    return this.#assignChain(shouldReset ? this.#resetChain(currentChain, input) : currentChain, input);
  }

  #isEmpty({ id }: StoredChain): boolean {
    return this.iterations.countByChain(id) === 0;
  }

  #createChain({ slot, key, settings, original, originalPath }: ChainInput): StoredChain {
    const replacedIds = this.chains.findChainsInSlot(slot);
    const originalCapture =
      this.chains.listByItem(slot).find((chain) => chain.original === original && chain.originalPath === originalPath)
        ?.originalCapture ?? null;
    const chain = this.chains.create(slot, { key, settings, original, originalPath, originalCapture });
    for (const id of [...replacedIds, chain.id]) this.chainEvents.emitChanged({ ...chain, id });
    return chain;
  }

  #resetChain(chain: StoredChain, { key, original, originalPath }: ChainInput): StoredChain {
    const isSamePage = original === chain.original && originalPath === chain.originalPath;
    const originalCapture = isSamePage ? chain.originalCapture : null;
    // A chain from `POST /chains` has no `key` until its first preview, and the studio has not displayed its failure.
    const failure = isSamePage && chain.key === null ? chain.failure : null;
    this.chainEvents.emitChanged(chain);
    return this.chains.update(chain.id, {
      isStepComplete: false,
      failure,
      autoOutcome: null,
      key,
      original,
      originalPath,
      originalCapture,
    });
  }

  /** Moves `chain` to its item's current path, and stores the node's current settings and input page in it. */
  #assignChain(chain: StoredChain, { slot, settings, original, originalPath }: ChainInput): StoredChain {
    const changedIds = new Set(this.#unassignRemovedPaths(slot));
    if (!chain.current || !chain.hasSlot || String(chain.path) !== String(slot.path)) {
      for (const id of [...this.chains.findChainsInSlot(slot), chain.id]) changedIds.add(id);
      this.chains.assignSlot(chain.id, slot);
    }
    const hasSamePage = chain.latestInputPage === original && chain.latestInputPath === originalPath;
    if (!hasSamePage || !isDeepStrictEqual(chain.settings, settings)) {
      const hasSameInputs =
        isDeepStrictEqual(chain.settings.context, settings.context) &&
        isDeepStrictEqual(chain.settings.images, settings.images);
      const inputsChangedAt = hasSameInputs ? chain.inputsChangedAt : Date.now();
      this.chains.update(chain.id, {
        settings,
        latestInputPage: original,
        latestInputPath: originalPath,
        inputsChangedAt,
      });
      changedIds.add(chain.id);
    }
    for (const id of changedIds) this.chainEvents.emitChanged({ ...chain, id });
    return this.chains.get(chain.id);
  }

  /** Unassigns the chains whose paths are out of range, and returns their ids. Only a list's first item does this. */
  #unassignRemovedPaths(slot: ChainInput["slot"]): string[] {
    if (slot.path.at(-1)) return [];
    const isOutOfRange = (path: number[]): boolean => {
      const depth = path.findIndex((index, level) => index !== slot.path[level]);
      return path.length !== slot.path.length || (path[depth] ?? -1) >= (slot.totals[depth] ?? 0);
    };
    const removedIds = this.chains.listVisible(slot).flatMap(({ id, path }) => (isOutOfRange(path) ? id : []));
    for (const id of removedIds) this.chains.unassignSlot(id);
    return removedIds;
  }
}
