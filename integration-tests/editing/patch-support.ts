import { diffLines } from "diff";
import { unzipSync } from "fflate";
import { uploadSite } from "../sites/support";

export async function exportFiles(studio, asset) {
  const entries = Object.entries(unzipSync(await studio.get(`/assets/${asset}/export?format=zip`)));
  return Object.fromEntries(entries.map(([path, bytes]) => [path, Buffer.from(bytes).toString()]));
}

/** Returns the removed and the added lines of each changed file, without their indentation. */
function listChangedLines(oldFiles, newFiles) {
  const changedPaths = Object.keys(oldFiles).filter((path) => String(oldFiles[path]) !== newFiles[path]);
  const listLines = (path) =>
    diffLines(oldFiles[path], newFiles[path])
      .filter(({ added, removed }) => added || removed)
      .flatMap(({ added, value }) => (value.match(/\S.*/g) ?? []).map((line) => `${added ? "+" : "-"} ${line}`));
  return Object.fromEntries(changedPaths.map((path) => [path, listLines(path)]));
}

/** Applies `patches` to a new site with `files`. */
export async function patchFiles(studio, files, patches, request = {}) {
  const { asset, results } = await studio.post(`/assets/${(await uploadSite(studio, files)).asset}/patch`, {
    patches,
    ...request,
  });
  const newFiles = await exportFiles(studio, asset);
  const outcomes = results.map((result) => result.code ?? result.status);
  return { asset, results, outcomes, files: newFiles, changes: listChangedLines(files, newFiles) };
}
