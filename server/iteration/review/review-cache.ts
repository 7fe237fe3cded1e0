import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Capture } from "../../../src/core/iteration/capture";
import { getRequestText } from "../../../src/core/iteration/request-check";
import { NO_SPEND } from "../../../src/core/models";
import type { Database } from "../../storage/database";
import type { IterationStore } from "../../storage/repositories/iterations";
import {
  hashScreenshots,
  type ReviewKey,
  type ReviewResult,
  type ReviewStore,
} from "../../storage/repositories/reviews";
import type { PageSource } from "../chains/iteration-source";
import type { CritiqueRequest } from "./critique";
import { adaptRequestCheck, type ReviewedRequest } from "./request-check";
import { isCritique } from "./vision-formats";

export function createReviewKey(
  { chain, page, path }: PageSource,
  capture: Capture,
  request: CritiqueRequest,
): ReviewKey {
  return {
    chainId: chain.id,
    page,
    path,
    promptHash: createHash("sha256").update(JSON.stringify(request)).digest("hex"),
    screenshotHash: hashScreenshots(capture),
  };
}

/** Finds stored reviews that can replace a model call, and stores new ones. */
export class ReviewCache {
  constructor(
    private readonly db: Database,
    private readonly reviews: ReviewStore,
    private readonly iterations: IterationStore,
  ) {}

  hasReview(source: PageSource): boolean {
    return this.reviews.getLatest(source.chain.id, source) !== null;
  }

  /** Returns the request that produced the source's page, if there was one. */
  findReviewedRequest({ cardId, path }: PageSource): ReviewedRequest | undefined {
    const card = cardId === null ? undefined : this.iterations.getCard(cardId);
    if (card?.path !== path || getRequestText(card.settings) === "") return undefined;
    return { settings: card.settings, inputCapture: card.artifacts.input_capture };
  }

  /** A review that was made for another page is returned without spend, because that page has counted it. */
  findReusable(key: ReviewKey, source: PageSource, capture: Capture): ReviewResult | undefined {
    // Release 0.1.0 stored any reply as a review, so `isCritique` excludes stored refusals.
    const match = this.reviews.findMatches(key).find(({ review }) => isCritique(review));
    if (!match) return undefined;
    const review = match.isOwn
      ? match.review
      : { ...adaptRequestCheck(match.review, this.findReviewedRequest(source), capture), spend: NO_SPEND };
    return { review, call: match.call && { ...match.call, reused: true } };
  }

  /** Stores `result` as the page's latest review, and calls `clearJournal` in the same transaction. */
  save(key: ReviewKey, result: ReviewResult, clearJournal?: () => void): void {
    this.db.transaction(() => {
      this.reviews.add(key, result);
      const cardIds = this.iterations.listLinks(key.chainId).flatMap((link) => (link.page === key.page ? link.id : []));
      this.iterations.incrementRevisions(key.chainId, cardIds);
      clearJournal?.();
    });
  }

  saveIfChanged(key: ReviewKey, result: ReviewResult): void {
    if (!isDeepStrictEqual(this.reviews.getLatest(key.chainId, key), result.review)) this.save(key, result);
  }
}
