import { findAssetIds } from "../../../src/core/workflow/asset-fields";
import type { Database } from "../database";

const UPLOAD_RETENTION_MS = 30 * 24 * 60 * 60_000;

/** Selects each stored capture, as JSON, with the page that it shows. */
export const CAPTURES_QUERY = `
  SELECT state ->> 'original' AS page, state ->> 'originalCapture' AS capture FROM chains
  UNION ALL SELECT page, artifacts ->> 'output_capture' FROM iterations JOIN iteration_records USING (id)
  UNION ALL SELECT input_page, artifacts ->> 'input_capture' FROM iteration_records`;

/** Protects `assets` from garbage collection until a workflow uses them, or for `UPLOAD_RETENTION_MS`. */
export function retainUploads(db: Database, assets: readonly string[]): void {
  const sql = "INSERT OR REPLACE INTO recent_uploads SELECT value, ? FROM json_each(?)";
  db.run(sql, Date.now(), JSON.stringify(assets));
}

export function expireUploads(db: Database): void {
  db.run("DELETE FROM recent_uploads WHERE uploaded_at < ?", Date.now() - UPLOAD_RETENTION_MS);
}

/** Retains the assets in `document` for as long as the workflow exists. */
export function retainDocumentAssets(db: Database, workflowId: string, document: string): void {
  const addedAssets = db.all<{ asset: string }>(
    "INSERT OR IGNORE INTO workflow_assets SELECT ?, value FROM json_each(?) RETURNING asset",
    workflowId,
    JSON.stringify(findAssetIds(document)),
  );
  // Only `addedAssets` are released: an asset that the workflow already had may have been uploaded again for another
  // use.
  for (const { asset } of addedAssets) db.run("DELETE FROM recent_uploads WHERE asset = ?", asset);
}

/** Returns the ids of the workflows whose document has ever referenced any of `assets`. */
export function findWorkflowsUsing(db: Database, assets: readonly string[]): string[] {
  const sql = "SELECT DISTINCT workflow_id AS id FROM workflow_assets WHERE asset IN (SELECT value FROM json_each(?))";
  return db.all<{ id: string }>(sql, JSON.stringify(assets)).map(({ id }) => id);
}

/** Retains `assets` until the browser `browserId` reports another list. */
export function retainDraftAssets(db: Database, browserId: string, assets: readonly string[]): void {
  db.run("INSERT OR REPLACE INTO draft_assets VALUES (?, ?)", browserId, JSON.stringify(assets));
}
