// Counts the layout failures that builtin:fix repairs on each site of a corpus, and writes crops before and after.
// A page's result is stored, so that a stopped run continues. Delete artifacts/fix-layout to measure again.
// Usage: npx tsx benchmarks/fix-layout.ts <corpus directory> [tuning | held-out | site names] [--widths-only]
import { join } from "node:path";
import { parseArgs } from "node:util";
import { selectCorpusSites, withCorpusPool } from "./audit-corpus";
import { writeComparisonSheet } from "./fix-crops";
import { getStoredResult, runFixTrial } from "./fix-trial";

const LAYOUT_KINDS = ["overflow", "clipped", "collision", "wrapping"];

const listLayoutFailures = (findings) =>
  findings.filter(({ kind, minWidth }) => LAYOUT_KINDS.includes(kind) && minWidth);
const listSelectors = ({ selector, otherSelectors = [] }) => [selector, ...otherSelectors];

/** A failure that is left in any part of its range, or on any of its elements, counts as not repaired. */
function isRepaired(failure, remainingFailures) {
  return !remainingFailures.some(
    (other) =>
      other.kind === failure.kind &&
      other.minWidth <= failure.maxWidth &&
      other.maxWidth >= failure.minWidth &&
      listSelectors(other).some((selector) => listSelectors(failure).includes(selector)),
  );
}

const { values, positionals } = parseArgs({ options: { "widths-only": { type: "boolean" } }, allowPositionals: true });
const [corpusDirectory, ...selection] = positionals;
const outputDirectory = join("artifacts/fix-layout", values["widths-only"] ? "widths-only" : "");
if (!corpusDirectory)
  throw new Error(
    "Usage: npx tsx benchmarks/fix-layout.ts <corpus directory> [tuning | held-out | site names] [--widths-only]",
  );
await withCorpusPool(async ({ pool, readPage, assets }) => {
  const totals = { found: 0, repaired: 0, regressions: 0 };
  for (const name of selectCorpusSites(corpusDirectory, selection)) {
    const { before, after, regressions, unfinishedReason } = await getStoredResult(outputDirectory, name, async () => {
      const page = await readPage(join(corpusDirectory, name));
      const trial = await runFixTrial(pool, assets, page, values["widths-only"]);
      await writeComparisonSheet(
        pool,
        page,
        trial.html,
        listLayoutFailures(trial.before),
        join(outputDirectory, `${name}.png`),
      );
      return trial;
    });
    const failures = listLayoutFailures(before);
    const unrepairedFailures = failures.filter((failure) => !isRepaired(failure, listLayoutFailures(after)));
    // The repairs of a page with a regression do not count.
    const repairedCount = regressions.length > 0 ? 0 : failures.length - unrepairedFailures.length;
    console.log(`${name}: ${repairedCount} of ${failures.length} repaired. ${unfinishedReason ?? ""}`);
    for (const { minWidth, maxWidth, message } of unrepairedFailures)
      console.log(`  left, ${minWidth} to ${maxWidth} px: ${message}`);
    for (const regression of regressions) console.log(`  new: ${regression}`);
    totals.found += failures.length;
    totals.repaired += repairedCount;
    totals.regressions += regressions.length;
  }
  console.table(totals);
});
