import { z } from "zod";
import { type Capture, captureSchema } from "../../../src/core/iteration/capture";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";

/** One page of one version of a site. `page` is the asset of the page value. */
export interface PageAddress {
  page: string;
  path: string;
}

/** Hashes the current content of a page and of the files at `loadedPaths`. Null stands for all files of the site. */
export type FilesHasher = (loadedPaths: readonly string[] | null) => string;

const loadedPathsSchema = z.array(z.string()).nullable();

const SELECT_ALL_CAPTURES = `
  SELECT state ->> 'original' AS page, state ->> 'originalPath' AS path, state ->> 'originalCapture' AS capture FROM chains
  UNION ALL SELECT page, path, artifacts ->> 'output_capture' FROM iterations JOIN iteration_records USING (id)
  UNION ALL SELECT input_page, path, artifacts ->> 'input_capture' FROM iterations JOIN iteration_records USING (id)
  UNION ALL SELECT page, path, capture FROM page_captures`;

/** Captures by the files that their page loaded, so that one capture serves every version in which those are equal. */
export class PageCaptureStore {
  constructor(private readonly db: Database) {}

  add(chainId: string, { page, path }: PageAddress, capture: Capture, hashFiles: FilesHasher): void {
    const loadedPaths = capture.loadedPaths ?? null;
    this.db.run(
      "INSERT OR IGNORE INTO page_captures VALUES (?, ?, ?, ?, ?, ?)",
      ...[chainId, path, hashFiles(loadedPaths), JSON.stringify(loadedPaths), page, JSON.stringify(capture)],
    );
  }

  hasPath(chainId: string, path: string): boolean {
    return this.db.get("SELECT 1 FROM page_captures WHERE chain_id = ? AND path = ?", chainId, path) !== undefined;
  }

  find(chainId: string, path: string, hashFiles: FilesHasher): Capture | undefined {
    const listSql = "SELECT DISTINCT loaded_paths AS json FROM page_captures WHERE chain_id = ? AND path = ?";
    const captureSql = "SELECT capture FROM page_captures WHERE chain_id = ? AND path = ? AND files_hash = ?";
    for (const { json } of this.db.all<{ json: string }>(listSql, chainId, path)) {
      const filesHash = hashFiles(parseJsonColumn(loadedPathsSchema, json, "page_captures.loaded_paths", chainId));
      const row = this.db.get<{ capture: string }>(captureSql, chainId, path, filesHash);
      if (row) return parseJsonColumn(captureSchema, row.capture, "page_captures.capture", chainId);
    }
    return undefined;
  }

  /** Finds the capture that has the screenshot `asset`, among those of Originals, cards and other pages. */
  findByScreenshot(asset: string): (PageAddress & { capture: Capture }) | undefined {
    const sql = `SELECT * FROM (${SELECT_ALL_CAPTURES}) WHERE instr(capture, ?) AND page IS NOT NULL`;
    const row = this.db.get<PageAddress & { capture: string }>(sql, asset);
    return row && { ...row, capture: parseJsonColumn(captureSchema, row.capture, "a stored capture", row.page) };
  }
}
