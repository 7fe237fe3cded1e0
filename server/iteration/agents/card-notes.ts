import { hash } from "node:crypto";
import { type CardNotes, type OpenNotes, selectOpenNotes } from "../../../src/core/agents/card-notes";
import { AppError } from "../../../src/core/errors";
import { getCardIndex, getChainEntry } from "../../../src/core/iteration/chain-entries";
import { listOpenComments } from "../../../src/core/iteration/feedback-state";
import type { CardNoteStore } from "../../storage/repositories/agents";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { ChainQueries } from "../chains/chain-queries";
import type { IterationSource, SourceLoader } from "../chains/iteration-source";
import type { ChangeService } from "../changes/change-service";

/** `page` is the version of the site in which the comment's selector is valid. */
type AnchoredComment = CardNotes["comments"][number] & { path: string; page: string | null };

interface AnchoredNotes extends CardNotes {
  comments: AnchoredComment[];
}

/** What waits for a card's next step: the draft that the studio copies to the server, and the clients' comments. */
export class CardNoteService {
  constructor(
    private readonly store: CardNoteStore,
    private readonly sources: SourceLoader,
    private readonly iterations: IterationStore,
    private readonly queries: ChainQueries,
    private readonly changes: ChangeService,
  ) {}

  saveNotes(chainId: string, cardId: string | undefined, notes: CardNotes): void {
    this.store.save(chainId, this.#loadSource(chainId, cardId).cardId, notes);
  }

  async getNotes(chainId: string, cardId: string | undefined): Promise<OpenNotes> {
    const source = this.#loadSource(chainId, cardId);
    const { request, comments, locks = source.settings.locks ?? [] } = this.#findNotes(source);
    const openComments: OpenNotes["comments"] = [];
    for (const { page, ...comment } of [...comments, ...this.#listClientComments(source)]) {
      const [selector] =
        page && source.page && page !== source.page
          ? await this.changes.followSelectors(page, source.page, comment.path, [comment.selector])
          : [comment.selector];
      const id = hash("sha256", JSON.stringify([comment.path, comment.selector, comment.text])).slice(0, 6);
      // Without a selector, the element has been removed.
      if (selector) openComments.push({ ...comment, id, selector });
    }
    return {
      request,
      comments: openComments,
      locks: locks.map((lock) => ({ ...lock, path: lock.path ?? source.path })),
    };
  }

  /** What an agent's card left open still holds for that card, even if no studio was open to copy it. */
  #findNotes({ chain, cardId, page, path }: IterationSource): AnchoredNotes {
    const notes = this.store.find(chain.id, cardId);
    if (notes)
      return {
        ...notes,
        comments: notes.comments.map((comment) => ({ ...comment, page, path: comment.path ?? path })),
      };
    const card = cardId === null ? undefined : this.iterations.getCard(cardId);
    if (!card?.artifacts.agent) return { request: "", comments: [] };
    return selectOpenNotes(this.#findNotes(this.#loadSource(chain.id, card.parent_id ?? undefined)), card.settings);
  }

  #listClientComments({ chain: { id: chainId }, cardId }: IterationSource): AnchoredComment[] {
    const chain = this.queries.getChain(chainId);
    return listOpenComments(chain, getChainEntry(chain, getCardIndex(chain, cardId))).flatMap(
      ({ comment: { id: _id, clientText: _clientText, removed, ...comment }, feedback }) =>
        removed ? [] : { ...comment, page: feedback.targetPage },
    );
  }

  #loadSource(chainId: string, cardId: string | undefined): IterationSource {
    const source = this.sources.load(cardId === undefined ? { chain: chainId } : { card: cardId });
    if (source.chain.id === chainId) return source;
    throw new AppError("invalid", `Invalid "cardId": card "${cardId}" belongs to another chain, not to "${chainId}".`);
  }
}
