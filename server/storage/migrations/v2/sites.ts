import { brotliCompressSync, constants } from "node:zlib";
import type Sqlite from "better-sqlite3";

/** Every page of version 1 is one file, whose path is `index.html`. */
const ADD_PATHS = `
ALTER TABLE iterations ADD COLUMN path TEXT NOT NULL DEFAULT 'index.html';
UPDATE chains SET state = json_set(state, '$.originalPath', 'index.html', '$.latestInputPath', 'index.html');
UPDATE iteration_records SET artifacts = json_set(artifacts, '$.changed_files', json(
  iif(input_page IS (SELECT page FROM iterations WHERE id = iteration_records.id), '[]', '["index.html"]')
)) WHERE json_valid(artifacts);

CREATE TABLE reviews_by_path (
  chain_id TEXT NOT NULL REFERENCES chains ON DELETE CASCADE,
  page TEXT NOT NULL,
  path TEXT NOT NULL,
  key TEXT NOT NULL,
  review TEXT NOT NULL,
  call TEXT NOT NULL,
  screenshot_hash TEXT,
  PRIMARY KEY (chain_id, page, path, key)
) STRICT;
INSERT INTO reviews_by_path
  SELECT chain_id, page, 'index.html', key, review, call, screenshot_hash FROM reviews ORDER BY rowid;
DROP TABLE reviews;
ALTER TABLE reviews_by_path RENAME TO reviews;
`;

const CREATE_TABLES = `
-- Captures of pages that no card is on. "files_hash" covers the page's own file and those in "loaded_paths".
CREATE TABLE page_captures (
  chain_id TEXT NOT NULL REFERENCES chains ON DELETE CASCADE,
  path TEXT NOT NULL,
  files_hash TEXT NOT NULL,
  loaded_paths TEXT NOT NULL,
  page TEXT NOT NULL,
  capture TEXT NOT NULL,
  PRIMARY KEY (chain_id, path, files_hash)
) STRICT;

-- The other pages that a card changed. A card with "needs_analysis" has no rows here yet.
CREATE TABLE affected_pages (
  iteration_id TEXT NOT NULL REFERENCES iterations ON DELETE CASCADE,
  path TEXT NOT NULL,
  status TEXT NOT NULL,
  problem_count INTEGER NOT NULL DEFAULT 0,
  result TEXT,
  PRIMARY KEY (iteration_id, path)
) STRICT;
CREATE INDEX affected_pages_by_status ON affected_pages (status);
ALTER TABLE iterations ADD COLUMN needs_analysis INTEGER NOT NULL DEFAULT 0;
`;

const COMPRESS_CALLS = `
ALTER TABLE iteration_records RENAME COLUMN calls TO uncompressed_calls;
ALTER TABLE iteration_records ADD COLUMN calls BLOB NOT NULL DEFAULT x'';
UPDATE iteration_records SET calls = compress_text(uncompressed_calls), uncompressed_calls = '';
ALTER TABLE iteration_records DROP COLUMN uncompressed_calls;
`;

/** Gives chains, cards and reviews the path of their page, adds the tables for other pages, and compresses the calls. */
export function migrateSites(sqlite: Sqlite.Database): void {
  sqlite.function("compress_text", (text: string) =>
    brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } }),
  );
  sqlite.exec(ADD_PATHS + CREATE_TABLES + COMPRESS_CALLS);
}
