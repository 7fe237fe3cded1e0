// Runs the audit on the W3C's approved cases for the rule "Text has minimum contrast".
// Usage: npx tsx benchmarks/contrast-cases.ts <checkout of w3c/wcag-act-rules> [tuning | held-out]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "../server/audit/run-audit";
import { statesAuditor } from "../server/audit/states/states-auditor";
import { Site } from "../server/sites/site";
import { withCorpusPool } from "./audit-corpus";

const RULE_NAME = "Text has minimum contrast";
/** The cases refer to their images by this absolute path. */
const ASSET_PATTERN = /\/WAI\/(content-assets\/[^"')\s]+)/g;

const [corpusDirectory, requestedHalf] = process.argv.slice(2);
if (!corpusDirectory) throw new Error("Usage: npx tsx benchmarks/contrast-cases.ts <directory> [tuning | held-out]");
const caseDirectory = join(corpusDirectory, "content-assets/wcag-act-rules");
const cases = JSON.parse(readFileSync(join(caseDirectory, "testcases.json"), "utf8"))
  .testcases.filter(({ ruleName, approved }) => ruleName === RULE_NAME && approved)
  .sort((a, b) => (a.testcaseId < b.testcaseId ? -1 : 1))
  .map((testCase, index) => ({ ...testCase, half: index % 2 ? "held-out" : "tuning" }))
  .filter(({ half }) => !requestedHalf || half === requestedHalf);

const rows = await withCorpusPool(async ({ pool, assets }) => {
  const results = [];
  for (const { testcaseTitle, relativePath, expected, half } of cases) {
    const html = readFileSync(join(caseDirectory, relativePath), "utf8");
    const images = [...html.matchAll(ASSET_PATTERN)].map(([, path]) => [
      `WAI/${path}`,
      readFileSync(join(corpusDirectory, path)),
    ]);
    const site = await Site.create(assets, "index.html", { "index.html": html, ...Object.fromEntries(images) });
    const audit = await runAudit(pool, await site.getPage(), new AbortController().signal, [statesAuditor]);
    const finding = audit.findings.find(({ kind, state }) => kind === "contrast" && state === "default");
    const isCorrect = (finding !== undefined) === (expected === "failed");
    const outcome = audit.skipped.length > 0 ? "undecided" : isCorrect ? "correct" : "wrong";
    results.push({ half, case: testcaseTitle, outcome, ratio: finding?.contrast.ratio });
  }
  return results;
});
console.table(rows);
for (const half of new Set(rows.map((row) => row.half))) {
  const countRows = (outcome) => rows.filter((row) => row.half === half && row.outcome === outcome).length;
  console.log(
    `${half}: ${countRows("correct")} correct, ${countRows("wrong")} wrong, ${countRows("undecided")} undecided`,
  );
}
