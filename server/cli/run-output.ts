import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { flattenValue, toText } from "../../src/core/values";
import type { Graph } from "../../src/core/workflow/graph";
import type { Run } from "../../src/core/workflow/run";
import { generateAlternativeNames } from "../images/file-names";
import { renameFile } from "../storage/rename-file";
import { isDirectory } from "./local-files";
import { logProgress, stripControlCharacters } from "./terminal";

/** Returns the content of the file at `path`, or of each file under it, by relative path. */
export async function readTree(path: string): Promise<Map<string, Buffer>> {
  if (!(await isDirectory(path))) return new Map([["", await readFile(path)]]);
  const tree = new Map<string, Buffer>();
  for (const entry of await readdir(path, { recursive: true, withFileTypes: true })) {
    const filePath = join(entry.parentPath, entry.name);
    if (entry.isFile()) tree.set(relative(path, filePath), await readFile(filePath));
  }
  return tree;
}

/**
 * Copies a file or a directory under a temporary name and renames it, so that `path` is never a partial copy. Returns
 * false if another process has created `path` in the meantime.
 */
async function copyAtomic(sourcePath: string, path: string): Promise<boolean> {
  const partialPath = join(dirname(path), `${randomUUID()}.partial`);
  try {
    await cp(sourcePath, partialPath, { recursive: true });
    if (existsSync(path)) return false;
    renameFile(partialPath, path);
    return true;
  } finally {
    await rm(partialPath, { recursive: true, force: true });
  }
}

/**
 * Copies a saved file or site, and returns the path of the copy. An existing one with other content is kept, and the
 * copy gets a numbered name.
 */
export async function copyToDirectory(directory: string, sourcePath: string): Promise<string> {
  const { name, ext } = (await isDirectory(sourcePath)) ? { name: basename(sourcePath), ext: "" } : parse(sourcePath);
  await mkdir(directory, { recursive: true });
  const candidateNames = generateAlternativeNames(name);
  for (;;) {
    const path = resolve(directory, candidateNames.next().value + ext);
    if (!existsSync(path) && (await copyAtomic(sourcePath, path))) return path;
    if (isDeepStrictEqual(await readTree(path), await readTree(sourcePath))) return path;
  }
}

/** Prints the paths of the saved files, and the text outputs of nodes that have no outgoing wire. */
export async function printRunOutputs(
  run: Run,
  graph: Graph,
  { dir, out, json }: { dir: string; out?: string; json?: boolean },
): Promise<void> {
  const lines: string[] = [];
  for (const { path } of run.steps.flatMap((step) => step.details?.files ?? [])) {
    const savedPath = join(resolve(dir), path);
    lines.push(out ? await copyToDirectory(out, savedPath) : savedPath);
  }

  const sourceNodeIds = new Set(graph.wires.map(({ source }) => source));
  const terminalValues = run.steps.flatMap((step) =>
    sourceNodeIds.has(step.nodeId) ? [] : Object.values(step.outputs).flatMap(flattenValue),
  );
  lines.push(...terminalValues.flatMap((value) => ("asset" in value ? [] : stripControlCharacters(toText(value)))));
  if (terminalValues.some((value) => "asset" in value))
    logProgress("Some images or pages are not connected to a Save node. They are in the studio.");

  if (json) console.log(JSON.stringify(run, null, 2));
  else if (lines.length > 0) console.log(lines.join("\n"));
}
