import { isDeepStrictEqual } from "node:util";
import {
  BRAND_LIMITS,
  type BrandKit,
  brandKitSchema,
  createUniqueName,
  type StoredBrandKit,
} from "../../../src/core/brand/kit";
import { AppError } from "../../../src/core/errors";
import type { Database } from "../database";
import type { EventLog } from "../events";
import { createId } from "../ids";
import { parseJsonColumn } from "../json-column";

interface KitRow {
  id: string;
  revision: number;
  trashed_at: number | null;
  content: string;
}

const KIT_ID_EXPRESSION = "document ->> '$.context.brand'";
const SUFFIX_LENGTH = 6;

function parseKit({ id, content }: KitRow): BrandKit {
  return parseJsonColumn(brandKitSchema, content, "brand_kits.content", id);
}

export class BrandKitStore {
  constructor(
    private readonly db: Database,
    private readonly events: EventLog,
  ) {}

  list(): StoredBrandKit[] {
    const rows = this.db.all<KitRow>("SELECT * FROM brand_kits ORDER BY content ->> 'name' COLLATE NOCASE");
    return rows.map((row) => this.#toStoredKit(row));
  }

  get(id: string): StoredBrandKit {
    const row = this.#findRow(id);
    if (!row) throw new AppError("not-found", `There is no brand kit “${id}” in this workspace.`);
    return this.#toStoredKit(row);
  }

  findKit(id: string | undefined): BrandKit | undefined {
    const row = id === undefined ? undefined : this.#findRow(id);
    return row && parseKit(row);
  }

  findWorkflowKit(workflowId: string): BrandKit | undefined {
    const sql = `SELECT * FROM brand_kits WHERE id = (SELECT ${KIT_ID_EXPRESSION} FROM workflows WHERE id = ?)`;
    const row = this.db.get<KitRow>(sql, workflowId);
    return row && parseKit(row);
  }

  /** Returns the workflows that use the kit `id` and are not in the trash. */
  listWorkflowIds(id: string): string[] {
    const sql = `SELECT id FROM workflows WHERE trashed_at IS NULL AND ${KIT_ID_EXPRESSION} = ?`;
    return this.db.all<{ id: string }>(sql, id).map((row) => row.id);
  }

  create(kit: BrandKit): StoredBrandKit {
    const id = createId();
    this.db.run("INSERT INTO brand_kits VALUES (?, 1, NULL, ?)", id, JSON.stringify(kit));
    return this.#emitChange(id);
  }

  /** Returns the id of a kit with the content of `kit`, preferably `preferredId`. No existing kit is changed. */
  importKit(kit: BrandKit, preferredId: string | undefined): string {
    const storedKits = this.list();
    const matches = storedKits.filter((stored) => isDeepStrictEqual({ ...stored.kit, name: kit.name }, kit));
    const match = matches.find(({ id }) => id === preferredId) ?? matches.find(({ trashed }) => !trashed);
    if (match) return match.id;
    const existingNames = new Set(storedKits.flatMap((stored) => (stored.trashed ? [] : stored.kit.name)));
    const name = createUniqueName(kit.name.slice(0, BRAND_LIMITS.nameLength - SUFFIX_LENGTH), existingNames);
    return this.create({ ...kit, name }).id;
  }

  /** Throws a `conflict` error unless `revision` is the stored one. */
  update(id: string, revision: number, kit: BrandKit): StoredBrandKit {
    const current = this.get(id);
    if (revision !== current.revision)
      throw new AppError(
        "conflict",
        `“${current.kit.name}” was changed elsewhere: its revision is ${current.revision}, not ${revision}. Read it again, or save yours as a new kit.`,
        { current },
      );
    this.db.run("UPDATE brand_kits SET revision = revision + 1, content = ? WHERE id = ?", JSON.stringify(kit), id);
    return this.#emitChange(id);
  }

  setTrashed(id: string, isTrashed: boolean): StoredBrandKit {
    this.db.run("UPDATE brand_kits SET trashed_at = ? WHERE id = ?", isTrashed ? Date.now() : null, id);
    return this.#emitChange(id);
  }

  /** Removes the deleted kits that no workflow and no stored version of one uses. */
  emptyTrash(): void {
    const usedIds = `SELECT ${KIT_ID_EXPRESSION} AS id FROM workflows UNION SELECT ${KIT_ID_EXPRESSION} FROM workflow_versions`;
    const removedRows = this.db.all(
      `DELETE FROM brand_kits WHERE trashed_at IS NOT NULL
       AND id NOT IN (SELECT id FROM (${usedIds}) WHERE id IS NOT NULL) RETURNING id`,
    );
    if (removedRows.length > 0) this.events.emit({ type: "brand-kits" });
  }

  #findRow(id: string): KitRow | undefined {
    return this.db.get<KitRow>("SELECT * FROM brand_kits WHERE id = ?", id);
  }

  #toStoredKit(row: KitRow): StoredBrandKit {
    const { id, revision, trashed_at } = row;
    const workflowCount = this.listWorkflowIds(id).length;
    return { id, revision, trashed: trashed_at !== null, workflowCount, kit: parseKit(row) };
  }

  #emitChange(id: string): StoredBrandKit {
    const storedKit = this.get(id);
    this.events.emit({ type: "brand-kits" });
    return storedKit;
  }
}
