import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { z } from "zod";
import { AppError } from "../../../src/core/errors";
import { type Card, cardSchema, type Verdict, verdictSchema } from "../../../src/core/iteration/chain";
import { type CallRecord, callRecordSchema, type IterationNode } from "../../../src/core/iteration/record";
import { settingsSchema } from "../../../src/core/iteration/settings";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";

/** An iteration's position in the tree of its chain. */
export interface IterationLink {
  id: string;
  chain_id: string;
  parent_id: string | null;
  /** The iteration's `page_output`. */
  page: string;
  path: string;
  /** The chain's revision when the card last changed or joined the active branch. */
  revision: number;
}

export type StoredCard = Omit<Card, "review" | "takes" | "affectedPages">;
export type NewIteration = Omit<IterationNode, "html_input" | "html_output"> & {
  /** Whether the change can affect other pages, which are then determined in the background. */
  needsAnalysis: boolean;
};

interface CardRow extends IterationLink {
  page_input: string | null;
  name: string | null;
  verdict: string | null;
  created_at: number;
  settings: string;
  artifacts: string;
}

const callsSchema = z.array(callRecordSchema);
/** The window covers any prompt, so a repair call, which repeats the prompt, adds almost nothing. */
const COMPRESSION_OPTIONS = { params: { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 22 } };

const SELECT_LINKS = "SELECT id, chain_id, parent_id, page, path, revision FROM iterations";

/**
 * The takes of a chain form a tree in which each card has at most one active child. The active branch is the path of
 * active children from the root. An inactive subtree keeps its `active` flags, so activating it restores its branch.
 */
export class IterationStore {
  constructor(private readonly db: Database) {}

  /** Inserts the iteration as an inactive take. Its row in `iteration_records` is immutable. */
  add(iteration: NewIteration): void {
    const { id, chain_id, parent_id, page_input, page_output, path, created_at, settings, needsAnalysis } = iteration;
    const { calls, ...cardArtifacts } = iteration.artifacts;
    const compressedCalls = brotliCompressSync(JSON.stringify(calls), COMPRESSION_OPTIONS);
    this.db.transaction(() => {
      this.db.run(
        "INSERT INTO iterations (id, chain_id, parent_id, page, path, needs_analysis) VALUES (?, ?, ?, ?, ?, ?)",
        ...[id, chain_id, parent_id, page_output, path, Number(needsAnalysis)],
      );
      this.db.run(
        "INSERT INTO iteration_records VALUES (?, ?, ?, ?, ?, ?)",
        ...[id, page_input, created_at, JSON.stringify(settings), JSON.stringify(cardArtifacts), compressedCalls],
      );
      this.incrementRevisions(chain_id, this.listTakeIds(chain_id, parent_id));
    });
  }

  /** Adds the card `id` and its ancestors to the active branch. */
  activate(id: string): void {
    const { chain_id } = this.getLink(id);
    this.db.transaction(() => {
      const previousBranchIds = new Set(this.getActiveBranch(chain_id).map((link) => link.id));
      for (let cardId: string | null = id; cardId !== null && !previousBranchIds.has(cardId); ) {
        const { parent_id }: IterationLink = this.getLink(cardId);
        const sql = "UPDATE iterations SET active = (id = ?) WHERE chain_id = ? AND parent_id IS ?";
        this.db.run(sql, cardId, chain_id, parent_id);
        cardId = parent_id;
      }
      const activatedIds = this.getActiveBranch(chain_id).flatMap((link) =>
        previousBranchIds.has(link.id) ? [] : link.id,
      );
      this.incrementRevisions(chain_id, activatedIds);
    });
  }

  /** Removes the card `id` and its descendants from the active branch. `activate` restores all of them. */
  deactivate(id: string): void {
    this.db.run("UPDATE iterations SET active = 0 WHERE id = ?", id);
    this.incrementRevisions(this.getLink(id).chain_id, []);
  }

  rename(id: string, name: string | null): void {
    this.db.run("UPDATE iterations SET name = ? WHERE id = ?", name, id);
    this.incrementRevisions(this.getLink(id).chain_id, [id]);
  }

  setVerdict(id: string, verdict: Verdict): void {
    this.db.run("UPDATE iterations SET verdict = ? WHERE id = ?", JSON.stringify(verdict), id);
    this.incrementRevisions(this.getLink(id).chain_id, [id]);
  }

  /** Increments the chain's revision and assigns it to the cards in `ids`, so that incremental fetches include them. */
  incrementRevisions(chainId: string, ids: readonly string[]): void {
    this.db.run("UPDATE chains SET revision = revision + 1 WHERE id = ?", chainId);
    const sql = "UPDATE iterations SET revision = (SELECT revision FROM chains WHERE id = ?) WHERE id = ?";
    for (const id of ids) this.db.run(sql, chainId, id);
  }

  getLink(id: string): IterationLink {
    return this.db.get<IterationLink>(`${SELECT_LINKS} WHERE id = ?`, id) ?? throwNotFound(id);
  }

  getActiveBranch(chainId: string): IterationLink[] {
    const activeLinks = this.db.all<IterationLink>(`${SELECT_LINKS} WHERE chain_id = ? AND active`, chainId);
    const linksByParentId = new Map(activeLinks.map((link) => [link.parent_id, link]));
    const branch: IterationLink[] = [];
    for (let link = linksByParentId.get(null); link; link = linksByParentId.get(link.id)) branch.push(link);
    return branch;
  }

  /** Returns the active and inactive cards, oldest first. */
  listLinks(chainId: string): IterationLink[] {
    return this.db.all<IterationLink>(`${SELECT_LINKS} WHERE chain_id = ? ORDER BY rowid`, chainId);
  }

  countByChain(chainId: string): number {
    const sql = "SELECT count(*) AS cardCount FROM iterations WHERE chain_id = ?";
    return this.db.get<{ cardCount: number }>(sql, chainId)?.cardCount ?? 0;
  }

  listTakeIds(chainId: string, parentId: string | null): string[] {
    const sql = "SELECT id FROM iterations WHERE chain_id = ? AND parent_id IS ? ORDER BY rowid";
    return this.db.all<IterationLink>(sql, chainId, parentId).map(({ id }) => id);
  }

  getCard(id: string): StoredCard {
    const sql = `SELECT id, chain_id, parent_id, page, input_page AS page_input, path, name, verdict, created_at,
        settings, artifacts
      FROM iterations JOIN iteration_records USING (id) WHERE id = ?`;
    const { settings, artifacts, verdict, ...row } =
      this.db.get<Omit<CardRow, "revision">>(sql, id) ?? throwNotFound(id);
    return {
      ...row,
      settings: parseJsonColumn(settingsSchema, settings, "iteration_records.settings", id),
      artifacts: parseJsonColumn(cardSchema.shape.artifacts, artifacts, "iteration_records.artifacts", id),
      verdict: verdict === null ? undefined : parseJsonColumn(verdictSchema, verdict, "iterations.verdict", id),
    };
  }

  /** Returns the calls, which `getCard` omits. */
  getCalls(id: string): CallRecord[] {
    const sql = "SELECT calls FROM iteration_records WHERE id = ?";
    const { calls } = this.db.get<{ calls: Buffer }>(sql, id) ?? throwNotFound(id);
    return parseJsonColumn(callsSchema, decompressText(calls), "iteration_records.calls", id);
  }
}

/** Damaged `bytes` give an empty string, which `parseJsonColumn` reports as a damaged row. */
function decompressText(bytes: Buffer): string {
  try {
    return brotliDecompressSync(bytes).toString();
  } catch {
    return "";
  }
}

function throwNotFound(id: string): never {
  throw new AppError("not-found", `There is no iteration “${id}” in this workspace.`);
}
