// Lists the contrast and state findings of each site's index.html, and writes contact sheets of them for review.
// Usage: npx tsx benchmarks/states.ts <corpus directory> [site names]
// With SKIP_SHEETS=1, it only lists and times.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { runAudit } from "../server/audit/run-audit";
import { StateSession } from "../server/audit/states/state-session";
import { statesAuditor } from "../server/audit/states/states-auditor";
import { withFullPage } from "../server/render/capture/full-page";
import { DESKTOP } from "../src/core/iteration/capture";
import { selectCorpusSites, withCorpusPool } from "./audit-corpus";
import { writeSheets } from "./finding-sheets";

const OUTPUT_DIRECTORY = "artifacts/states";
const CELL = { width: 640, height: 280 };
const { signal } = new AbortController();

function captionCrop(png, { left, top, width, height }, lines) {
  const escapeXml = (text) => text.replace(/[<&]/g, (character) => `&#${character.charCodeAt(0)};`);
  const texts = lines.map(
    (line, index) => `<text x="4" y="${CELL.height + 15 + index * 17}">${escapeXml(line)}</text>`,
  );
  const size = { width: CELL.width, height: CELL.height + 40 };
  const overlay = `<svg width="${size.width}" height="${size.height}" font-family="sans-serif" font-size="12">
    <rect x="${left - 12}" y="${top - 12}" width="${width + 24}" height="${height + 24}" fill="none" stroke="red" stroke-dasharray="4"/>
    <rect y="${CELL.height}" width="100%" height="100%" fill="#ffc"/>${texts.join("")}</svg>`;
  return sharp({ create: { ...size, channels: 3, background: "gray" } })
    .composite([{ input: png, left: 0, top: 0 }, { input: Buffer.from(overlay) }])
    .png()
    .toBuffer();
}

/** Returns a crop of the finding in its state, in a page that was loaded for it. */
async function cropInState(tab, page, finding, caption) {
  await tab.loadPage(page, { width: finding.width, height: DESKTOP.height, isDark: finding.state === "dark" });
  await (await StateSession.open(tab)).enterState(finding);
  return withFullPage(tab, async () => {
    const box = await tab.callFunction(
      (selector) => document.querySelector(selector).getBoundingClientRect().toJSON(),
      finding.selector,
    );
    const width = Math.min(CELL.width, finding.width);
    const x = Math.round(Math.max(0, Math.min(box.left - 60, finding.width - width)));
    const y = Math.round(Math.max(0, box.top - 100));
    const png = await tab.takeScreenshot({ x, y, width, height: CELL.height }, true);
    return captionCrop(png, { ...box, left: box.left - x, top: box.top - y }, [caption, finding.message]);
  });
}

const [corpusDirectory, ...selection] = process.argv.slice(2);
if (!corpusDirectory) throw new Error("Usage: npx tsx benchmarks/states.ts <corpus directory> [site names]");
mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
await withCorpusPool(async ({ pool, readPage }) => {
  const crops = [];
  const names = selectCorpusSites(corpusDirectory, selection);
  for (const name of names) {
    const page = await readPage(join(corpusDirectory, name));
    const timeTask = async (run) => {
      const startedAt = performance.now();
      return { result: await run(), durationMs: Math.round(performance.now() - startedAt) };
    };
    const load = await timeTask(() => pool.run(signal, async (openTab) => (await openTab()).loadPage(page, DESKTOP)));
    const { result: audit, durationMs } = await timeTask(() => runAudit(pool, page, signal, [statesAuditor]));
    console.log(`${name}: ${durationMs} ms, ${(durationMs / load.durationMs).toFixed(1)}× one load`, ...audit.skipped);
    for (const [index, finding] of audit.findings.entries()) {
      const caption = `${name} ${index + 1}: ${finding.state} at ${finding.width}, ${finding.minWidth}–${finding.maxWidth}`;
      console.log(`  ${caption} ${finding.selector}\n    ${finding.message}`);
      if (process.env.SKIP_SHEETS) continue;
      crops.push(await pool.run(signal, async (openTab) => cropInState(await openTab(), page, finding, caption)));
    }
  }
  await writeSheets(crops, join(OUTPUT_DIRECTORY, names[0]));
});
