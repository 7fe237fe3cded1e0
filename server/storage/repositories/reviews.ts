import { createHash } from "node:crypto";
import type { Capture } from "../../../src/core/iteration/capture";
import { type CallRecord, callRecordSchema, type Review, reviewSchema } from "../../../src/core/iteration/record";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";
import type { PageAddress } from "./page-captures";

export interface ReviewResult {
  review: Review;
  /** Null if no model was called. */
  call: CallRecord | null;
  /**
   * Earlier attempts whose reply was not a critique. They are included in `review.spend`, and are not stored with the
   * review.
   */
  rejectedCalls?: CallRecord[];
}

export interface ReviewKey extends PageAddress {
  chainId: string;
  /** A hash of the model, the prompt and the reference images. */
  promptHash: string;
  screenshotHash: string;
}

/** Hashes the screenshots and notes that a model receives. The hash is stored, so a change requires a migration. */
export function hashScreenshots({ desktop, phone, frames, notes }: Capture): string {
  const assets = [desktop, phone, ...frames].map(({ asset }) => asset);
  return createHash("sha256")
    .update(JSON.stringify([assets, notes]))
    .digest("hex");
}

const storedCallSchema = callRecordSchema.nullable();

function parseReview(json: string, chainId: string): Review {
  return parseJsonColumn(reviewSchema, json, "reviews.review", chainId);
}

export class ReviewStore {
  constructor(private readonly db: Database) {}

  /** Stores `review` as the latest review of `page`, replacing any with the same `promptHash`. */
  add({ chainId, page, path, promptHash, screenshotHash }: ReviewKey, { review, call }: ReviewResult): void {
    this.db.run(
      "INSERT OR REPLACE INTO reviews (chain_id, page, path, key, screenshot_hash, review, call) VALUES (?, ?, ?, ?, ?, ?, ?)",
      ...[chainId, page, path, promptHash, screenshotHash, JSON.stringify(review), JSON.stringify(call)],
    );
  }

  /**
   * Returns the page's own review for `promptHash`, and then, newest first, those in the same workflow that were
   * made from equal screenshots. The page's own review matches any screenshots, since renders can differ.
   */
  findMatches(key: ReviewKey): (ReviewResult & { isOwn: boolean })[] {
    const sql = `SELECT chain_id, review, call, (chain_id = @chainId AND page = @page AND path = @path) AS is_own FROM reviews
      WHERE chain_id IN (SELECT id FROM chains WHERE workflow_id = (SELECT workflow_id FROM chains WHERE id = @chainId))
        AND key = @promptHash AND (is_own OR screenshot_hash = @screenshotHash)
      ORDER BY is_own DESC, rowid DESC`;
    return this.db
      .all<{ chain_id: string; review: string; call: string; is_own: number }>(sql, { ...key })
      .map((row) => ({
        review: parseReview(row.review, row.chain_id),
        call: parseJsonColumn(storedCallSchema, row.call, "reviews.call", row.chain_id),
        isOwn: row.is_own === 1,
      }));
  }

  getLatest(chainId: string, { page, path }: PageAddress): Review | null {
    const sql = "SELECT review FROM reviews WHERE chain_id = ? AND page = ? AND path = ? ORDER BY rowid DESC LIMIT 1";
    const row = this.db.get<{ review: string }>(sql, chainId, page, path);
    return row ? parseReview(row.review, chainId) : null;
  }
}
