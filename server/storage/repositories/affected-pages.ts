import {
  type AffectedPage,
  type CheckStatus,
  countNewProblems,
  createEmptyCheck,
  type PageCheck,
  pageCheckSchema,
} from "../../../src/core/iteration/pages";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";

/** The other pages that each card changed, with their checks. Rows with the status `checking` are the work queue. */
export class AffectedPageStore {
  constructor(private readonly db: Database) {}

  /** Returns null if the card has not been analyzed yet. */
  list(cardId: string): AffectedPage[] | null {
    if (this.db.get("SELECT 1 FROM iterations WHERE id = ? AND needs_analysis", cardId)) return null;
    const sql = `SELECT path, status, problem_count AS newProblemCount FROM affected_pages
      WHERE iteration_id = ? ORDER BY rowid`;
    return this.db.all<AffectedPage>(sql, cardId);
  }

  saveAnalysis(cardId: string, pages: readonly Pick<AffectedPage, "path" | "status">[]): void {
    const sql = "INSERT OR IGNORE INTO affected_pages (iteration_id, path, status) VALUES (?, ?, ?)";
    for (const { path, status } of pages) this.db.run(sql, cardId, path, status);
    this.db.run("UPDATE iterations SET needs_analysis = 0 WHERE id = ?", cardId);
  }

  /** Returns undefined if the card did not change the page at `path`. */
  getCheck(cardId: string, path: string): PageCheck | undefined {
    const sql = "SELECT status, result FROM affected_pages WHERE iteration_id = ? AND path = ?";
    const row = this.db.get<{ status: CheckStatus; result: string | null }>(sql, cardId, path);
    if (!row?.result) return row && createEmptyCheck(row.status);
    return parseJsonColumn(pageCheckSchema, row.result, "affected_pages.result", cardId);
  }

  setCheck(cardId: string, path: string, check: PageCheck): void {
    this.db.run(
      "UPDATE affected_pages SET status = ?, problem_count = ?, result = ? WHERE iteration_id = ? AND path = ?",
      ...[check.status, countNewProblems(check), JSON.stringify(check), cardId, path],
    );
  }

  /** Returns the next card to analyze (`path` is null) or page to check. Active and recent cards come first. */
  findNextTask(excludedCardIds: readonly string[] = []): { cardId: string; path: string | null } | undefined {
    const sql = `
      SELECT cardId, tasks.path FROM (
        SELECT id AS cardId, NULL AS path, 0 AS position FROM iterations WHERE needs_analysis
        UNION ALL SELECT iteration_id, path, rowid FROM affected_pages WHERE status = 'checking'
      ) AS tasks
      JOIN iterations ON iterations.id = cardId
      JOIN chains ON chains.id = chain_id
      JOIN workflows ON workflows.id = workflow_id AND trashed_at IS NULL
      WHERE cardId NOT IN (SELECT value FROM json_each(?))
      ORDER BY position > 0, active DESC, iterations.rowid DESC, position LIMIT 1`;
    return this.db.get(sql, JSON.stringify(excludedCardIds));
  }
}
