import { api } from "../../client/api";
import type { AcceptedJob } from "../../core/api/endpoints/iterations";
import type { Chain } from "../../core/iteration/chain";
import { showErrorToast } from "../../ui/toast";
import { getNodeChains, refreshChains, useChains } from "../chains/chains";
import { getSession } from "../session/active-session";
import type { ServerAction, UndoBlocker } from "./undo-history";
import { useUndoStacks } from "./undo-history";

/** The cards at the first index where a request changed the active branch. Undefined means that the branch ends there. */
interface BranchChange {
  beforeId: string | undefined;
  afterId: string | undefined;
}

/** The undo entry of one request on a chain. Both directions only change which take is active, so no card is deleted. */
class CardAction implements ServerAction {
  /** Undefined until the request and its job have ended. */
  change: BranchChange | undefined;

  constructor(public chainId: string) {}

  getBlocker(): UndoBlocker | undefined {
    if (this.change && !useChains.getState().chains[this.chainId]?.job) return undefined;
    return {
      message: "A card is still being made, so nothing was changed. Wait for it, or stop it.",
      action: { label: "Stop", onClick: () => api.cancelChainJob({ chainId: this.chainId }).catch(showErrorToast) },
    };
  }

  undo(): Promise<void> {
    return this.#switchTake(this.change?.afterId, this.change?.beforeId);
  }

  redo(): Promise<void> {
    return this.#switchTake(this.change?.beforeId, this.change?.afterId);
  }

  async #switchTake(fromId: string | undefined, toId: string | undefined): Promise<void> {
    if (toId) await api.activateIteration({ iterationId: toId });
    else if (fromId) await api.deactivateIteration({ iterationId: fromId });
    await refreshChains(this.chainId);
  }
}

function findBranchChange(before: Chain, after: Chain): BranchChange | undefined {
  const beforeCards = before.id === after.id ? before.iterations : [];
  for (let index = 0; index < Math.max(beforeCards.length, after.iterations.length); index++) {
    const [beforeId, afterId] = [beforeCards[index]?.id, after.iterations[index]?.id];
    if (beforeId !== afterId) return { beforeId, afterId };
  }
  return undefined;
}

/** Resolves with the chain once its current job has ended, or with undefined if the workflow is closed first. */
function waitForJobEnd({ id, job }: Chain): Promise<Chain | undefined> {
  if (!job) return Promise.resolve(useChains.getState().chains[id]);
  return new Promise((resolve) => {
    const unsubscribe = useChains.subscribe(({ chains }) => {
      if (chains[id]?.job?.id === job.id) return;
      unsubscribe();
      resolve(chains[id]);
    });
  });
}

async function completeAction(action: CardAction, before: Chain): Promise<void> {
  await refreshChains(before.id);
  // New node settings can replace a chain between the click and the request.
  const currentChain = getNodeChains(before.nodeId).find(({ path }) => String(path) === String(before.path));
  action.chainId = currentChain?.id ?? before.id;
  const after = currentChain && (await waitForJobEnd(currentChain));
  action.change = after && findBranchChange(before, after);
  if (!action.change) getSession().history.discardEntry(action);
}

/**
 * Calls `sendRequest` and makes its effect on the chain's active branch one undo entry. The entry is recorded at once, so
 * that an Undo during the request cannot reach an older edit. It is discarded if the branch does not change.
 */
export async function withCardUndo<Result>(chainId: string, sendRequest: () => Promise<Result>): Promise<Result> {
  const before = useChains.getState().chains[chainId];
  if (!before) return sendRequest();
  const action = new CardAction(chainId);
  getSession().history.recordEntry(action);
  try {
    return await sendRequest();
  } finally {
    void completeAction(action, before);
  }
}

async function completeQueuedAction(action: CardAction, jobId: string): Promise<void> {
  await refreshChains(action.chainId);
  let chain = useChains.getState().chains[action.chainId];
  while (chain?.job && [chain.job, ...chain.job.queued].some(({ id }) => id === jobId))
    chain = await waitForJobEnd(chain);
  if (chain?.iterations.some(({ id }) => id === jobId)) action.change = { beforeId: undefined, afterId: jobId };
  else getSession().history.discardEntry(action);
}

/** Like `withCardUndo`, for a request that waits for a running job. The id of its job becomes the id of its card. */
export async function withQueuedCardUndo(
  chainId: string,
  sendRequest: () => Promise<AcceptedJob>,
): Promise<AcceptedJob> {
  const job = await sendRequest();
  const action = new CardAction(chainId);
  getSession().history.recordEntry(action);
  void completeQueuedAction(action, job.id);
  return job;
}

/** Makes a card that an agent has added an undo entry. `replacedId` is the card that it took the index of. */
export function recordAgentCard(chainId: string, cardId: string, replacedId: string | undefined): void {
  const action = new CardAction(chainId);
  action.change = { beforeId: replacedId, afterId: cardId };
  getSession().history.recordEntry(action);
}

/** Reactivates `replacedId` instead of `cardId`. Undoes this session's entry for `cardId`, or else records a new entry. */
export function restoreReplacedCard(chainId: string, cardId: string, replacedId: string): void {
  const entry = useUndoStacks
    .getState()
    .undoEntries.findLast((candidate) => candidate instanceof CardAction && candidate.change?.afterId === cardId);
  if (entry) getSession().history.undoEntry(entry);
  else withCardUndo(chainId, () => api.activateIteration({ iterationId: replacedId })).catch(showErrorToast);
}
