/**
 * Imports each subdirectory of a corpus as a site, and checks that its export has the same paths and bytes. Then appends
 * a line to every page and stylesheet, and checks that `git apply` turns the source into the exported result.
 *
 * Usage: npm run build && npx tsx benchmarks/round-trip.ts <corpus directory>
 */
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { applyPatch, readTree, readZip, writeTree } from "../integration-tests/sites/support";
import { spawnStudio } from "../integration-tests/support/process";
import { uploadLocalFile } from "../server/cli/local-files";
import { Site } from "../server/sites/site";
import { AssetStore } from "../server/storage/assets/asset-store";
import { resolveWorkspace } from "../server/storage/workspace";
import { createApiClient } from "../src/core/api/client";

const [corpusDirectory] = process.argv.slice(2);
if (!corpusDirectory) throw new Error("Usage: npx tsx benchmarks/round-trip.ts <corpus directory>");

const workspaceDirectory = mkdtempSync(join(tmpdir(), "burnish-round-trip-"));
const studio = await spawnStudio(workspaceDirectory);
const assets = new AssetStore(resolveWorkspace(workspaceDirectory));
const api = createApiClient({ origin: studio.url, unreachableMessage: "The server stopped responding." });
const exportAsset = (asset, query) => studio.get(`/assets/${asset}/export?${query}`);

async function checkPatch(asset, sourceFiles) {
  const site = await Site.load(assets, asset);
  const changes = {};
  for (const path of site.publicPaths.filter((path) => /\.(html|css)$/.test(path)))
    changes[path] = `${await site.readText(path)}\n/* é → */\n`;
  const changedAsset = await (await site.withFiles(changes)).save();
  const directory = mkdtempSync(join(tmpdir(), "burnish-round-trip-"));
  try {
    const sourceEntries = Object.entries(sourceFiles).map(([path, text]) => [path, Buffer.from(text, "latin1")]);
    writeTree(directory, Object.fromEntries(sourceEntries));
    applyPatch(directory, await exportAsset(changedAsset, `format=patch&base=${asset}`));
    return isDeepStrictEqual(readTree(directory), readZip(await exportAsset(changedAsset, "format=zip")));
  } finally {
    rmSync(directory, { recursive: true });
  }
}

const rows = [];
try {
  for (const entry of readdirSync(corpusDirectory, { withFileTypes: true })) {
    if (!entry.isDirectory() || entry.name.startsWith(".")) continue;
    const directory = join(corpusDirectory, entry.name);
    const startTime = performance.now();
    const { asset, path, pages, missing } = await uploadLocalFile(api, directory, "page");
    const importMs = Math.round(performance.now() - startTime);
    const sourceFiles = readTree(directory);
    rows.push({
      site: entry.name,
      entry: path,
      files: Object.keys(sourceFiles).length,
      pages: pages.length,
      missing: missing.length,
      importMs,
      isIdentical: isDeepStrictEqual(readZip(await exportAsset(asset, "format=zip")), sourceFiles),
      patchApplies: await checkPatch(asset, sourceFiles),
    });
  }
} finally {
  await studio.kill();
  rmSync(workspaceDirectory, { recursive: true });
}

console.table(rows);
const countRows = (field) => rows.filter((row) => row[field]).length;
console.log(
  `Identical: ${countRows("isIdentical")} of ${rows.length}. Patch applies: ${countRows("patchApplies")} of ${rows.length}.`,
);
if (rows.some(({ isIdentical, patchApplies }) => !isIdentical || !patchApplies)) process.exitCode = 1;
