import type { Card } from "../../../../core/iteration/chain";

export interface OtherTake {
  card: Card;
  title: string;
}

/** Returns the cards that the card `cardId` does not descend from, newest first. Null denotes the Original. */
export function listOtherTakes(cards: readonly Card[], cardId: string | null): OtherTake[] {
  const cardsById = new Map<string | null, Card>(cards.map((card) => [card.id, card]));
  function listBranch(id: string | null): Card[] {
    const branch: Card[] = [];
    for (let card = cardsById.get(id); card; card = cardsById.get(card.parent_id)) branch.unshift(card);
    return branch;
  }
  const ownBranch = listBranch(cardId);

  /** A card that was set aside is named after the take at which its branch leaves that of `cardId`. */
  function getTitle(card: Card): string {
    const branch = listBranch(card.id);
    const forkIndex = branch.findIndex((ancestor) => !ownBranch.includes(ancestor));
    const { id, takes } = branch[forkIndex] as Card;
    const take = `take ${takes.indexOf(id) + 1}`;
    if (takes.length === 1) return `Card ${branch.length}`;
    return id === card.id
      ? `Card ${branch.length}, ${take}`
      : `Card ${branch.length}, after ${take} of Card ${forkIndex + 1}`;
  }

  return cards
    .filter((card) => !ownBranch.includes(card) && card.page_input !== null)
    .map((card) => ({ card, title: card.name || getTitle(card) }))
    .reverse();
}
