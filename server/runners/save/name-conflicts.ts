import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { isSiteAsset } from "../../../src/core/site-paths";
import type { SavedFile, StepDetails } from "../../../src/core/workflow/run";
import type { CompletedStep } from "../../engine/runner";
import { generateAlternativeNames } from "../../images/file-names";
import { renameFile } from "../../storage/rename-file";
import { type FileNames, findDuplicates, nameItems, type SaveStep } from "./names";

interface NamedFile extends FileNames {
  file: SavedFile;
}

function getPathWithName({ file }: NamedFile, name: string): string {
  const isDirectory = isSiteAsset(file.asset) && !file.path.endsWith(".html");
  return posix.join(posix.dirname(file.path), name + (isDirectory ? "" : posix.extname(file.path)));
}

function listNamedFiles({ step, details }: CompletedStep<SaveStep["params"]>): NamedFile[] {
  const names = nameItems(step).filter(({ value }) => value);

  return (details.files ?? []).map((file, index) => ({ ...(names[index] as FileNames), file }));
}

/** Assigns each file a path that is independent of write order. Ignores case, as some file systems do. */
function assignPaths(namedFiles: NamedFile[]): Map<NamedFile, string> {
  const getPreferredPathKey = (namedFile: NamedFile): string =>
    getPathWithName(namedFile, namedFile.shortName).toLowerCase();
  const conflictingPaths = findDuplicates(namedFiles.map(getPreferredPathKey));
  const paths = new Map(
    namedFiles
      .filter((namedFile) => !conflictingPaths.has(getPreferredPathKey(namedFile)))
      .map((namedFile) => [namedFile, getPathWithName(namedFile, namedFile.shortName)]),
  );
  const usedPaths = new Set([...paths.keys()].map(getPreferredPathKey));
  for (const namedFile of namedFiles.filter((candidate) => !paths.has(candidate))) {
    const names = generateAlternativeNames(namedFile.fullName);
    let path: string;
    do path = getPathWithName(namedFile, names.next().value);
    while (usedPaths.has(path.toLowerCase()));
    usedPaths.add(path.toLowerCase());
    paths.set(namedFile, path);
  }
  return paths;
}

/**
 * Each step writes its files immediately under the first unused name, because the names of other steps are not yet
 * known. This renames the files under `root` whose names depended on the order in which `steps` finished.
 */
export function resolveNameConflicts(
  root: string,
  steps: CompletedStep<SaveStep["params"]>[],
): (StepDetails | undefined)[] {
  const getSortKey = ({ step: { identity } }: CompletedStep<unknown>): string =>
    JSON.stringify([identity.nodeId, identity.path]);
  const namedFiles = steps.toSorted((a, b) => (getSortKey(a) < getSortKey(b) ? -1 : 1)).flatMap(listNamedFiles);
  // While the run was waiting, the user may have removed a file or added one to the output directory.
  const runPaths = new Set(namedFiles.map(({ file }) => file.path.toLowerCase()));
  const renames = [...assignPaths(namedFiles)]
    .filter(([{ file }, path]) => path !== file.path)
    .map(([{ file }, path]) => ({ file, path, from: join(root, file.path), to: join(root, path) }))
    .filter(({ from }) => existsSync(from));
  if (renames.some(({ path, to }) => !runPaths.has(path.toLowerCase()) && existsSync(to))) return [];

  // Rename through a temporary name, because two files may swap names.
  const temporarySuffix = `.${randomUUID()}.partial`;
  for (const { from, to } of renames) renameFile(from, to + temporarySuffix);
  for (const { to } of renames) renameFile(to + temporarySuffix, to);

  const renamedFiles = new Map(renames.map(({ file, path }) => [file, { ...file, path }]));
  return steps.map(({ details }) =>
    details.files?.some((file) => renamedFiles.has(file))
      ? { ...details, files: details.files.map((file) => renamedFiles.get(file) ?? file) }
      : undefined,
  );
}
