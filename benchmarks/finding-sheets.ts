import sharp from "sharp";
import { DESKTOP } from "../src/core/iteration/capture";

const CELL = { width: 640, height: 280 };
const CAPTION_HEIGHT = 40;
const COLUMN_COUNT = 3;
const ROW_COUNT = 4;

/** Runs in the page. Scrolls to the finding, and returns the boxes of its elements in the viewport. */
function locateFinding({ selector, relatedSelector }) {
  const elements = [selector, relatedSelector].map((text) => text && document.querySelector(text)).filter(Boolean);
  const [smallest] = elements.toSorted((a, b) => a.getBoundingClientRect().height - b.getBoundingClientRect().height);
  const { top = 0, height = 0 } = smallest?.getBoundingClientRect() ?? {};
  const boxes = elements.map((element) => element.getBoundingClientRect().toJSON());
  return {
    boxes,
    centerY: top + Math.min(height / 2, 120),
    centerX: smallest ? (smallest.getBoundingClientRect().left + smallest.getBoundingClientRect().right) / 2 : 0,
    pageWidth: document.documentElement.scrollWidth,
  };
}

/** Loads `page` anew at the finding's width, and returns a captioned crop. The viewport's edge is green. */
export async function cropFinding(tab, page, finding, caption) {
  const { width } = finding;
  await tab.loadPage(page, { width, height: DESKTOP.height });
  const { boxes, centerX, centerY, pageWidth } = await tab.callFunction(locateFinding, finding);
  const maxX = Math.max(0, Math.min(pageWidth, width + 100) - CELL.width);
  const x = Math.round(finding.kind === "overflow" ? maxX : Math.min(Math.max(0, centerX - CELL.width / 2), maxX));
  const y = Math.round(Math.max(0, centerY - CELL.height / 2));
  const png = await tab.takeScreenshot({ x, y, width: Math.min(CELL.width, pageWidth - x), height: CELL.height }, true);
  const escapeXml = (text) => text.replace(/[<&]/g, (character) => `&#${character.charCodeAt(0)};`);
  const outlines = boxes.map(
    (box, index) =>
      `<rect x="${box.left - x}" y="${box.top - y}" width="${box.width}" height="${box.height}" fill="none" stroke="${index ? "blue" : "red"}" stroke-dasharray="4"/>`,
  );
  const overlay = `<svg width="${CELL.width}" height="${CELL.height + CAPTION_HEIGHT}" font-family="sans-serif" font-size="13">${outlines.join("")}
    <path d="M${width - x} 0v${CELL.height}" stroke="lime"/><rect y="${CELL.height}" width="100%" height="100%" fill="#ffc"/>
    <text x="4" y="${CELL.height + 15}" font-weight="bold">${escapeXml(caption)}</text><text x="4" y="${CELL.height + 32}">${escapeXml(finding.message)}</text></svg>`;
  return sharp({ create: { width: CELL.width, height: CELL.height + CAPTION_HEIGHT, channels: 3, background: "gray" } })
    .composite([{ input: png, left: 0, top: 0 }, { input: Buffer.from(overlay) }])
    .png()
    .toBuffer();
}

/** Writes `crops` to numbered PNG files, twelve to a file. */
export async function writeSheets(crops, pathPrefix) {
  const [cellWidth, cellHeight] = [CELL.width + 6, CELL.height + CAPTION_HEIGHT + 6];
  const cellCount = COLUMN_COUNT * ROW_COUNT;
  for (let start = 0; start < crops.length; start += cellCount) {
    const cells = crops.slice(start, start + cellCount).map((input, index) => ({
      input,
      left: (index % COLUMN_COUNT) * cellWidth,
      top: Math.floor(index / COLUMN_COUNT) * cellHeight,
    }));
    const size = { width: COLUMN_COUNT * cellWidth, height: Math.ceil(cells.length / COLUMN_COUNT) * cellHeight };
    await sharp({ create: { ...size, channels: 3, background: "black" } })
      .composite(cells)
      .png()
      .toFile(`${pathPrefix}-${start / cellCount + 1}.png`);
  }
}
