import { Handle, type Node, type NodeProps, Position, useViewportStore } from "@xyflow/react";
import { memo, type ReactElement, type ReactNode } from "react";
import { getCardIndex, getChainEntry } from "../../../core/iteration/chain-entries";
import { useChain } from "../../../editor/chains/chains";
import { useView } from "../../../editor/session/view";
import { CARD_SIZE, CARD_STRIDE, type CardNodeData } from "../layout";
import styles from "./CardNode.module.css";
import { FailureCard } from "./FailureCard";
import { PageCard } from "./PageCard";
import { PendingCard } from "./PendingCard";
import { useRevealPendingCard } from "./use-reveal-pending-card";

const CardNodeContent = memo(function CardNodeContent({ kind, chainId, cardId }: CardNodeData): ReactNode {
  const chain = useChain(chainId);
  if (!chain) return null;
  const entry = getChainEntry(chain, getCardIndex(chain, cardId));
  if (kind === "card") return <PageCard chain={chain} entry={entry} />;
  if (kind === "pending") return <PendingCard chain={chain} sourceEntry={entry} />;
  return chain.failure && <FailureCard chain={chain} failure={chain.failure} sourceEntry={entry} />;
});

/** The React Flow node of a card. Out of sight, it renders no content, which keeps long chains fast. */
export function CardNode({
  data,
  positionAbsoluteX: x,
  positionAbsoluteY: y,
}: NodeProps<Node<CardNodeData>>): ReactElement {
  const isNearViewport = useViewportStore(({ transform: [left, top, zoom], width, height }) => {
    const isNearHorizontally =
      (x + CARD_SIZE.width + CARD_STRIDE) * zoom + left > 0 && (x - CARD_STRIDE) * zoom + left < width;
    return (
      isNearHorizontally && (y + 2 * CARD_SIZE.height) * zoom + top > 0 && (y - CARD_SIZE.height) * zoom + top < height
    );
  });
  const isPageViewOpen = useView((view) => view.pageView !== null);
  useRevealPendingCard(data, x, y);
  return (
    <div className={styles.cardNode} data-first={data.isFirst} data-pending-removal={data.isPendingRemoval}>
      {data.isFirst && (
        <Handle type="target" position={Position.Top} isConnectable={false} className={styles.targetHandle} />
      )}
      {isNearViewport && !isPageViewOpen && <CardNodeContent {...data} />}
    </div>
  );
}
