import { AppError } from "../../../src/core/errors";
import { joinLabels } from "../../../src/core/format";
import type { contactSheet } from "../../../src/nodes/transform/composite";
import type { Runner } from "../../engine/runner";
import { describeDroppedFrames } from "../../images/animation";
import { getContrastingTextColor, toHex } from "../../images/color";
import { toOverlay } from "../../images/composite";
import { createSquareSize, fitWithin, getAnchoredBox, type Size } from "../../images/geometry";
import { createBlankImage } from "../../images/sharp";
import { createVector, toFillAttributes, toMarkup } from "../../images/svg";
import { layOutSingleLine } from "../../images/text/layout";
import { chooseTypeface } from "../../images/text/typeface";
import { getInputItems, type ImageItem } from "./transform";

/** Without `params.cell`, cells have this edge length, reduced so that the sheet fits `MAX_DEFAULT_SHEET_EDGE`. */
const DEFAULT_CELL_EDGE = 480;
const MAX_DEFAULT_SHEET_EDGE = 4096;

export const runContactSheet: Runner<typeof contactSheet> = async (step) => {
  const { params, tools, signal } = step;
  const { gap } = params;
  const items = getInputItems(step, "images");
  const images = items.flatMap(({ image }) => image ?? []);
  if (images.length === 0) throw new AppError("invalid", "Input “images” received no image. Connect at least one.");

  const columnCount = Math.min(items.length, params.columns ?? Math.ceil(Math.sqrt(items.length)));
  const cellSize = computeCellSize(
    images,
    params.cell ?? Math.max(64, Math.min(DEFAULT_CELL_EDGE, Math.floor(MAX_DEFAULT_SHEET_EDGE / columnCount) - gap)),
  );
  const fontSize =
    params.labels === "none" ? 0 : Math.max(10, Math.round(Math.max(cellSize.width, cellSize.height) / 26));
  const cellStride = { width: cellSize.width + gap, height: cellSize.height + 2 * fontSize + gap };
  const sheetSize = {
    width: columnCount * cellStride.width + gap,
    height: Math.ceil(items.length / columnCount) * cellStride.height + gap,
  };
  const background = toHex(params.background);
  const textColor = getContrastingTextColor(background);
  const typeface = await chooseTypeface(tools.assets, step.fonts, params);

  const flags = new Set<string>();
  const output = await tools.images.createImage(async (openImage) => {
    const canvas = createBlankImage(sheetSize, background);
    const overlays = [];
    let overlayMarkup = "";
    for (const [index, item] of items.entries()) {
      signal.throwIfAborted();
      const [left, top] = [
        gap + (index % columnCount) * cellStride.width,
        gap + Math.floor(index / columnCount) * cellStride.height,
      ];
      if (item.image) {
        const anchoredBox = getAnchoredBox(fitWithin(item.image, cellSize), cellSize, "centre");
        const box = { ...anchoredBox, left: left + anchoredBox.left, top: top + anchoredBox.top };
        const source = await openImage(item.image.asset);
        for (const message of await describeDroppedFrames(tools.assets, source)) flags.add(message);
        overlays.push(await toOverlay({ source, box, opacity: 1, blend: "normal" }, sheetSize));
      } else
        overlayMarkup += `<rect x="${left}" y="${top}" width="${cellSize.width}" height="${cellSize.height}" ${toFillAttributes(`${textColor}14`)}/>`;
      if (fontSize === 0) continue;
      const label = layOutSingleLine(formatLabel(item, index, params.labels), typeface, fontSize, cellSize.width);
      overlayMarkup += `<path d="${label.toPathData({ left, top: top + cellSize.height + 0.6 * fontSize })}" ${toFillAttributes(`${textColor}b3`)}/>`;
    }
    return canvas.composite([
      ...overlays,
      { input: Buffer.from(toMarkup(createVector(sheetSize, overlayMarkup))), limitInputPixels: false },
    ]);
  }, signal);
  return { outputs: { output }, ...(flags.size > 0 && { details: { flags: [...flags] } }) };
};

/** Returns the smallest size that holds each of `images` once fitted to `edge`, so that wide images get short cells. */
function computeCellSize(images: Size[], edge: number): Size {
  const fittedSizes = images.map((image) => fitWithin(image, createSquareSize(edge)));
  return {
    width: Math.max(...fittedSizes.map(({ width }) => width)),
    height: Math.max(...fittedSizes.map(({ height }) => height)),
  };
}

function formatLabel({ image, label }: ImageItem, index: number, labelMode: string): string {
  const name = labelMode === "names" ? (image?.name ?? label) : undefined;
  return joinLabels(name ?? String(index), !image && "failed");
}
