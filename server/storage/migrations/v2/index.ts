import type Sqlite from "better-sqlite3";
import { migrateAgents } from "./agents";
import { migrateAssets } from "./assets";
import { migrateAudits } from "./audits";
import { migrateBrandKits } from "./brand-kits";
import { migrateChecks } from "./checks";
import { migrateClientFeedback } from "./client-feedback";
import { migrateEditDrafts } from "./edit-drafts";
import { migrateJobs } from "./jobs";
import { renameIdentifiers } from "./renames";
import { migrateResults } from "./results";
import { migrateReviews } from "./reviews";
import { migrateSites } from "./sites";
import { migrateWorkflows } from "./workflows";

export function migrateToVersion2(sqlite: Sqlite.Database): void {
  // The other steps use the new names.
  renameIdentifiers(sqlite);
  migrateWorkflows(sqlite);
  migrateAssets(sqlite);
  migrateChecks(sqlite);
  // Screenshot hashes include the notes that `migrateChecks` rewrites.
  migrateReviews(sqlite);
  migrateSites(sqlite);
  migrateEditDrafts(sqlite);
  migrateResults(sqlite);
  migrateJobs(sqlite);
  migrateAudits(sqlite);
  migrateAgents(sqlite);
  migrateBrandKits(sqlite);
  migrateClientFeedback(sqlite);
}
