import { type DraftSummary, draftContentSchema, type EditDraft, listDraftEdits } from "../../../src/core/editing/draft";
import { AppError } from "../../../src/core/errors";
import type { Database } from "../database";
import type { EventLog } from "../events";
import { parseJsonColumn } from "../json-column";

type DraftRow = Pick<EditDraft, "nodeId" | "sourceId" | "revision"> & { content: string };

export class EditDraftStore {
  constructor(
    private readonly db: Database,
    private readonly events: EventLog,
  ) {}

  list(workflowId: string, nodeId?: string): EditDraft[] {
    const sql = `SELECT node_id AS nodeId, source_id AS sourceId, revision, content FROM edit_drafts
      WHERE workflow_id = ? AND node_id = coalesce(?, node_id)`;
    return this.db.all<DraftRow>(sql, workflowId, nodeId ?? null).map(({ content, ...row }) => ({
      ...row,
      ...parseJsonColumn(draftContentSchema, content, "edit_drafts.content", row.sourceId),
    }));
  }

  /** Returns the drafts of `versions` that have edits, or undefined if none has. An `id` of null denotes the Original. */
  summarize(
    { workflowId, nodeId }: { workflowId: string; nodeId: string },
    versions: readonly { id: string | null; page: string | null }[],
  ): DraftSummary[] | undefined {
    const drafts = this.list(workflowId, nodeId);
    const summaries = versions.flatMap(({ id: cardId, page: basePage }) => {
      const draft = drafts.find(({ sourceId }) => sourceId === (cardId ?? basePage));
      const edits = draft && basePage ? listDraftEdits(draft, basePage) : [];
      const page = edits.at(-1)?.page;
      return page ? { cardId, page, edits: edits.map(({ label }) => label) } : [];
    });
    return summaries.length > 0 ? summaries : undefined;
  }

  /** Stores `draft` under the next revision. Throws a `conflict` error unless `draft.revision` is the stored one. */
  save(workflowId: string, draft: EditDraft): EditDraft {
    const { nodeId, sourceId, revision, ...content } = draft;
    const key = [workflowId, nodeId, sourceId];
    const sql = "SELECT revision FROM edit_drafts WHERE workflow_id = ? AND node_id = ? AND source_id = ?";
    const storedRevision = this.db.get<{ revision: number }>(sql, ...key)?.revision ?? 0;
    if (storedRevision !== revision)
      throw new AppError(
        "conflict",
        `"revision" is ${revision}, but the draft is at revision ${storedRevision}. Read it again, and repeat the edit.`,
      );
    this.db.run(
      "INSERT OR REPLACE INTO edit_drafts VALUES (?, ?, ?, ?, ?)",
      ...key,
      revision + 1,
      JSON.stringify(content),
    );
    this.events.emit({ type: "edit-drafts", workflowId });
    return { ...draft, revision: revision + 1 };
  }
}
