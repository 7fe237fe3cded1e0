import type { RelativePoint } from "./crop-area";

export interface Stroke {
  isEraser: boolean;
  /** The line width in canvas pixels, the same unit as `points`. */
  size: number;
  points: RelativePoint[];
}

/** The mask is displayed in magenta, because few images contain that color. */
const MASK_RGB = [255, 0, 255] as const;

function getContext2d(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  return canvas.getContext("2d") as CanvasRenderingContext2D;
}

function createCanvas({ width, height }: { width: number; height: number }): HTMLCanvasElement {
  return Object.assign(document.createElement("canvas"), { width, height });
}

/** Loads the white-on-black mask at `url` into a canvas, as `MASK_RGB` on a transparent background. */
export async function loadMask(url: string, size: { width: number; height: number }): Promise<HTMLCanvasElement> {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const canvas = createCanvas(size);
  const context = getContext2d(canvas);
  context.drawImage(image, 0, 0, size.width, size.height);
  const pixels = context.getImageData(0, 0, size.width, size.height);
  const { data } = pixels;
  for (let offset = 0; offset < data.length; offset += 4) {
    data[offset + 3] = data[offset] ?? 0;
    data.set(MASK_RGB, offset);
  }
  context.putImageData(pixels, 0, 0);
  return canvas;
}

export function paintStrokes(
  canvas: HTMLCanvasElement,
  initialMask: HTMLCanvasElement | undefined,
  strokes: readonly Stroke[],
): void {
  const context = getContext2d(canvas);
  context.reset();
  if (initialMask) context.drawImage(initialMask, 0, 0);
  Object.assign(context, { lineCap: "round", lineJoin: "round", strokeStyle: `rgb(${MASK_RGB})` });
  for (const { isEraser, size, points } of strokes) {
    context.globalCompositeOperation = isEraser ? "destination-out" : "source-over";
    context.lineWidth = size;
    context.beginPath();
    for (const { x, y } of points) context.lineTo(x, y);
    context.stroke();
  }
}

/** Returns `canvas` as a white-on-black PNG, or null if it is fully transparent. */
export async function exportMask(canvas: HTMLCanvasElement): Promise<Blob | null> {
  const mask = createCanvas(canvas);
  const context = getContext2d(mask);
  context.drawImage(canvas, 0, 0);
  if (!context.getImageData(0, 0, mask.width, mask.height).data.some(Boolean)) return null;
  for (const [globalCompositeOperation, fillStyle] of [
    ["source-in", "white"],
    ["destination-over", "black"],
  ]) {
    Object.assign(context, { globalCompositeOperation, fillStyle });
    context.fillRect(0, 0, mask.width, mask.height);
  }
  return new Promise((resolve) => mask.toBlob(resolve));
}
