import { AppError } from "../../../src/core/errors";
import { formatCount } from "../../../src/core/format";
import { DESKTOP } from "../../../src/core/iteration/capture";
import { flattenValue } from "../../../src/core/values";
import type { NodeParams } from "../../../src/core/workflow/node-definition";
import type { animate } from "../../../src/nodes/page/animate";
import type { Runner, StepContext } from "../../engine/runner";
import { describeDroppedFrames } from "../../images/animation";
import { toHex } from "../../images/color";
import { toOverlay } from "../../images/composite";
import { checkAnimationSize, encodeAnimation, type Frame, MOTION_DELAY_MS } from "../../images/encode-animation";
import { fitWithin, getAnchoredBox, type Size, scaleSize } from "../../images/geometry";
import { type Pixels, pixelsToSharp, readPixels } from "../../images/pixels";
import { createBlankImage, decodeImage } from "../../images/sharp";
import { PHONE_SCREEN } from "../../render/browser/screen";
import { captureScroll } from "../../render/capture/screens";
import { getInputItems } from "../transform/transform";
import { describeRenderWarnings, loadPageWithFonts } from "./render";
import { MAX_SCREEN_COUNT, planScroll } from "./scroll-plan";

type AnimateStep = StepContext<NodeParams<typeof animate>>;

interface FrameSequence {
  frames: Frame[];
  size: Size;
  flags: string[];
}

const DEFAULT_SCROLL_WIDTHS = { desktop: 960, phone: 585 };
/** Without `params.width`, a larger first image is reduced to this edge length. */
const MAX_DEFAULT_EDGE = 1200;
const FADE_FRAME_COUNT = 8;
const SCROLL_TIMEOUT_MS = 300_000;
const FAST_PNG = { compressionLevel: 1 };

async function createScrollFrames(step: AnimateStep, asset: string): Promise<FrameSequence> {
  const { params, tools, signal } = step;
  const page = await loadPageWithFonts(step, asset, params.path);
  const viewport = params.device === "phone" ? PHONE_SCREEN : DESKTOP;
  const scale = (params.width ?? DEFAULT_SCROLL_WIDTHS[params.device]) / viewport.width;
  const size = scaleSize(viewport, scale);
  let isTruncated = false;
  const { frames, ...warnings } = await tools.renderer.runInTab(
    page,
    (tab) =>
      captureScroll(tab, page, { ...viewport, scale }, (extent) => {
        const positions = planScroll(extent, params.screens ?? MAX_SCREEN_COUNT, Math.round(params.hold * 1000));
        checkAnimationSize(size, positions.length);
        isTruncated = params.screens === undefined && (positions.at(-1)?.top ?? 0) < extent.distance;
        return positions;
      }),
    signal,
    SCROLL_TIMEOUT_MS,
  );
  const flags = describeRenderWarnings(warnings);
  if (frames.length === 1) flags.push("The page fits on one screen, so the animation has one frame.");
  if (isTruncated) flags.push(`The animation ends after the page's first ${MAX_SCREEN_COUNT} screens.`);
  // Chromium rounds a fractional size in its own way.
  const { width, height } = await decodeImage(frames[0]?.png as Buffer).metadata();
  return { frames, size: { width, height }, flags };
}

/** Interpolates with premultiplied alpha, so that the color of a transparent pixel has no effect. */
function blendPixels(first: Pixels, second: Pixels, progress: number): Pixels {
  const data = new Uint8ClampedArray(first.data.length);
  for (let offset = 0; offset < data.length; offset += 4) {
    const firstWeight = (first.data[offset + 3] as number) * (1 - progress);
    const secondWeight = (second.data[offset + 3] as number) * progress;
    const alpha = firstWeight + secondWeight;
    for (let index = offset; index < offset + 3; index++)
      data[index] =
        ((first.data[index] as number) * firstWeight + (second.data[index] as number) * secondWeight) / alpha;
    data[offset + 3] = alpha;
  }
  return { ...first, data };
}

async function createImageFrames(step: AnimateStep): Promise<FrameSequence> {
  const { params, tools, signal } = step;
  const items = getInputItems(step, "source");
  const images = items.flatMap(({ image }) => image ?? []);
  const [firstImage] = images;
  if (!firstImage) throw new AppError("invalid", "Input “source” received no image or page. Connect at least one.");
  const defaultScale = Math.min(1, MAX_DEFAULT_EDGE / Math.max(firstImage.width, firstImage.height));
  const size = scaleSize(firstImage, params.width ? params.width / firstImage.width : defaultScale);
  const fadeFrameCount = params.transition === "fade" && images.length > 1 ? FADE_FRAME_COUNT : 0;
  checkAnimationSize(size, images.length * (1 + fadeFrameCount));

  const flags = new Set<string>();
  if (images.length === 1) flags.add("There is only one image, so the animation has one frame.");
  if (images.length < items.length)
    flags.add(`The animation leaves out ${formatCount(items.length - images.length, "failed item")}.`);
  const frames: Frame[] = [];
  await tools.images.runOperation(async (openImage) => {
    async function drawImage(asset: string): Promise<Pixels> {
      signal.throwIfAborted();
      const source = await openImage(asset);
      for (const message of await describeDroppedFrames(tools.assets, source)) flags.add(message);
      const box = getAnchoredBox(fitWithin(source, size), size, "centre");
      const overlay = await toOverlay({ source, box, opacity: 1, blend: "normal" }, size);
      return readPixels(createBlankImage(size, toHex(params.background)).composite([overlay]));
    }
    async function addFrame(pixels: Pixels, delayMs: number): Promise<void> {
      frames.push({ png: await pixelsToSharp(pixels).png(FAST_PNG).toBuffer(), delayMs });
    }

    const firstPixels = await drawImage(firstImage.asset);
    let pixels = firstPixels;
    for (const nextImage of [...images.slice(1), undefined]) {
      await addFrame(pixels, Math.round(params.hold * 1000));
      const nextPixels = nextImage ? await drawImage(nextImage.asset) : firstPixels;
      for (let index = 1; index <= fadeFrameCount; index++)
        await addFrame(blendPixels(pixels, nextPixels, index / (fadeFrameCount + 1)), MOTION_DELAY_MS);
      pixels = nextPixels;
    }
  }, signal);
  return { frames, size, flags: [...flags] };
}

export const runAnimate: Runner<typeof animate> = async (step) => {
  const { params, inputs, tools, signal } = step;
  const values = (inputs.source ?? []).flatMap(flattenValue);
  const page = values.find((value) => value.type === "page");
  if (page && values.length > 1) {
    throw new AppError(
      "invalid",
      `Animate takes one page or a list of images, and was given ${values.length} items that include a page. Pass each page through Render or Mock-up first.`,
    );
  }
  const { frames, size, flags } = await (page ? createScrollFrames(step, page.asset) : createImageFrames(step));
  const output = await tools.images.createImage(() => encodeAnimation(frames, size, params.format, signal), signal);
  return { outputs: { output }, details: flags.length > 0 ? { flags } : undefined };
};
