import type { Sharp } from "sharp";
import { sharp } from "../storage/assets/sharp";
import { toRgb } from "./color";
import { type Box, type Size, scaleSize } from "./geometry";
import { forEachRow, type Pixels, pixelsToSharp, readPixels } from "./pixels";

export interface ShadowStyle {
  /** The downward offset of the widest layer, in pixels. */
  elevation: number;
  /** The opacity where all layers overlap, from 0 to 1. */
  opacity: number;
  /** In the form #rrggbb or #rrggbbaa. */
  color: string;
}

/** A shadow has faded out at this multiple of its elevation from the image's edge. */
export const SHADOW_EXTENT = 3;

/** Each layer's offset, as a fraction of the elevation. Narrow layers define the edge, and wide ones add depth. */
const LAYER_OFFSETS = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1];
const SIGMA_PER_OFFSET = 0.75;
const MIN_SIGMA = 0.3;
/** A shadow has no fine detail, so it is computed at the scale where its elevation is at most this many pixels. */
const MAX_WORKING_ELEVATION = 20;
const MAX_WORKING_SIGMA = 4;

/** Returns the side of a square with the area of `size`, which is a stable base for percentages at any aspect ratio. */
export function getAverageSide({ width, height }: Size): number {
  return Math.sqrt(width * height);
}

/** The shadow's alpha, from 0 to 255, at a reduced size. */
interface ShadowMap extends Size {
  alphas: Float32Array;
}

const NO_SHADOW: ShadowMap = { width: 1, height: 1, alphas: new Float32Array(1) };

/** sharp extracts a channel only after it has resized all four. */
function extractAlphas({ data }: Pixels): Uint8Array {
  const alphas = new Uint8Array(data.length / 4);
  for (let index = 0; index < alphas.length; index++) alphas[index] = data[index * 4 + 3] as number;
  return alphas;
}

function maskToSharp(mask: Uint8Array, { width, height }: Size): Sharp {
  return sharp(mask, { raw: { width, height, channels: 1 }, limitInputPixels: false });
}

function readMask(image: Sharp): Promise<Buffer> {
  return image.toColourspace("b-w").raw().toBuffer();
}

/** The cost of a blur grows with `sigma`, so a wide one is computed at a reduced size. */
async function blurMask(mask: Uint8Array, size: Size, sigma: number): Promise<Buffer> {
  const scale = Math.min(1, MAX_WORKING_SIGMA / sigma);
  const workingSize = scaleSize(size, scale);
  // The default `minAmplitude` truncates the kernel, which gives the shadow a visible edge.
  const blurredMask = await readMask(
    maskToSharp(mask, size)
      .resize({ ...workingSize, fit: "fill", kernel: "linear" })
      .blur({ sigma: sigma * scale, minAmplitude: 0.005, precision: "float" }),
  );
  if (scale === 1) return blurredMask;
  return readMask(
    maskToSharp(blurredMask, workingSize).resize({
      width: size.width,
      height: size.height,
      fit: "fill",
      kernel: "linear",
    }),
  );
}

function addLayer(coverage: Float32Array, layer: Uint8Array, shift: number, weight: number): void {
  for (let index = shift; index < coverage.length; index++)
    coverage[index] = (coverage[index] as number) + (layer[index - shift] as number) * weight;
}

async function drawShadow(image: Pixels, box: Box, canvas: Size, style: ShadowStyle): Promise<ShadowMap> {
  const scale = Math.min(1, MAX_WORKING_ELEVATION / style.elevation);
  const { width, height } = scaleSize(canvas, scale);
  const [left, top] = [Math.floor(box.left * scale), Math.floor(box.top * scale)];
  const [right, bottom] = [canvas.width - box.left - box.width, canvas.height - box.top - box.height].map((margin) =>
    Math.floor(margin * scale),
  ) as [number, number];
  const silhouette = await maskToSharp(extractAlphas(image), image)
    .resize({ width: Math.max(1, width - left - right), height: Math.max(1, height - top - bottom), fit: "fill" })
    .extend({ left, top, right, bottom, background: "#000000" })
    .extractChannel(0)
    .raw()
    .toBuffer({ resolveWithObject: true });
  const mapSize = { width: silhouette.info.width, height: silhouette.info.height };

  const colorAlpha = Buffer.from(style.color.slice(1), "hex")[3] ?? 255;
  const layerWeight = (style.opacity * colorAlpha) / 255 / LAYER_OFFSETS.length;
  const coverage = new Float32Array(mapSize.width * mapSize.height);
  for (const fraction of LAYER_OFFSETS) {
    const offset = fraction * style.elevation * scale;
    const layer = await blurMask(silhouette.data, mapSize, Math.max(MIN_SIGMA, offset * SIGMA_PER_OFFSET));
    addLayer(coverage, layer, Math.round(offset) * mapSize.width, layerWeight);
  }

  return { width: mapSize.width, height: mapSize.height, alphas: coverage };
}

/** Returns the position in `sourceLength` samples of the center of pixel `index` of `length`. */
function toSourcePosition(index: number, length: number, sourceLength: number): number {
  return Math.min(sourceLength - 1, Math.max(0, ((index + 0.5) * sourceLength) / length - 0.5));
}

function interpolateAlpha(alphas: Float32Array, index: number, stride: number, fraction: number): number {
  const alpha = alphas[index] as number;
  return fraction > 0 ? alpha + ((alphas[index + stride] as number) - alpha) * fraction : alpha;
}

/** Blends the color at `colorOffset` of `colors`, with `alpha` from 0 to 255, over the pixel at `offset` of `data`. */
function blendPixel(
  data: Uint8ClampedArray,
  offset: number,
  colors: Uint8ClampedArray,
  colorOffset: number,
  alpha: number,
): void {
  const totalAlpha = alpha + (data[offset + 3] as number) * (1 - alpha / 255);
  const weight = alpha / totalAlpha;
  for (let channel = 0; channel < 3; channel++) {
    const value = data[offset + channel] as number;
    data[offset + channel] = value + ((colors[colorOffset + channel] as number) - value) * weight;
  }
  data[offset + 3] = totalAlpha;
}

/**
 * Draws `image` in the center of `backdrop`, whose size is `canvas`, over a shadow that follows its alpha channel. The
 * shadow is enlarged and blended only where it is visible, which libvips would do for every pixel of both layers.
 */
export async function compositeWithShadow(
  image: Pixels,
  backdrop: Sharp,
  canvas: Size,
  style: ShadowStyle,
): Promise<Sharp> {
  const { width, height } = image;
  const [left, top] = [Math.floor((canvas.width - width) / 2), Math.floor((canvas.height - height) / 2)];
  const hasShadow = style.elevation > 0 && style.opacity > 0;
  const [output, shadow] = await Promise.all([
    readPixels(backdrop),
    hasShadow ? drawShadow(image, { left, top, width, height }, canvas, style) : NO_SHADOW,
  ]);
  const shadowColor = Uint8ClampedArray.from(toRgb(style.color.slice(0, 7)));
  const shadowRow = new Float32Array(shadow.width);
  const shadowXs = Float64Array.from({ length: canvas.width }, (_, x) =>
    toSourcePosition(x, canvas.width, shadow.width),
  );
  const [source, target] = [image.data, output.data];

  function blendShadow(y: number, startX: number, endX: number): void {
    for (let x = startX, offset = (y * canvas.width + x) * 4; x < endX; x++, offset += 4) {
      const shadowX = shadowXs[x] as number;
      const shadowIndex = shadowX | 0;
      const shadowAlpha = interpolateAlpha(shadowRow, shadowIndex, 1, shadowX - shadowIndex);
      if (shadowAlpha >= 0.5) blendPixel(target, offset, shadowColor, 0, shadowAlpha);
    }
  }

  /** Copies each run of opaque pixels, and draws the shadow and the image in each other run. */
  function drawImageRow(y: number): void {
    const [sourceStart, targetStart] = [(y - top) * width * 4, (y * canvas.width + left) * 4];
    for (let startX = 0, endX = 0; startX < width; startX = endX) {
      const isOpaque = source[sourceStart + startX * 4 + 3] === 255;
      while (endX < width && (source[sourceStart + endX * 4 + 3] === 255) === isOpaque) endX++;
      if (isOpaque) {
        target.set(source.subarray(sourceStart + startX * 4, sourceStart + endX * 4), targetStart + startX * 4);
        continue;
      }
      blendShadow(y, left + startX, left + endX);
      for (let x = startX; x < endX; x++) {
        const alpha = source[sourceStart + x * 4 + 3] as number;
        if (alpha > 0) blendPixel(target, targetStart + x * 4, source, sourceStart + x * 4, alpha);
      }
    }
  }

  await forEachRow(canvas, (y) => {
    const shadowY = toSourcePosition(y, canvas.height, shadow.height);
    for (let x = 0; x < shadow.width; x++)
      shadowRow[x] = interpolateAlpha(shadow.alphas, Math.floor(shadowY) * shadow.width + x, shadow.width, shadowY % 1);
    if (y < top || y >= top + height) return blendShadow(y, 0, canvas.width);
    blendShadow(y, 0, left);
    drawImageRow(y);
    blendShadow(y, left + width, canvas.width);
  });
  return pixelsToSharp(output);
}
