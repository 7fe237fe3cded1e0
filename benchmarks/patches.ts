/**
 * Makes seeded random text and style edits to each site of a corpus, one after the other. Each applied edit is checked
 * in the exported files, with plain Playwright and a static server that share no code with the patch engine.
 *
 * Usage: npm run build && npx tsx benchmarks/patches.ts <corpus directory> [--seed N] [--edits N] [--diffs] [site names]
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createPatch } from "diff";
import fc from "fast-check";
import { unzipSync, zipSync } from "fflate";
import { spawnStudio } from "../integration-tests/support/process";
import { launchBrowser } from "./browser";
import { chooseTarget, closeStaticServer, findDefect, observePage, openSitePage } from "./patch-checks";
import { listCorpusSites, OFFLINE_ARGS, readSiteFiles } from "./static-site";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    edits: { type: "string", default: "20" },
    diffs: { type: "boolean" },
  },
});
const [corpusDirectory, ...requestedNames] = positionals;
if (!corpusDirectory)
  throw new Error("Usage: npx tsx benchmarks/patches.ts <corpus directory> [--seed N] [site names]");

const WORDS = ["harbour", "Café", "R&D", "<b>", '"quoted"', "50%", "l’été", "東京", "new", "🙂"];
const createLength = (min, max) => fc.integer({ min, max }).map((length) => `${length}px`);
const color = fc.tuple(fc.nat(255), fc.nat(255), fc.nat(255)).map((channels) => `rgb(${channels.join(", ")})`);
/** Each value is written as `getComputedStyle` returns it. */
const VALUES_BY_PROPERTY = {
  color,
  "background-color": color,
  "font-size": createLength(11, 60),
  "font-weight": fc.constantFrom("100", "500", "800"),
  "font-family": fc.constantFrom("Georgia, serif", '"Courier New", monospace'),
  "line-height": createLength(20, 50),
  "letter-spacing": createLength(1, 4),
  "text-align": fc.constantFrom("right", "justify"),
  "padding-top": createLength(1, 40),
  "padding-left": createLength(1, 40),
  "margin-bottom": createLength(1, 40),
  "border-radius": createLength(1, 30),
};
const styleEdit = fc.constantFrom(...Object.keys(VALUES_BY_PROPERTY)).chain((property) =>
  fc.record({
    type: fc.constant("style"),
    property: fc.constant(property),
    value: VALUES_BY_PROPERTY[property],
    scope: fc.constantFrom("element", "rule"),
    limit: fc.constantFrom("none", "none", "none", "hover", "width"),
  }),
);
const textEdit = fc.record({
  type: fc.constant("text"),
  words: fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 3 }),
  position: fc.nat(),
  deleteCount: fc.constantFrom(0, 1, 1, 3, 1000),
});
const randomEdit = fc.noBias(
  fc.record({
    edit: fc.oneof({ arbitrary: textEdit, weight: 2 }, { arbitrary: styleEdit, weight: 3 }),
    pageIndex: fc.nat(),
    targetIndex: fc.nat(),
    widths: fc.shuffledSubarray([390, 768, 1280, 1800], { minLength: 2, maxLength: 2 }),
  }),
);

function createPatchFor(
  { type, words, position, deleteCount, limit, ...style },
  { selector, text, isHoverable },
  width,
) {
  if (type === "style") {
    const state = limit === "hover" && isHoverable ? "hover" : undefined;
    return { type, selector, ...style, state, maxWidth: limit === "width" ? width : undefined };
  }
  const oldWords = text.split(" ");
  const start = deleteCount > 3 ? 0 : position % (oldWords.length + 1);
  return { type, selector, text: oldWords.toSpliced(start, deleteCount, ...words).join(" ") };
}

function printDiff(oldFiles, newFiles) {
  for (const [path, bytes] of Object.entries(newFiles).filter(([path, bytes]) => !bytes.equals(oldFiles[path])))
    for (const line of createPatch(path, String(oldFiles[path]), String(bytes), "", "", { context: 1 })
      .split("\n")
      .slice(5))
      console.log(`      ${line.replaceAll("\t", " ").slice(0, 200)}`);
}

const dir = mkdtempSync(join(tmpdir(), "burnish-patches-"));
const studio = await spawnStudio(dir);
const browser = await launchBrowser(OFFLINE_ARGS);
const page = await browser.newPage();
const totals = { applied: 0, refused: 0, wrong: 0 };
const ratios = { text: [], style: [] };

for (const name of listCorpusSites(corpusDirectory, requestedNames)) {
  let files = readSiteFiles(join(corpusDirectory, name));
  const upload = await studio.upload("site.zip", zipSync(files, { level: 0 }));
  let { asset } = upload;
  // In saved copies of web pages, the `.htm` files are advertising frames and launchers.
  const pages = upload.pages.filter((path) => path.endsWith(".html"));
  const seed = [...name].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) | 0, Number(options.seed));
  for (const { edit, pageIndex, targetIndex, widths } of fc.sample(randomEdit, {
    seed,
    numRuns: Number(options.edits),
  })) {
    const [path, otherPath] = [0, 1].map((offset) => pages[(pageIndex + offset) % pages.length]);
    const loadMs = await openSitePage(page, files, path, widths[0]);
    const target = await chooseTarget(page, edit.type, targetIndex);
    if (!target) {
      console.log(`skipped: ${name}/${path} has no visible element to edit`);
      continue;
    }
    const patch = createPatchFor(edit, target, widths[0]);
    const before = await observePage(page, files, patch, widths, otherPath === path ? undefined : otherPath);

    const startedAt = performance.now();
    const { asset: newAsset, results } = await studio.post(`/assets/${asset}/patch`, {
      path,
      width: widths[0],
      patches: [patch],
    });
    ratios[edit.type].push((performance.now() - startedAt) / loadMs);
    const zip = unzipSync(await studio.get(`/assets/${newAsset}/export?format=zip`));
    const newFiles = Object.fromEntries(Object.entries(zip).map(([path, bytes]) => [path, Buffer.from(bytes)]));
    let reason = results[0].message;
    let outcome = reason && newAsset === asset ? "refused" : "wrong";
    if (!reason) {
      await openSitePage(page, newFiles, path, widths[0]);
      reason = findDefect(patch, widths, before, await observePage(page, newFiles, patch, widths, before.otherPath));
      if (!reason) outcome = "applied";
    }
    totals[outcome]++;
    if (reason || options.diffs)
      console.log(`${outcome}: ${name}/${path} at ${widths}`, JSON.stringify(patch), reason ?? "");
    if (options.diffs || outcome === "wrong") printDiff(files, newFiles);
    [asset, files] = [newAsset, newFiles];
  }
  console.log(name, totals);
}
for (const [type, list] of Object.entries(ratios))
  console.log(
    `A ${type} patch takes ${list.sort((a, b) => a - b)[list.length >> 1]?.toFixed(1)} times a bare load (median).`,
  );
await Promise.all([browser.close(), studio.close(), closeStaticServer()]);
rmSync(dir, { recursive: true, force: true });
process.exitCode = totals.wrong > 0 ? 1 : 0;
