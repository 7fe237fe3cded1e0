import { type Chain, hasFinishedTake } from "../../core/iteration/chain";
import { getCardIndex } from "../../core/iteration/chain-entries";
import type { Rect } from "../../editor/layout/rects";

export const CARD_SIZE = { width: 352, height: 372 } as const;
/** The horizontal distance between the left edges of adjacent cards, in pixels. */
export const CARD_STRIDE = CARD_SIZE.width + 36;

/** The data of one React Flow node in the row of cards below an Iterate node. */
export interface CardNodeData extends Record<string, unknown> {
  kind: "card" | "pending" | "failure";
  chainId: string;
  /** The card's id, or the source card's id if `kind` is "pending" or "failure". Null is the start of the chain. */
  cardId: string | null;
  /** True if the running job replaces this card when it succeeds. */
  isPendingRemoval: boolean;
  isFirst: boolean;
}

export function getCardFlowId({ kind, chainId, cardId }: Pick<CardNodeData, "kind" | "chainId" | "cardId">): string {
  return `card:${chainId}:${kind === "card" ? (cardId ?? "start") : kind}`;
}

/** Returns the nodes of the row in order. `startingJob` is a requested job that the server has not reported yet. */
export function getCardNodes(chain: Chain, startingJob?: { from: string | null }): CardNodeData[] {
  const activeJob = chain.job ?? startingJob;
  const jobOrFailure = activeJob ?? chain.failure;
  const sourceIndex = jobOrFailure ? getCardIndex(chain, jobOrFailure.from) : Number.POSITIVE_INFINITY;
  // A successful take directly follows its parent card, before the node for running or failed takes.
  const hasNewCard = activeJob ? hasFinishedTake(chain.job) : chain.failure?.succeededTakeId !== undefined;
  const createNodeData = (
    kind: CardNodeData["kind"],
    cardId: string | null,
    isPendingRemoval = false,
  ): CardNodeData => ({
    kind,
    chainId: chain.id,
    cardId,
    isPendingRemoval,
    isFirst: false,
  });
  const cardNodes = [
    createNodeData("card", null),
    ...chain.iterations.map(({ id }, index) =>
      createNodeData("card", id, Boolean(activeJob) && !hasNewCard && index > sourceIndex),
    ),
  ];
  // A failure is not shown if its source card is no longer on the active line.
  if (jobOrFailure && (jobOrFailure.from === null || sourceIndex >= 0)) {
    cardNodes.splice(
      sourceIndex + (hasNewCard ? 3 : 2),
      0,
      createNodeData(activeJob ? "pending" : "failure", jobOrFailure.from),
    );
  }
  (cardNodes[0] as CardNodeData).isFirst = true;
  return cardNodes;
}

/** Returns the row's bounds relative to the Iterate node. The Original is offset to the left, below the input node. */
export function getRowRect(chain: Chain, nodeCount: number): Rect {
  return {
    x: chain.original ? -CARD_STRIDE : 0,
    y: chain.path.length > 0 ? 410 : 330,
    width: nodeCount * CARD_STRIDE,
    height: CARD_SIZE.height,
  };
}
