import sharp from "sharp";
import { DESKTOP, PHONE } from "../src/core/iteration/capture";

const CROP_HEIGHT = 440;
const CELL_WIDTH = 480;
const CELL_HEIGHT = 400;
const MAX_FINDINGS = 10;
const GAP = 12;

/** Returns a screenshot of the surroundings of the finding's element, at the width and in the scheme of the finding. */
async function takeCrop(tab, { selector, width = PHONE.width, state, isDark }) {
  await tab.resizeAndWait({ ...DESKTOP, width, isDark: isDark || state === "dark" });
  const y = await tab.callFunction(
    (elementSelector, height) => {
      const box = document.querySelector(elementSelector)?.getBoundingClientRect() ?? new DOMRect();
      scrollBy({ top: box.top - Math.max(120, (height - box.height) / 2), behavior: "instant" });
      const top = document.querySelector(elementSelector)?.getBoundingClientRect().top ?? 0;
      return scrollY + Math.max(0, Math.min(top - height / 2, innerHeight - height));
    },
    selector ?? "body",
    CROP_HEIGHT,
  );
  const png = await tab.takeScreenshot({ y, width, height: CROP_HEIGHT }, false);
  return sharp(png).resize(CELL_WIDTH, CELL_HEIGHT, { fit: "inside", withoutEnlargement: true }).toBuffer();
}

/** Writes a PNG with two pairs of crops a row: each of `findings` in `page`, and to its right in `fixedHtml`. */
export async function writeComparisonSheet(pool, page, fixedHtml, findings, filename) {
  const shownFindings = findings.slice(0, MAX_FINDINGS);
  if (shownFindings.length === 0) return;
  const cells = [];
  for (const [column, html] of [page.html, fixedHtml].entries()) {
    async function takeCrops(openTab) {
      const tab = await openTab();
      await tab.loadPage({ ...page, html }, DESKTOP);
      for (const [index, finding] of shownFindings.entries()) {
        const left = ((index % 2) * 2 + column) * (CELL_WIDTH + GAP);
        cells.push({ input: await takeCrop(tab, finding), left, top: Math.floor(index / 2) * (CELL_HEIGHT + GAP) });
      }
    }
    await pool.run(new AbortController().signal, takeCrops, 120_000);
  }
  const width = Math.min(shownFindings.length, 2) * 2 * (CELL_WIDTH + GAP);
  const height = Math.ceil(shownFindings.length / 2) * (CELL_HEIGHT + GAP);
  await sharp({ create: { width, height, channels: 3, background: "#556" } })
    .composite(cells)
    .png()
    .toFile(filename);
}
