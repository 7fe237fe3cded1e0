import { formatCount } from "../../core/format";
import type { Card, Chain } from "../../core/iteration/chain";
import { findNewIteration, getCardIndex, getChainEntry, getLastEntry } from "../../core/iteration/chain-entries";
import type { Graph } from "../../core/workflow/graph";
import { showToast } from "../../ui/toast";
import { useDocument } from "../document/document";
import { getCardTarget, getEditDraft, hasDraftEdits } from "../drafts/edit-drafts";
import { recordAgentCard, restoreReplacedCard } from "../history/card-undo";
import { selectCard, showHistoryTab, useView } from "../session/view";
import { getChainSlotKey, hasUnsentEdits } from "./card-drafts";
import { useChains } from "./chains";
import { moveNextRequestToCard } from "./queued-requests";
import { listSetAsideComments } from "./set-aside-comments";

function describeSetAsideCards(chain: Chain, cards: readonly Card[]): string {
  const commentCount = listSetAsideComments(chain, cards).length;
  const editCount = cards.reduce((count, card) => count + getEditDraft(getCardTarget(chain, card)).editCount, 0);
  const contents = [
    commentCount && formatCount(commentCount, "unsent comment"),
    editCount && formatCount(editCount, "unsaved edit"),
  ];
  return [formatCount(cards.length, "card"), contents.filter(Boolean).join(" and ")].filter(Boolean).join(", with ");
}

/** If `chain` has a new card, reports the cards that it set aside, and moves the selection from its parent to it. */
function handleNewIteration(chain: Chain, previous: Chain | undefined): void {
  const newIteration = findNewIteration(previous?.iterations ?? [], chain.iterations, previous?.nextTakes);
  if (!newIteration) return;
  const { card, index, replacedCards } = newIteration;
  const [firstReplacedCard] = replacedCards;
  // One update can bring several cards. A chain that this tab has not seen yet has no new ones.
  for (const { id, artifacts } of previous ? chain.iterations.slice(index) : [])
    if (artifacts.agent) recordAgentCard(chain.id, id, id === card.id ? firstReplacedCard?.id : undefined);
  if (firstReplacedCard && !previous?.job?.auto) {
    showToast(`${getChainEntry(chain, index).title} set aside ${describeSetAsideCards(chain, replacedCards)}.`, {
      label: "Undo",
      onClick: () => restoreReplacedCard(chain.id, card.id, firstReplacedCard.id),
    });
  }
  const hasLaterJob = chain.job && (chain.job.from !== card.parent_id || chain.job.queued.length > 0);
  if (!hasLaterJob) moveNextRequestToCard(chain, getLastEntry(chain).id as string);
  const selectedCard = useView.getState().selectedCard;
  const isParentSelected = selectedCard?.chainId === chain.id && selectedCard.id === card.parent_id;
  // The page must not change under a designer who is editing it.
  if (isParentSelected && hasDraftEdits(getCardTarget(chain, getChainEntry(chain, index - 1)))) return;
  // An agent's card takes over the draft of its parent, unless the designer is typing in it.
  const hasInheritedDraft =
    card.artifacts.all_pages || (card.artifacts.agent && !document.activeElement?.matches("input, textarea"));
  if (isParentSelected && (hasInheritedDraft || !hasUnsentEdits(chain, card.parent_id)))
    selectCard({ chainId: chain.id, id: getLastEntry(chain).id });
}

/** The page view shows one card, so after Redo or Restore it moves from the former last card to the restored one. */
function followRestoredCards(chain: Chain, previous: Chain | undefined): void {
  const { pageView, selectedCard } = useView.getState();
  if (!pageView || !previous || selectedCard?.chainId !== chain.id) return;
  const restoredId = chain.iterations[previous.iterations.length]?.id;
  if (selectedCard.id === getLastEntry(previous).id && restoredId && previous.nextTakes.includes(restoredId))
    selectCard({ chainId: chain.id, id: restoredId });
}

/** Shows the outcome as a toast, because the node is usually outside the viewport when Auto ends. */
function reportAutoOutcome(chain: Chain, previous: Chain | undefined): void {
  const hasAutoEnded = previous?.job?.auto && !chain.job && chain.path.length === 0;
  if (hasAutoEnded && chain.autoOutcome) showToast(`Auto has stopped. ${chain.autoOutcome}`);
}

function reportRemovedCards(graph: Graph, previousGraph: Graph): void {
  const hasRemovedCards = Object.values(useChains.getState().chains).some(
    ({ nodeId, iterations, nextTakes }) =>
      previousGraph.nodes.has(nodeId) && !graph.nodes.has(nodeId) && iterations.length + nextTakes.length > 0,
  );
  if (hasRemovedCards)
    showToast("The removed cards are kept in History.", { label: "Show", onClick: () => showHistoryTab("Removed") });
}

/** If the selected card is no longer on the canvas, selects the card that is now at its index. */
function updateCardSelection(chains: Record<string, Chain>, previousChains: Record<string, Chain>): void {
  const selectedCard = useView.getState().selectedCard;
  const previous = selectedCard && previousChains[selectedCard.chainId];
  if (!previous) return;
  const slotKey = getChainSlotKey(previous);
  const current = Object.values(chains).find((chain) => chain.current && getChainSlotKey(chain) === slotKey);
  if (!current) {
    useView.setState({ selectedCard: null });
  } else if (current.id !== previous.id || (selectedCard.id && getCardIndex(current, selectedCard.id) < 0)) {
    const index = Math.min(getCardIndex(previous, selectedCard.id), current.iterations.length - 1);
    selectCard({ chainId: current.id, id: getChainEntry(current, index).id });
  }
}

/** If there is exactly one current chain, selects its last card, unless the user is typing or has selected other nodes. */
function selectSingleChain(chains: Chain[]): void {
  const [chain, ...otherChains] = chains.filter(({ current }) => current);
  if (useView.getState().pageView) return;
  if (!chain || otherChains.length > 0 || document.activeElement?.matches("input, textarea")) return;
  const { id, page } = getLastEntry(chain);
  const isOnlyNode = useDocument.getState().workflow.nodes.length === 1;
  if ((page || isOnlyNode) && useView.getState().selectedNodeIds.every((nodeId) => nodeId === chain.nodeId))
    selectCard({ chainId: chain.id, id });
}

/** Updates the selection and shows toasts when any client adds or removes cards, until the returned function is called. */
export function watchNewIterations(): () => void {
  const unsubscribeDocument = useDocument.subscribe(({ graph }, previous) => {
    if (graph !== previous.graph) reportRemovedCards(graph, previous.graph);
  });
  const unsubscribeChains = useChains.subscribe(({ chains, isLoaded }, previous) => {
    if (Object.keys(previous.chains).length === 0) selectSingleChain(Object.values(chains));
    if (!isLoaded || !previous.isLoaded) return;
    for (const chain of Object.values(chains)) {
      if (chain === previous.chains[chain.id]) continue;
      handleNewIteration(chain, previous.chains[chain.id]);
      followRestoredCards(chain, previous.chains[chain.id]);
      reportAutoOutcome(chain, previous.chains[chain.id]);
    }
    updateCardSelection(chains, previous.chains);
  });
  return () => {
    unsubscribeDocument();
    unsubscribeChains();
  };
}
