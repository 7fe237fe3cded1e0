import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { AssetStore } from "../../server/storage/assets/asset-store";
import { listManifestAssets } from "../../server/storage/assets/manifest";
import { findAssetsInQuery, listTextTables } from "../../server/storage/assets/reference-scan";
import { Database } from "../../server/storage/database";
import { resolveWorkspace } from "../../server/storage/workspace";

/** The variables that make a server load `kill-at-write.js`. */
export const KILL_AT_WRITE_ENV = { NODE_OPTIONS: `--import=${new URL("./kill-at-write.js", import.meta.url)}` };

/** Returns the result of `read` for the database in `dir`, which is neither migrated nor checkpointed. */
export function readDatabase(dir, read) {
  const db = new Database(resolveWorkspace(dir).database, { readonly: true });
  try {
    return read(db);
  } finally {
    db.close();
  }
}

/**
 * Asserts that the database in `dir` is valid, and that every asset that it references is intact, with each file of a
 * site. No server may have it open.
 */
export function expectWorkspaceIntegrity(dir) {
  const assets = new AssetStore(resolveWorkspace(dir));
  const isIntact = (id) => assets.has(id) && id.startsWith(hash("sha256", readFileSync(assets.getPath(id))));
  readDatabase(dir, (db) => {
    expect(db.all("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
    expect(db.all("PRAGMA foreign_key_check")).toEqual([]);
    const referencedAssets = listTextTables(db)
      .flatMap(({ name }) => [...findAssetsInQuery(db, `SELECT * FROM "${name}"`)])
      .flatMap((id) => [id, ...(isIntact(id) ? listManifestAssets(assets, id) : [])]);
    expect([...new Set(referencedAssets)].filter((id) => !isIntact(id))).toEqual([]);
  });
}
