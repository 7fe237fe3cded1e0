import type Sqlite from "better-sqlite3";
import { ITERATION_TABLES } from "./v1/iterations";
import { LIBRARY_TABLES } from "./v1/library";
import { RUN_TABLES } from "./v1/runs";
import { migrateToVersion2 } from "./v2";

type Migration = (sqlite: Sqlite.Database) => void;

/**
 * The entry at index n migrates a database from version n to n + 1. A released entry never changes, so a migration
 * imports nothing from outside this directory.
 */
export const MIGRATIONS: readonly Migration[] = [
  (sqlite) => sqlite.exec(LIBRARY_TABLES + ITERATION_TABLES + RUN_TABLES),
  migrateToVersion2,
];
