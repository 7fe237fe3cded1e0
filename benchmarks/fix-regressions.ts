// Counts the findings that builtin:fix adds to a seeded sample of the HTML files in a directory.
// A page's result is stored, so that a stopped run continues. Delete artifacts/fix-regressions to measure again.
// Usage: npx tsx benchmarks/fix-regressions.ts <corpus directory> [start index] [end index]
import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Site } from "../server/sites/site";
import { withCorpusPool } from "./audit-corpus";
import { getStoredResult, runFixTrial } from "./fix-trial";

const OUTPUT_DIRECTORY = "artifacts/fix-regressions";
const SEED = "1";

const [corpusDirectory, startIndex = 0, endIndex = 100] = process.argv.slice(2);
if (!corpusDirectory)
  throw new Error("Usage: npx tsx benchmarks/fix-regressions.ts <corpus directory> [start index] [end index]");
const filenames = readdirSync(corpusDirectory);
const readFiles = (names) => Object.fromEntries(names.map((name) => [name, readFileSync(join(corpusDirectory, name))]));
const sharedFiles = readFiles(filenames.filter((name) => name.endsWith(".jpg")));
const sampledNames = filenames
  .filter((name) => name.endsWith(".html"))
  .sort((a, b) => hash("sha256", SEED + a).localeCompare(hash("sha256", SEED + b)))
  .slice(Number(startIndex), Number(endIndex));

await withCorpusPool(async ({ pool, assets }) => {
  const trials = [];
  for (const name of sampledNames) {
    const trial = await getStoredResult(OUTPUT_DIRECTORY, name, async () => {
      const site = await Site.create(assets, name, { ...sharedFiles, ...readFiles([name]) });
      return runFixTrial(pool, assets, await site.getPage());
    });
    const { before, after, regressions, verificationCount, timeRatio, unfinishedReason = "" } = trial;
    console.log(
      `${name}: ${before.length} findings, then ${after.length}; ${verificationCount} verifications; ${timeRatio.toFixed(1)} times one audit. ${unfinishedReason}`,
    );
    for (const regression of regressions) console.log(`  new: ${regression}`);
    trials.push(trial);
  }
  const countFindings = (side, kind) =>
    trials.flatMap((trial) => trial[side]).filter((finding) => finding.kind === kind).length;
  const kinds = new Set(trials.flatMap(({ before, after }) => [...before, ...after]).map(({ kind }) => kind));
  console.table(
    Object.fromEntries(
      [...kinds].map((kind) => [kind, { before: countFindings("before", kind), after: countFindings("after", kind) }]),
    ),
  );
  console.table({
    pages: trials.length,
    changed: trials.filter(({ isChanged }) => isChanged).length,
    "with a new finding": trials.filter(({ regressions }) => regressions.length > 0).length,
    "median time, in audits": trials.map(({ timeRatio }) => Number(timeRatio.toFixed(1))).sort((a, b) => a - b)[
      trials.length >> 1
    ],
  });
});
