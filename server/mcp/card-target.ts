import { z } from "zod";
import { endpoints } from "../../src/core/api/endpoints";
import type { DraftSummary } from "../../src/core/editing/draft";
import { AppError } from "../../src/core/errors";
import { formatCount, formatNames } from "../../src/core/format";
import type { Card, Chain } from "../../src/core/iteration/chain";
import { getCardIndex, getChainEntry, getLastEntry } from "../../src/core/iteration/chain-entries";
import type { ToolContext } from "./tool";

const ORIGINAL_ID = "original";
const MAX_LISTED_EDITS = 5;

export const cardInput = {
  chainId: endpoints.getChain.params.chainId.describe("From import_page or list_chains."),
  cardId: z.string().optional().describe(`A card's id, or "${ORIGINAL_ID}". It defaults to the last card.`),
};

export const pageInput = { ...cardInput, path: endpoints.getCardPage.query.path };

/** The version of a site that a tool works on. */
export interface CardTarget {
  chain: Chain;
  /** Undefined for the Original. */
  card: Card | undefined;
  title: string;
  assetId: string;
  path: string;
}

function describeDraft(title: string, { edits }: DraftSummary): string {
  const labels = formatNames(
    [...new Set(edits)].map((label) => `“${label}”`),
    MAX_LISTED_EDITS,
  );
  return `Note: the designer has ${formatCount(edits.length, "unsaved edit")} on ${title}: ${labels}. What you read, edit and export is the saved version, without them. To work on what the designer sees, ask them to click Save as card.`;
}

/** Adds a notice if the card has unsaved edits. */
export async function loadCardTarget(
  { api, addNotice }: ToolContext,
  { chainId, cardId, path }: { chainId: string; cardId?: string; path?: string },
): Promise<CardTarget> {
  // Without `since`, every entry of `iterations` is a card.
  const chain = (await api.getChain({ chainId })) as Chain;
  if (!chain.current)
    throw new AppError(
      "conflict",
      `Chain "${chainId}" is no longer on the canvas. Find its successor with list_chains.`,
    );
  const entry = cardId === undefined ? getLastEntry(chain) : getChainEntry(chain, getCardIndex(chain, cardId));
  if (cardId !== undefined && cardId !== (entry.id ?? ORIGINAL_ID))
    throw new AppError(
      "not-found",
      `Card "${cardId}" is not among the chain's active cards. The designer may have undone it; get_chain lists the others.`,
    );
  if (entry.page === null || entry.path === null)
    throw new AppError("invalid", `Chain "${chainId}" starts from a goal, and has no page before its first card.`);
  const draft = chain.drafts?.find((summary) => summary.cardId === entry.id);
  if (draft) addNotice(describeDraft(entry.title, draft));
  return { chain, card: entry.card ?? undefined, title: entry.title, assetId: entry.page, path: path ?? entry.path };
}

/** The canvas shows each new card as it arrives. */
export function getStudioUrl({ serverUrl }: ToolContext, { workflowId }: { workflowId: string }): string {
  return `${serverUrl}/w/${workflowId}`;
}
