import { hash } from "node:crypto";
import type Sqlite from "better-sqlite3";

interface StoredCapture {
  desktop: { asset: string };
  phone: { asset: string };
  frames: { asset: string }[];
  notes: string[];
}

/** A frozen copy of the repository's `hashScreenshots` at version 2. */
function hashScreenshots({ desktop, phone, frames, notes }: StoredCapture): string {
  return hash("sha256", JSON.stringify([[desktop, phone, ...frames].map(({ asset }) => asset), notes]));
}

/** Adds `reviews.screenshot_hash`, so that another page with equal screenshots can reuse a stored review. */
export function migrateReviews(sqlite: Sqlite.Database): void {
  sqlite.exec("ALTER TABLE reviews ADD COLUMN screenshot_hash TEXT");
  const selectCaptures = sqlite.prepare<[], { chain_id: string; page: string; capture: string | null }>(`
    SELECT id AS chain_id, state ->> 'original' AS page, state ->> 'originalCapture' AS capture FROM chains
    UNION ALL
    SELECT chain_id, page, artifacts ->> 'output_capture' FROM iterations JOIN iteration_records USING (id)`);
  const updateReviews = sqlite.prepare(
    "UPDATE reviews SET screenshot_hash = ? WHERE chain_id = ? AND page = ? AND screenshot_hash IS NULL",
  );
  for (const { chain_id, page, capture } of selectCaptures.all())
    if (capture !== null) updateReviews.run(hashScreenshots(JSON.parse(capture)), chain_id, page);
}
