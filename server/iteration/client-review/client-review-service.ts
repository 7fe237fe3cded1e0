import PQueue from "p-queue";
import { AppError } from "../../../src/core/errors";
import { decodePlainText } from "../../../src/core/file-format";
import {
  type CommentPatch,
  type FeedbackFile,
  type FeedbackResult,
  feedbackFileSchema,
  isFeedbackFile,
  ORIGINAL_ID,
} from "../../../src/core/iteration/client-feedback";
import { listVerdicts } from "../../../src/core/iteration/feedback-state";
import { parseInput, parseJson } from "../../../src/core/parse";
import type { Renderer } from "../../render/types";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { ClientFeedbackStore } from "../../storage/repositories/client-feedback";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { ChainEvents } from "../chains/chain-events";
import { getChainOutput, hasPage, type PageSource, type SourceLoader } from "../chains/iteration-source";
import { resolvePagePath } from "../pages/page-path";
import { selectNewComments } from "./select-comments";

export interface RenderServices {
  assets: AssetStore;
  renderer: Renderer;
}

function parseFeedback(bytes: Uint8Array): FeedbackFile {
  if (isFeedbackFile(bytes)) return parseInput(feedbackFileSchema, parseJson(decodePlainText(bytes).text));
  throw new AppError("invalid", "This is not a feedback file. Use the .json file that the review file saves.");
}

/** Writes review files and stores the feedback that comes back. It loads the modules that render on first use. */
export class ClientReviewService {
  /** A file is compared with the stored feedback before its render, so two copies of it must not overlap. */
  readonly #feedbackQueue = new PQueue({ concurrency: 1 });

  constructor(
    private readonly sources: SourceLoader,
    private readonly iterations: IterationStore,
    private readonly feedback: ClientFeedbackStore,
    private readonly chainEvents: ChainEvents,
    private readonly services: RenderServices,
  ) {}

  async createReviewFile(
    chainId: string,
    ids: { from?: string; to?: string; path?: string },
    signal: AbortSignal,
  ): Promise<string> {
    const version = this.#loadVersion(chainId, "to", ids.to);
    const path = ids.path ? await resolvePagePath(this.services.assets, version.page, ids.path) : version.path;
    const after = { ...version, path };
    const beforePage = ids.from ? this.#loadVersion(chainId, "from", ids.from).page : after.chain.original;
    const [{ collectReview }, { writeReviewHtml }] = await Promise.all([
      import("./collect-review"),
      import("./review-html"),
    ]);
    const reportProgress = (doneCount: number, totalCount: number): void =>
      this.chainEvents.emitReviewProgress(after.chain, after.page, doneCount, totalCount);
    return writeReviewHtml(await collectReview(this.services, beforePage, after, { signal, reportProgress }));
  }

  addFeedback(
    chainId: string,
    to: string | undefined,
    bytes: Uint8Array,
    signal: AbortSignal,
  ): Promise<FeedbackResult> {
    const { chain } = this.sources.loadRoot(chainId);
    const target = to ? this.#loadVersion(chainId, "to", to) : undefined;
    const file = parseFeedback(bytes);
    const { page, name, approved, savedAt } = file;
    // Versions are matched by content, so that a duplicate of the chain accepts the file too.
    if (page !== chain.original && !this.iterations.listLinks(chainId).some((link) => link.page === page))
      throw new AppError(
        "conflict",
        "This feedback is about a page from another chain, so nothing was added. Drop it on the card that you shared.",
      );
    return this.#feedbackQueue.add(async () => {
      const records = this.feedback.listActive(chainId);
      const cards = this.iterations.getActiveBranch(chainId).map(({ id }) => this.iterations.getCard(id));
      const newComments = selectNewComments(file, target?.page, records, cards);
      const verdict = listVerdicts(records, page).find((record) => record.name === name);
      const hasNewVerdict = !verdict || Date.parse(savedAt) > Date.parse(verdict.savedAt);
      if (newComments.length === 0 && !hasNewVerdict) return { page, feedback: null, unmatchedCount: 0 };
      const { resolveComments } = await import("./resolve-comments");
      const { comments, unmatchedCount } = await resolveComments(this.services, page, newComments, target, signal);
      const targetPage = target?.page ?? page;
      const content = { page, name, approved, savedAt, targetPage, addedAt: Date.now(), comments };
      const feedback = this.feedback.add(chainId, content);
      this.chainEvents.emitFeedbackChanged(chain);
      return { page, feedback, unmatchedCount };
    });
  }

  setFeedbackActive(chainId: string, feedbackId: string, isActive: boolean): void {
    this.feedback.setActive(chainId, feedbackId, isActive);
    this.chainEvents.emitFeedbackChanged(this.sources.loadRoot(chainId).chain);
  }

  updateComment(chainId: string, feedbackId: string, commentId: string, patch: CommentPatch): void {
    this.feedback.updateComment(chainId, feedbackId, commentId, patch);
    this.chainEvents.emitFeedbackChanged(this.sources.loadRoot(chainId).chain);
  }

  /** Without `id`, loads the chain's output. */
  #loadVersion(chainId: string, parameterName: string, id: string | undefined): PageSource {
    const root = this.sources.loadRoot(chainId);
    const cardId = id || (getChainOutput(this.iterations, root.chain)?.cardId ?? ORIGINAL_ID);
    const source = cardId === ORIGINAL_ID ? root : this.sources.loadCard(cardId);
    if (source.chain.id !== chainId)
      throw new AppError("invalid", `Invalid "${parameterName}": card "${id}" is not in chain "${chainId}".`);
    if (hasPage(source)) return source;
    throw new AppError("invalid", `Invalid "${parameterName}": chain "${chainId}" starts with a goal, not a page.`);
  }
}
