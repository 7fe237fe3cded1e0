import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BrowserPool } from "../server/render/browser/browser-pool";
import { Site } from "../server/sites/site";
import { AssetStore } from "../server/storage/assets/asset-store";
import { resolveWorkspace } from "../server/storage/workspace";
import { listCorpusSites, readSiteFiles } from "./static-site";

/**
 * Returns the sites that `selection` names. `tuning` is the first, third and so on in alphabetical order, and
 * `held-out` is the others. An empty selection is all of them.
 */
export function selectCorpusSites(corpusDirectory, selection) {
  return listCorpusSites(corpusDirectory, [])
    .sort((a, b) => a.localeCompare(b, "en"))
    .filter(
      (name, index) =>
        selection.length === 0 || [name, index % 2 ? "held-out" : "tuning"].some((key) => selection.includes(key)),
    );
}

/** Runs `benchmark` with a browser pool whose pages have no network, and a function that loads a site's page. */
export async function withCorpusPool(benchmark) {
  const directory = mkdtempSync(join(tmpdir(), "burnish-bench-"));
  const assets = new AssetStore(resolveWorkspace(directory));
  const environment = { process: { ...process.env, BURNISH_PAGE_NETWORK: "off" }, file: {}, configDir: directory };
  const pool = new BrowserPool(
    environment,
    () => {},
    async () => {},
  );
  const readPage = async (siteDirectory, path = "index.html") =>
    (await Site.create(assets, path, readSiteFiles(siteDirectory))).getPage();
  try {
    return await benchmark({ pool, readPage, assets });
  } finally {
    await pool.close();
    rmSync(directory, { recursive: true, force: true });
  }
}
