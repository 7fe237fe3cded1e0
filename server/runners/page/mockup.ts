import { LRUCache } from "lru-cache";
import type { ImageValue } from "../../../src/core/values";
import type { NodeParams } from "../../../src/core/workflow/node-definition";
import type { mockup } from "../../../src/nodes/page/mockup";
import type { Runner, StepContext } from "../../engine/runner";
import { describeDroppedFrames } from "../../images/animation";
import { describeEnlargement } from "../../images/enlargement";
import { scaleSize } from "../../images/geometry";
import { type DeviceName, VIEWPORTS } from "../../images/mockup/devices";
import { drawMockup, listDevices } from "../../images/mockup/scene";
import {
  createScreenContent,
  fitImageToScreen,
  getImageViewport,
  type SampledContent,
} from "../../images/mockup/screen-content";
import { decodeImage } from "../../images/sharp";
import { chooseTypeface } from "../../images/text/typeface";
import type { Screen } from "../../render/browser/screen";
import { captureFirstScreen } from "../../render/capture/screens";
import { getInputValue } from "../inputs";
import { describeRenderWarnings, loadPageWithFonts } from "./render";

type MockupStep = StepContext<NodeParams<typeof mockup>>;
type ContentResult = { content: SampledContent; flags: string[] };

/** A step is flagged if less than this fraction of an image's width is on the screen. */
const MIN_VISIBLE_WIDTH = 0.7;
const MAX_SHARED_SCREENSHOTS = 4;
/** A job is retained after it has ended, so its screenshots, of 20 MB each, must expire. */
const SCREENSHOT_TTL_MS = 30_000;

/** The latest screenshots of each run, by its signal. Several mock-ups of one page usually show the same screen. */
const screenshotsByRun = new WeakMap<AbortSignal, LRUCache<string, Promise<ContentResult>>>();

async function renderPageContent(step: MockupStep, asset: string, screen: Screen): Promise<ContentResult> {
  const { params, tools, signal } = step;
  const page = await loadPageWithFonts(step, asset, params.path);
  const { png, ...warnings } = await tools.renderer.runInTab(
    page,
    (tab) => captureFirstScreen(tab, page, screen),
    signal,
  );
  return { content: await createScreenContent(decodeImage(png), screen), flags: describeRenderWarnings(warnings) };
}

function getPageContent(step: MockupStep, asset: string, device: DeviceName): Promise<ContentResult> {
  const { params, fonts, signal } = step;
  const screen = { ...VIEWPORTS[device], scale: params.scale, isMobile: device === "phone" };
  const screenshots =
    screenshotsByRun.get(signal) ??
    new LRUCache({ max: MAX_SHARED_SCREENSHOTS, ttl: SCREENSHOT_TTL_MS, ttlAutopurge: true });
  screenshotsByRun.set(signal, screenshots);
  const key = JSON.stringify([asset, params.path, fonts, screen]);
  const result = screenshots.get(key) ?? renderPageContent(step, asset, screen);
  screenshots.set(key, result);
  // A retry must render again.
  result.catch(() => screenshots.delete(key));
  return result;
}

function readImageContent(step: MockupStep, image: ImageValue, device: DeviceName): Promise<ContentResult> {
  const { params, tools, signal } = step;
  return tools.images.runOperation(async (openImage) => {
    const source = await openImage(image.asset);
    const viewport = getImageViewport(source, device);
    const screenImage = await fitImageToScreen(source, scaleSize(viewport, params.scale), params.fit);
    const flags = await describeDroppedFrames(tools.assets, source);
    // The scale is in CSS pixels, because a screenshot at 1× is as sharp as the page on an ordinary display.
    const scale = (params.fit === "cover" ? Math.max : Math.min)(
      viewport.width / source.width,
      viewport.height / source.height,
    );
    if (!source.vector) flags.push(...describeEnlargement(source, scale, image.name));
    const visibleWidth = viewport.width / viewport.height / (source.width / source.height);
    if (params.fit === "cover" && visibleWidth < MIN_VISIBLE_WIDTH) {
      flags.push(
        `Only ${Math.round(visibleWidth * 100)}% of the image's width fits on the ${device}. To see all of it, change “Fit an image” under Advanced.`,
      );
    }
    return { content: await createScreenContent(screenImage, viewport), flags };
  }, signal);
}

export const runMockup: Runner<typeof mockup> = async (step) => {
  const { params, tools, signal } = step;
  const isPage = step.inputs.source?.[0]?.type === "page";
  const source = getInputValue(step, "source", isPage ? "page" : "image");
  const screens = await Promise.all(
    listDevices(params.device).map(async (device) => ({
      device,
      ...(await (source.type === "page"
        ? getPageContent(step, source.asset, device)
        : readImageContent(step, source, device))),
    })),
  );
  const typeface = await chooseTypeface(tools.assets, [], { weight: params.device === "browser" ? 450 : 600 });
  const image = await tools.images.createImage(() => drawMockup(screens, params, typeface), signal);
  const flags = [...new Set(screens.flatMap((screen) => screen.flags))];
  return {
    outputs: { output: { ...image, name: source.name?.replace(/(\.\w+)?$/, `-${params.device}.png`) } },
    details: flags.length > 0 ? { flags } : undefined,
  };
};
