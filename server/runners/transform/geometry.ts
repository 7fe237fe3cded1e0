import type { NodeParams } from "../../../src/core/workflow/node-definition";
import { ASPECT_RATIOS, toRatio } from "../../../src/nodes/image-fields";
import type { crop, pad, resize, rotate, roundCorners, trim } from "../../../src/nodes/transform/geometry";
import { findBackground } from "../../images/background";
import { fromRgb, toHex } from "../../images/color";
import { describeEnlargement } from "../../images/enlargement";
import { hasFaintEdges } from "../../images/faint-edges";
import { cropImage, reframeImage } from "../../images/frame";
import { createSquareSize, fitWithin, getAnchoredBox, type Size, scaleSize } from "../../images/geometry";
import { getColorDistanceAt, pixelsToSharp, readPixels } from "../../images/pixels";
import { checkSize } from "../../images/sharp";
import { createVector, toMarkup, toNestedMarkup, toPositionedMarkup } from "../../images/svg";
import { createTransformRunner } from "./transform";

/** Below this edge length, a difference of one pixel is too large to treat as a rounding error. */
const MIN_SNAP_EDGE = 64;

export const runResize = createTransformRunner<typeof resize>(async (source, params, { addFlag }) => {
  const { width, height, fit, position, background } = params;
  if (!width && !height) return source;
  const size = computeScaledSize(source, params);
  const canvasSize = width && height && (fit === "cover" || fit === "contain") ? { width, height } : size;
  const color = toHex(fit === "contain" ? background : "transparent");
  if (/^#.{6}(ff)?$/.test(color) && (await hasFaintEdges(source, color)))
    addFlag(`Part of the image is nearly invisible on the background ${background}. Choose another background.`);
  const scale = Math.max(size.width, size.height) / Math.max(source.width, source.height);
  if (!source.vector) for (const flag of describeEnlargement(source, scale)) addFlag(flag);
  return reframeImage(source, canvasSize, getAnchoredBox(size, canvasSize, position), color);
});

function computeScaledSize(source: Size, { width, height, fit }: NodeParams<typeof resize>): Size {
  if (width && height && fit === "fill") return { width, height };
  // If both `width` and `height` are set, `cover` crops the rounding error, so no correction is needed.
  const baseSize = width && height && fit === "cover" ? source : getUnroundedSize(source);
  const scales = [width && width / baseSize.width, height && height / baseSize.height].flatMap((scale) => scale || []);
  return scaleSize(baseSize, (fit === "cover" || fit === "outside" ? Math.max : Math.min)(...scales));
}

/** 1000 × 563 is 16:9 rounded to whole pixels. Scaling would multiply that error, so this returns 1000 × 562.5. */
function getUnroundedSize({ width, height }: Size): Size {
  const ratios =
    Math.min(width, height) < MIN_SNAP_EDGE ? [] : ASPECT_RATIOS.flatMap((aspect) => toRatio(aspect) ?? []);
  for (const ratio of ratios) {
    if (Math.round(width / ratio) === height) return { width, height: width / ratio };
    if (Math.round(height * ratio) === width) return { width: height * ratio, height };
  }
  return { width, height };
}

export const runCrop = createTransformRunner<typeof crop>((source, { area, aspect }) => {
  const [left, width] = toPixelRange(area.x, area.width, source.width);
  const [top, height] = toPixelRange(area.y, area.height, source.height);
  const ratio = toRatio(aspect) ?? width / height;
  const box = getAnchoredBox(fitWithin({ width: ratio, height: 1 }, { width, height }), { width, height }, "centre");
  return cropImage(source, { ...box, left: left + box.left, top: top + box.top });
});

/** Converts the fractions `start` and `extent` to a range of at least one pixel within `length`. */
function toPixelRange(start: number, extent: number, length: number): [start: number, extent: number] {
  const offset = Math.min(length - 1, Math.round(start * length));
  return [offset, Math.max(1, Math.min(length - offset, Math.round(extent * length)))];
}

/** Vectors are measured at this size, so that a small icon is trimmed as precisely as a large one. */
const VECTOR_SAMPLE_SIZE = createSquareSize(2048);

export const runTrim = createTransformRunner<typeof trim>(async (source, { tolerance, transparentOnly }) => {
  const size = source.vector && fitWithin(source, VECTOR_SAMPLE_SIZE);
  const pixels = await readPixels(await source.createPipeline(size));
  const color = findBackground(pixels);
  if (transparentOnly && color !== "transparent") return source;
  // Without a `background`, sharp takes the top left pixel, with its alpha.
  const isCornerBackground =
    color === "transparent" ? pixels.data[3] === 0 : getColorDistanceAt(pixels.data, 0, color) === 0;
  const background = color === "transparent" ? "#00000000" : fromRgb(color);
  const options = { threshold: tolerance * 2.55, lineArt: true, ...(!isCornerBackground && { background }) };
  if (!size) return (await source.createPipeline()).trim(options);

  const scale = source.width / size.width;
  const { info } = await pixelsToSharp(pixels).trim(options).raw().toBuffer({ resolveWithObject: true });
  const [width, height] = [Math.ceil(info.width * scale), Math.ceil(info.height * scale)];
  const left = (info.width / 2 - (info.trimOffsetLeft ?? 0)) * scale - width / 2;
  const top = (info.height / 2 - (info.trimOffsetTop ?? 0)) * scale - height / 2;
  return cropImage(source, { left, top, width, height });
});

export const runPad = createTransformRunner<typeof pad>((source, { amount, unit, aspect, background }) => {
  const space = Math.round(unit === "px" ? amount : (amount / 100) * Math.max(source.width, source.height));
  const [width, height] = [source.width + 2 * space, source.height + 2 * space];
  const ratio = toRatio(aspect) ?? width / height;
  const canvas = {
    width: Math.max(width, Math.round(height * ratio)),
    height: Math.max(height, Math.round(width / ratio)),
  };
  return reframeImage(source, canvas, getAnchoredBox(source, canvas, "centre"), toHex(background));
});

export const runRotate = createTransformRunner<typeof rotate>(
  async (source, { angle, flipHorizontal, flipVertical }) => {
    const { width, height, vector } = source;
    const radians = (angle * Math.PI) / 180;
    const [sin, cos] = [Math.abs(Math.sin(radians)), Math.abs(Math.cos(radians))];
    const canvas = checkSize({
      width: Math.round(width * cos + height * sin),
      height: Math.round(width * sin + height * cos),
    });
    if (!vector)
      return (await source.createPipeline())
        .flop(flipHorizontal)
        .flip(flipVertical)
        .rotate(angle, { background: "#00000000" });

    const flipTransform = `scale(${flipHorizontal ? -1 : 1} ${flipVertical ? -1 : 1})`;
    const centeredMarkup = toPositionedMarkup(vector, { left: -width / 2, top: -height / 2, width, height });
    return createVector(
      canvas,
      `<g transform="translate(${canvas.width / 2} ${canvas.height / 2}) rotate(${angle}) ${flipTransform}">${centeredMarkup}</g>`,
    );
  },
);

export const runRoundCorners = createTransformRunner<typeof roundCorners>(async (source, { radius }) => {
  const { width, height, vector, asset } = source;
  const roundedRect = `<rect width="${width}" height="${height}" rx="${(Math.min(width, height) * radius) / 100}"/>`;
  if (!vector) {
    const input = Buffer.from(toMarkup(createVector(source, roundedRect)));
    return (await source.createPipeline()).composite([{ input, blend: "dest-in", limitInputPixels: false }]);
  }
  const clipPathId = `corners-${asset.slice(0, 8)}`;
  return createVector(
    source,
    `<clipPath id="${clipPathId}">${roundedRect}</clipPath><g clip-path="url(#${clipPathId})">${toNestedMarkup(vector)}</g>`,
  );
});
