import { selectComments } from "../../../src/core/agents/card-notes";
import { endpoints } from "../../../src/core/api/endpoints";
import type { AcceptedJob } from "../../../src/core/api/endpoints/iterations";
import { AppError } from "../../../src/core/errors";
import { formatNames } from "../../../src/core/format";
import { type Card, STAGE_NAMES } from "../../../src/core/iteration/chain";
import { describeFindings } from "../../../src/core/iteration/describe-finding";
import { settingsSchema } from "../../../src/core/iteration/settings";
import { BUILTIN_AUDIT, BUILTIN_FIX } from "../../../src/core/models";
import { type CardTarget, cardInput, getStudioUrl, loadCardTarget, pageInput } from "../card-target";
import { describeSpend } from "../spend";
import { ADDITIVE, defineTool, formatList, joinLines, type ToolContext } from "../tool";
import { waitForWork } from "../wait-for-work";
import { describeNotes } from "./chains";

const MAX_LISTED_ITEMS = 15;

const APPROVAL_HINT = `Keep that content. If the designer did ask for a change, resend the edit with their words in "request", and with "approvals": [{ "ids": [the ids in brackets], "quote": "the words that ask for it" }]. The card shows them both.`;

const FILE_HINT = 'An edit without "file" is matched only against the HTML of the page.';

async function describeNewCard(context: ToolContext, { chain, card: parent }: CardTarget, card: Card): Promise<string> {
  const { changed_files, content_changes = [], new_findings, warnings } = card.artifacts;
  const isReplacing = chain.iterations.at(-1)?.id !== parent?.id;
  const { request, comments } = await context.api.getCardNotes({ chainId: card.chain_id, cardId: card.id });
  return joinLines(
    `Made a card with cardId ${card.id}, on ${card.path}. Changed: ${formatNames(changed_files, MAX_LISTED_ITEMS) || "no file"}.`,
    card.chain_id !== chain.id && `It is in another chain, with chainId ${card.chain_id}. Use that from now on.`,
    isReplacing && "It sets aside the cards that followed its parent, which the designer can restore.",
    formatList("Content changed as asked:", content_changes),
    formatList("Warnings:", warnings, MAX_LISTED_ITEMS),
    formatList("New problems at 1280 or 390 px:", describeFindings(new_findings), MAX_LISTED_ITEMS),
    card.affectedPages?.length !== 0 && "Other pages may have changed too. audit_page reports on them.",
    describeNotes({ request, comments, locks: [] }),
    `Check it with audit_page and get_screenshot. Studio: ${getStudioUrl(context, chain)}`,
  );
}

/** Throws the error of a job that failed. */
async function waitForJob(context: ToolContext, { id, chain_id: chainId }: AcceptedJob): Promise<void> {
  const { api } = context;
  await waitForWork(context, {
    fetchState: () => api.getChain({ chainId, since: Number.MAX_SAFE_INTEGER }),
    hasStopped: ({ job }) => job?.id !== id,
    isStateEvent: (event) => event.type === "chain-job" && event.jobId === id,
    getProgressMessage: (event) =>
      event.type === "chain-progress" && event.chainId === chainId && STAGE_NAMES[event.stage],
    cancel: () => api.cancelChainJob({ chainId }),
  });
  await api.getIteration({ iterationId: id });
}

const { agent: _agent, ...editFields } = endpoints.submitAgentEdit.body.shape;

export const editingTools = {
  edit_page: defineTool({
    description: `Applies your search-and-replace edits to a site's files, and shows the result to the designer as a new card. It is free, and changes no file on disk. The edit is rejected with the reason, and nothing changes, if a search does not match exactly once, if content (text, links, prices, images, form fields, scripts) is lost, hidden or changed without the designer having asked, if a locked element changes, or if the page renders blank. Correct it and try again. Edit the site's own rules where they stand, add no !important, and make one card for each coherent change.`,
    annotations: { ...ADDITIVE, openWorldHint: false },
    input: { ...cardInput, ...editFields },
    isSequential: true,
    async run({ chainId, cardId, ...edit }, context) {
      const { api, agent, signal } = context;
      const target = await loadCardTarget(context, { chainId, cardId });
      context.reportProgress("Checking the edit");
      const card = await api
        .submitAgentEdit({ chainId, cardId: target.card?.id, body: { ...edit, agent } }, { signal })
        .catch((error: unknown) => {
          if (!(error instanceof AppError) || error.code !== "bad-reply") throw error;
          const hint = /^- \[\w+\] /m.test(error.message) && APPROVAL_HINT;
          const fileHint = error.message.includes("matches nothing in the page") && FILE_HINT;
          throw new AppError(error.code, joinLines("Rejected, and no card was made.", error.message, hint, fileHint));
        });
      return describeNewCard(context, target, card);
    },
  }),

  iterate_page: defineTool({
    description: `Has Burnish make the next card with the designer's own models, which can cost money and take minutes. With code_model "${BUILTIN_FIX}", or with no API key, the free built-in fixer instead repairs contrast, overflow and tap targets, and ignores the request. To make a change yourself, use edit_page.`,
    annotations: { ...ADDITIVE, openWorldHint: true },
    input: {
      ...pageInput,
      request: editFields.request.describe("What should change. Without it, the page is improved towards its goal."),
      commentIds: editFields.commentIds.describe("The ids of the designer's comments to carry out."),
      code_model: settingsSchema.shape.code_model.optional().describe("It defaults to the card's model."),
      allPages: endpoints.iterateFromCard.body.shape.allPages.describe(
        "Carries the chain's changes so far to the site's other pages.",
      ),
    },
    async run({ request, commentIds, code_model, allPages, ...input }, context) {
      const { api, agent } = context;
      const target = await loadCardTarget(context, input);
      const { chain, card, path } = target;
      const notes = await api.getCardNotes({ chainId: chain.id, cardId: card?.id });
      const settings = {
        request,
        comments: selectComments(notes, commentIds, path),
        locks: notes.locks,
        code_model,
        // The fixer reads no critique, so none is paid for.
        vision_model: code_model === BUILTIN_FIX ? BUILTIN_AUDIT : undefined,
      };
      const body = { settings, path, allPages, agent };
      context.signal.throwIfAborted();
      const job = await (card
        ? api.iterateFromCard({ iterationId: card.id, body })
        : api.iterateFromOriginal({ chainId: chain.id, body }));
      await waitForJob(context, job);
      const result = await loadCardTarget(context, { chainId: job.chain_id, cardId: job.id });
      const newCard = result.card as Card;
      return joinLines(
        await describeNewCard(context, target, newCard),
        `Summary from ${newCard.settings.code_model}: ${newCard.artifacts.summary}`,
        result.chain.failure?.message,
        await describeSpend(api, newCard.artifacts.spend),
      );
    },
  }),
};
