import { join, resolve } from "node:path";

export interface Workspace {
  root: string;
  /** The directory of the database and all assets. A copy of it is a full backup. */
  artifacts: string;
  database: string;
  exports: string;
}

export function resolveWorkspace(directory: string): Workspace {
  const root = resolve(directory);
  const artifacts = join(root, "artifacts");
  return { root, artifacts, database: join(artifacts, "burnish.db"), exports: join(root, "exports") };
}
