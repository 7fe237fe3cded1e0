import { AppError } from "../../../src/core/errors";
import type { Card, Chain, ChainUpdate } from "../../../src/core/iteration/chain";
import type { IterationNode } from "../../../src/core/iteration/record";
import { loadPage, Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { AffectedPageStore } from "../../storage/repositories/affected-pages";
import type { ChainStore, StoredChain } from "../../storage/repositories/chains";
import type { ClientFeedbackStore } from "../../storage/repositories/client-feedback";
import type { EditDraftStore } from "../../storage/repositories/edit-drafts";
import type { IterationLink, IterationStore } from "../../storage/repositories/iterations";
import type { ReviewStore } from "../../storage/repositories/reviews";
import type { PageChecker } from "../pages/page-checker";
import type { Reviewer } from "../review/reviewer";
import type { ChainJobs } from "./chain-jobs";
import type { RequestQueue } from "./request-queue";

/** Reads chains, cards and iterations in the form that the API returns. */
export class ChainQueries {
  constructor(
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
    private readonly reviews: ReviewStore,
    private readonly assets: AssetStore,
    private readonly chainJobs: ChainJobs,
    private readonly reviewer: Reviewer,
    private readonly affectedPages: AffectedPageStore,
    private readonly checker: PageChecker,
    private readonly requestQueue: RequestQueue,
    private readonly feedback: ClientFeedbackStore,
    private readonly drafts: EditDraftStore,
  ) {}

  /** A job's id is also the id of its iteration. With `wait`, waits for that job. If it failed, throws its error. */
  async getNode(id: string, { wait = false } = {}): Promise<IterationNode> {
    await this.#checkJob(id, wait);
    const card = this.iterations.getCard(id);
    const { chain_id, parent_id, page_input, page: page_output, path, settings, created_at } = card;
    const inputSite = page_input === null ? undefined : await Site.load(this.assets, page_input);
    const [html_input, { html: html_output }] = await Promise.all([
      inputSite?.files.has(path) ? inputSite.readText(path) : "",
      loadPage(this.assets, page_output, path),
    ]);
    const artifacts = { ...card.artifacts, calls: this.iterations.getCalls(id) };
    const parent = { id: parent_id, page: page_input };
    // While a draft is saved as this card, the parent still has it.
    const drafts = this.drafts
      .summarize(this.chains.get(chain_id), [parent, card])
      ?.filter(({ page }) => page !== page_output);
    return {
      id,
      chain_id,
      parent_id,
      page_input,
      page_output,
      path,
      html_input,
      html_output,
      settings,
      artifacts,
      created_at,
      ...(drafts?.length && { drafts }),
    };
  }

  /** Returns the active children of the iteration `id`, of which there is at most one. */
  getChildren(id: string): Promise<IterationNode[]> {
    const activeBranch = this.iterations.getActiveBranch(this.iterations.getLink(id).chain_id);
    return Promise.all(activeBranch.filter((link) => link.parent_id === id).map((child) => this.getNode(child.id)));
  }

  getCard(id: string): Card {
    const card = this.iterations.getCard(id);
    const takes = this.iterations.listTakeIds(card.chain_id, card.parent_id);
    const review = this.reviews.getLatest(card.chain_id, card);
    const affectedPages = this.affectedPages.list(id);
    // A copied or restored card can have queued checks that no job knows of.
    if (affectedPages?.some(({ status }) => status === "checking") ?? true) this.checker.startPendingChecks();
    return { ...card, takes, review, affectedPages };
  }

  /** Returns the chain's active and inactive cards, oldest first. */
  listCards(chainId: string): Card[] {
    return this.iterations.listLinks(this.chains.get(chainId).id).map(({ id }) => this.getCard(id));
  }

  getChain(id: string): Chain {
    return this.#toChain(this.chains.get(id), (link) => this.getCard(link.id));
  }

  /** Like `getChain`, but a card that has not changed after `sinceRevision` is returned as its id. */
  getChainUpdate(id: string, sinceRevision: number): ChainUpdate {
    return this.#toChain(this.chains.get(id), (link) =>
      link.revision > sinceRevision ? this.getCard(link.id) : link.id,
    );
  }

  /** Omits the earlier chains that have neither a card nor any spend. */
  listChains(workflowId: string): Chain[] {
    return this.chains
      .listByWorkflow(workflowId)
      .filter(
        (chain) =>
          (chain.current && chain.hasSlot) || chain.spend.calls > 0 || this.iterations.countByChain(chain.id) > 0,
      )
      .map((chain) => this.#toChain(chain, (link) => this.getCard(link.id)));
  }

  async #checkJob(jobId: string, shouldWait: boolean): Promise<void> {
    const job = this.chainJobs.findById(jobId);
    const pendingWork = job ?? this.requestQueue.find(jobId);
    if (shouldWait) await pendingWork?.done;
    else if (pendingWork && !job?.state.hasCard)
      throw new AppError(
        "not-found",
        `Iteration "${jobId}" is still being made. Add ?wait=true, or follow /api/events.`,
      );
    const error = this.chainJobs.getError(jobId);
    if (error) throw new AppError(error.code, error.message);
  }

  #toChain<Entry>(
    chain: StoredChain,
    toEntry: (link: IterationLink) => Entry,
  ): Omit<Chain, "iterations"> & { iterations: Entry[] } {
    const { id, revision, workflowId, nodeId, path, settings, original, pinned, autoOutcome, spend, createdAt } = chain;
    const activeBranch = this.iterations.getActiveBranch(id);
    const start = original === null ? null : { page: original, path: chain.originalPath };
    const job = this.chainJobs.findByChain(id)?.state.progress ?? null;
    return {
      ...{ id, revision, workflowId, nodeId, path, settings, pinned, job, autoOutcome, spend, createdAt },
      original: start && {
        ...start,
        capture: chain.originalCapture,
        review: this.reviews.getLatest(id, start),
      },
      iterations: activeBranch.map(toEntry),
      nextTakes: this.iterations.listTakeIds(id, activeBranch.at(-1)?.id ?? null),
      // The stored `marked` outlasts its card's deactivation, so that it applies again when the card is activated.
      marked: activeBranch.some((link) => link.id === chain.marked) ? chain.marked : null,
      current: chain.current && chain.hasSlot,
      reviewing: this.reviewer.listPendingSubjectIds(id),
      drafts: this.drafts.summarize(chain, [{ id: null, page: original }, ...activeBranch]),
      feedback: this.feedback.listActive(id),
      failure: job ? null : chain.failure,
    };
  }
}
