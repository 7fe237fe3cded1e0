import type { Sharp } from "sharp";
import type { NodeParams } from "../../../src/core/workflow/node-definition";
import { toRatio } from "../../../src/nodes/image-fields";
import type { mockup } from "../../../src/nodes/page/mockup";
import { toHex } from "../color";
import { type Size, scaleSize } from "../geometry";
import { rasterizeWithLibrsvg } from "../rasterize";
import { compositeWithShadow, getAverageSide, SHADOW_EXTENT } from "../shadow";
import { createBlankImage } from "../sharp";
import { createVector } from "../svg";
import type { Typeface } from "../text/typeface";
import { type DeviceDrawing, type DeviceName, drawDevice } from "./devices";
import { drawDevices, type PlacedDevice } from "./draw-devices";
import { getTintGradient, type SampledContent } from "./screen-content";

type MockupParams = NodeParams<typeof mockup>;

export interface DeviceScreen {
  device: DeviceName;
  content: SampledContent;
}

/** The shadow's elevation, as a fraction of the devices' average side. */
const ELEVATION_RATIO = 0.04;
export const SHADOW_STYLE = { color: "#0b0d17", opacity: 0.42 };
/** Beside a laptop, a phone has this scale, and extends past the laptop's right and bottom edges by these lengths. */
const COMPANION = { scale: 0.84, right: 40, bottom: 36 };

export function listDevices(device: MockupParams["device"]): DeviceName[] {
  return device === "laptop-phone" ? ["laptop", "phone"] : [device];
}

function arrangeDevices([main, companion]: DeviceDrawing[]): { devices: PlacedDevice[]; size: Size } {
  const drawing = main as DeviceDrawing;
  const mainDevice = { drawing, left: 0, top: 0, scale: 1 };
  if (!companion) return { devices: [mainDevice], size: { width: drawing.width, height: drawing.height } };
  const { scale, right, bottom } = COMPANION;
  const size = { width: drawing.width + right, height: drawing.height + bottom };
  const { width, height } = scaleSize(companion, scale);
  const companionDevice = { drawing: companion, left: size.width - width, top: size.height - height, scale };
  return { devices: [mainDevice, companionDevice], size };
}

function getCanvasSize(devices: Size, margin: number, aspect: string): Size {
  const [width, height] = [devices.width + 2 * margin, devices.height + 2 * margin];
  const ratio = toRatio(aspect);
  if (!ratio) return { width, height };
  return { width: Math.max(width, Math.round(height * ratio)), height: Math.max(height, Math.round(width / ratio)) };
}

export function drawBackdrop(canvas: Size, [startColor, endColor]: [string, string], overlayMarkup = ""): Sharp {
  if (startColor === endColor && !overlayMarkup) return createBlankImage(canvas, startColor);
  const markup = `<linearGradient id="backdrop" x2="1" y2="1"><stop stop-color="${startColor}"/><stop offset="1" stop-color="${endColor}"/></linearGradient>
    <rect width="${canvas.width}" height="${canvas.height}" fill="url(#backdrop)"/>${overlayMarkup}`;
  return rasterizeWithLibrsvg(createVector(canvas, markup), canvas);
}

/** Draws each of `screens` in its device, with a shadow, on the background of `params`. */
export async function drawMockup(screens: DeviceScreen[], params: MockupParams, typeface: Typeface): Promise<Sharp> {
  const style = { finish: params.finish, address: params.address.trim(), typeface };
  const scene = arrangeDevices(screens.map(({ device, content }) => drawDevice(device, content, style)));
  const size = scaleSize(scene.size, params.scale);
  const margin = Math.round((getAverageSide(size) * params.margin) / 100);
  const canvas = getCanvasSize(size, margin, params.aspect);
  const { background, gradient } = params;
  const backdrop = drawBackdrop(
    canvas,
    background
      ? [toHex(background), toHex(gradient ?? background)]
      : getTintGradient((screens[0] as DeviceScreen).content.sample),
  );
  // A narrow margin shortens the shadow, which would otherwise end in a hard edge.
  const elevation = params.shadow ? Math.min(getAverageSide(size) * ELEVATION_RATIO, margin / SHADOW_EXTENT) : 0;
  const devices = await drawDevices(scene.devices, scene.size, params.scale);
  return compositeWithShadow(devices, backdrop, canvas, { ...SHADOW_STYLE, elevation });
}
