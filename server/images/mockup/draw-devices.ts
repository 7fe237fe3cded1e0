import { type Box, type Size, scaleSize } from "../geometry";
import { forEachRow, type Pixels, pixelsToSharp, readPixels } from "../pixels";
import { rasterizeWithLibrsvg } from "../rasterize";
import { createVector } from "../svg";
import { type DeviceDrawing, SCREEN_FILL } from "./devices";

/** A device at a position of a scene, in CSS pixels. */
export interface PlacedDevice {
  drawing: DeviceDrawing;
  left: number;
  top: number;
  scale: number;
}

/** A screenshot, resized to its `box` in the scene. */
interface Screen {
  content: Pixels;
  box: Box;
  /** The index of its color in `KEY_COLORS`. */
  channel: number;
}

/** The screen of the device at each index is keyed on the color channel at that index, so a scene has at most three. */
const KEY_COLORS = ["#f00", "#0f0", "#00f"];

/** Returns the device's screen in whole pixels, so that a screenshot of that size is not resampled. */
function getScreenBox({ drawing: { screen }, left, top, scale }: PlacedDevice, scaleX: number, scaleY: number): Box {
  return {
    left: Math.round((left + screen.left * scale) * scaleX),
    top: Math.round((top + screen.top * scale) * scaleY),
    width: Math.round(screen.width * scale * scaleX),
    height: Math.round(screen.height * scale * scaleY),
  };
}

function resizePixels(pixels: Pixels, { width, height }: Size): Pixels | Promise<Pixels> {
  if (pixels.width === width && pixels.height === height) return pixels;
  return readPixels(pixelsToSharp(pixels).resize({ width, height, fit: "fill" }));
}

/** Adds `content` to row `y` of `scene`, weighted by the difference of `keyedScene` and `scene` in `channel`. */
function addContentRow(scene: Pixels, keyedScene: Pixels, { channel, content, box }: Screen, y: number): void {
  const [target, keyed, source] = [scene.data, keyedScene.data, content.data];
  // The screen may cover a part of the rows above and below `box`, which repeat the content's outermost rows.
  if (y < box.top - 1 || y > box.top + box.height) return;
  const sourceY = Math.min(box.height - 1, Math.max(0, y - box.top));
  const rowStart = (y * scene.width + box.left) * 4;
  const rowEnd = rowStart + Math.min(box.width, scene.width - box.left) * 4;
  const sourceShift = sourceY * content.width * 4 - rowStart;
  for (let offset = rowStart; offset < rowEnd; offset += 4) {
    // Nearly all pixels are in runs that show nothing but the screen.
    const runStart = offset;
    while (
      offset < rowEnd &&
      keyed[offset + channel] === 255 &&
      target[offset + channel] === 0 &&
      target[offset + 3] === 255
    )
      offset += 4;
    if (offset > runStart) target.set(source.subarray(runStart + sourceShift, offset + sourceShift), runStart);
    if (offset === rowEnd) return;
    const weight = ((keyed[offset + channel] as number) - (target[offset + channel] as number)) / 255;
    for (let index = 0; index < 3 && weight > 0; index++) {
      const addedValue = (source[offset + sourceShift + index] as number) * weight;
      target[offset + index] = (target[offset + index] as number) + addedValue;
      // The next screen's weight is the difference of the two scenes, so both get this screen's content.
      keyed[offset + index] = (keyed[offset + index] as number) + addedValue;
    }
  }
}

/**
 * Draws `devices` in a scene of `size`, enlarged by `scale`. librsvg takes over ten times as long with a screenshot
 * embedded, so it draws only the frames: once with black screens, and once with each screen in its key color. The
 * difference is each screen's share of each pixel, after rounded corners, outlines and the devices in front of it.
 */
export async function drawDevices(devices: PlacedDevice[], size: Size, scale = 1): Promise<Pixels> {
  const outputSize = scaleSize(size, scale);
  function drawFrames(screenColors: string[]): Promise<Pixels> {
    const groups = devices.map(
      ({ drawing, left, top, scale }, index) =>
        `<g transform="translate(${left} ${top}) scale(${scale})">${drawing.markup.replace(SCREEN_FILL, screenColors[index] ?? "#000")}</g>`,
    );
    return readPixels(rasterizeWithLibrsvg(createVector(size, groups.join("")), outputSize));
  }
  const screenPromises = devices.map(async (device, channel): Promise<Screen> => {
    const box = getScreenBox(device, outputSize.width / size.width, outputSize.height / size.height);
    return { box, channel, content: await resizePixels(device.drawing.pixels, box) };
  });
  const [scene, keyedScene, ...screens] = await Promise.all([
    drawFrames([]),
    drawFrames(KEY_COLORS),
    ...screenPromises,
  ]);
  for (const screen of screens) await forEachRow(scene, (y) => addContentRow(scene, keyedScene, screen, y));
  return scene;
}
