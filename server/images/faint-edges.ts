import { wcagContrast } from "culori";
import { fromRgb } from "./color";
import { createSquareSize, fitWithin } from "./geometry";
import { getColorAt, readPixels } from "./pixels";
import type { ImageSource } from "./source";

const SAMPLE_SIZE = createSquareSize(256);
const MIN_CONTRAST = 1.25;
/** A highlight that touches the outline is a smaller fraction of it than this. */
const MAX_FAINT_FRACTION = 0.25;

/** Whether much of the outline of transparent artwork would be invisible on the opaque `background`. */
export async function hasFaintEdges(source: ImageSource, background: string): Promise<boolean> {
  if (!source.hasAlpha) return false;
  const { data } = await readPixels(await source.createPipeline(fitWithin(source, SAMPLE_SIZE)));
  const isOpaque = (offset: number): boolean => (data[offset + 3] ?? 255) > 127;
  let [edgeCount, faintCount] = [0, 0];
  for (let offset = 0; offset < data.length; offset += 4) {
    if (!isOpaque(offset) || (isOpaque(offset - 4) && isOpaque(offset + 4))) continue;
    edgeCount++;
    if (wcagContrast(fromRgb(getColorAt(data, offset)), background) < MIN_CONTRAST) faintCount++;
  }
  return faintCount > edgeCount * MAX_FAINT_FRACTION;
}
