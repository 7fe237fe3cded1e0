// Runs the audit of widths on each site's index.html. It prints the findings and the time, and writes crops to label.
// Usage: npx tsx benchmarks/layout.ts <corpus directory> [tuning | held-out | site names] [--time] [--output DIRECTORY] [--labels FILE]
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { auditWidths } from "../server/audit/layout/widths-auditor";
import { WHOLE_PAGE_TIMEOUT_MS } from "../server/render/browser/browser-pool";
import { DESKTOP } from "../src/core/iteration/capture";
import { selectCorpusSites, withCorpusPool } from "./audit-corpus";
import { launchBrowser } from "./browser";
import { cropFinding, writeSheets } from "./finding-sheets";
import { getMedian, measureTime, reportResult } from "./measure";
import { reportRecall } from "./redecheck-labels";
import { OFFLINE_ARGS, readSiteFiles, startStaticServer } from "./static-site";

/** Returns the time in which plain Playwright resizes a loaded page to 41 widths and reads every element's box. */
async function measureBarePass(browser, siteDirectory) {
  const server = await startStaticServer(readSiteFiles(siteDirectory));
  const page = await browser.newPage({ viewport: DESKTOP });
  await page.goto(server.url);
  const durationMs = await measureTime(async () => {
    for (let width = 320; width <= 1920; width += 40) {
      await page.setViewportSize({ width, height: DESKTOP.height });
      await page.evaluate(
        "[...document.querySelectorAll('*')].map((element) => element.getBoundingClientRect()).length",
      );
    }
  });
  await page.close();
  server.close();
  return durationMs;
}

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { time: { type: "boolean" }, output: { type: "string" }, labels: { type: "string" } },
});
const [corpusDirectory, ...selection] = positionals;
if (!corpusDirectory)
  throw new Error(
    "Usage: npx tsx benchmarks/layout.ts <corpus directory> [tuning | held-out | site names] [--time] [--output DIRECTORY] [--labels FILE]",
  );
if (values.output) mkdirSync(values.output, { recursive: true });
const bareBrowser = values.time ? await launchBrowser(OFFLINE_ARGS) : undefined;
const timings = [];
const crops = [];
const findingsBySite = {};

await withCorpusPool(async ({ pool, readPage }) => {
  const runInTab = (job) =>
    pool.run(new AbortController().signal, async (openTab) => job(await openTab()), WHOLE_PAGE_TIMEOUT_MS);
  for (const name of selectCorpusSites(corpusDirectory, selection)) {
    const page = await readPage(join(corpusDirectory, name));
    const timing = {};
    const audit = await runInTab(async (tab) => {
      timing.loadMs = await measureTime(() => tab.loadPage(page, DESKTOP));
      const startTime = performance.now();
      const result = await auditWidths(tab, { page, shouldContinue: async () => true });
      timing.auditMs = performance.now() - startTime;
      return result;
    });
    if (bareBrowser) timing.bareMs = await measureBarePass(bareBrowser, join(corpusDirectory, name));
    timings.push(timing);
    findingsBySite[name] = audit.findings;
    console.log(
      `${name}: ${Object.entries(timing)
        .map(([key, value]) => `${key} ${Math.round(value)}`)
        .join(", ")}`,
    );
    const captions = audit.findings.map(
      ({ kind, minWidth, maxWidth, width }, index) => `${name} ${index}: ${kind} ${minWidth}-${maxWidth} at ${width}`,
    );
    for (const [index, { message }] of audit.findings.entries()) console.log(`  ${captions[index]}  ${message}`);
    if (!values.output) continue;
    writeFileSync(join(values.output, `${name}.json`), JSON.stringify(audit, null, 2));
    for (const [index, finding] of audit.findings.entries())
      crops.push(await runInTab((tab) => cropFinding(tab, page, finding, captions[index])));
  }
});
await bareBrowser?.close();
if (values.output) await writeSheets(crops, join(values.output, selection[0] ?? "all"));
if (values.labels) reportRecall(values.labels, findingsBySite);
if (values.time) {
  const getMedianRatio = (getMs) => getMedian(timings.map((timing) => getMs(timing) / timing.bareMs));
  reportResult({
    name: "Widths of a loaded page, median",
    value: getMedianRatio(({ auditMs }) => auditMs),
    unit: "× a bare pass",
    limit: 6,
  });
  reportResult({
    name: "With the page's load, median",
    value: getMedianRatio(({ auditMs, loadMs }) => auditMs + loadMs),
    unit: "× a bare pass",
    limit: 6,
  });
}
