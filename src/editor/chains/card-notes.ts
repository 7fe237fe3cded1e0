import PQueue from "p-queue";
import { api } from "../../client/api";
import type { CardNotes } from "../../core/agents/card-notes";
import type { Chain } from "../../core/iteration/chain";
import { getCardIndex, getChainEntry } from "../../core/iteration/chain-entries";
import { getDraft, subscribeToDrafts } from "./card-drafts";
import type { ChainLoader } from "./chain-loader";
import { followComments } from "./follow-comments";

const SAVE_DELAY_MS = 200;
const EMPTY_NOTES = JSON.stringify({ request: "", comments: [] } satisfies CardNotes);

function getNotes(chain: Chain, cardId: string | null): CardNotes {
  const { request = "", comments = [], locks } = getDraft(chain, cardId);
  return { request, comments: comments.filter(({ text }) => text.trim()), locks };
}

/** An agent works on the card itself, so it gets each comment with the selector that is valid there. */
async function saveNotes(chain: Chain, cardId: string | undefined, notes: CardNotes): Promise<void> {
  const { page, path } = getChainEntry(chain, getCardIndex(chain, cardId ?? null));
  const comments: CardNotes["comments"] = [];
  if (page && path)
    for (const comment of notes.comments)
      comments.push(...(await followComments([comment], page, comment.path ?? path)));
  await api.saveCardNotes({ chainId: chain.id, cardId, body: { ...notes, comments } });
}

/**
 * Copies the unsent request, comments and locks of each card to the server, where an agent reads them and its edits
 * are held to the locks, until the returned function is called.
 */
export function watchCardNotes({ query }: ChainLoader): () => void {
  /** By chain and card. Notes that were always empty are not sent, so they cannot erase those of another browser. */
  const savedNotes = new Map<string, string>();
  const saveQueue = new PQueue({ concurrency: 1 });
  let timeoutId: ReturnType<typeof setTimeout> | undefined;

  function saveChangedNotes(): void {
    timeoutId = undefined;
    for (const chain of Object.values(query.getState().chains).filter(({ current }) => current)) {
      for (const cardId of [undefined, ...chain.iterations.map(({ id }) => id)]) {
        const body = getNotes(chain, cardId ?? null);
        const [key, json] = [cardId ?? chain.id, JSON.stringify(body)];
        if (json === (savedNotes.get(key) ?? EMPTY_NOTES)) continue;
        savedNotes.set(key, json);
        // After an error, the next change sends the notes again.
        saveQueue.add(() => saveNotes(chain, cardId, body)).catch(() => savedNotes.set(key, ""));
      }
    }
  }

  const scheduleSave = (): void => {
    timeoutId ??= setTimeout(saveChangedNotes, SAVE_DELAY_MS);
  };
  const unsubscribers = [subscribeToDrafts(scheduleSave), query.subscribe(scheduleSave)];
  return () => {
    for (const unsubscribe of unsubscribers) unsubscribe();
    clearTimeout(timeoutId);
    if (timeoutId !== undefined) saveChangedNotes();
  };
}
