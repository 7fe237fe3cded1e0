import { wcagLuminance } from "culori";
import { interpolateColors, polarToCartesian, repeatMarkup, type Scene } from "./scene";
import { getCyclicItem } from "./seeded-random";

const GRADIENT_STEP_COUNT = 16;

function createStop(offset: number, hex: string, opacity = 1): string {
  const alpha = hex.length > 7 ? Number.parseInt(hex.slice(7), 16) / 255 : 1;
  return `<stop offset="${offset}" stop-color="${hex.slice(0, 7)}" stop-opacity="${alpha * opacity}"/>`;
}

/** SVG interpolates in sRGB, so many stops approximate Oklab interpolation. A single color fades to transparent. */
function createColorStops({ colors }: Scene): string {
  return repeatMarkup(GRADIENT_STEP_COUNT + 1, (index) =>
    createStop(
      index / GRADIENT_STEP_COUNT,
      interpolateColors(colors, index / GRADIENT_STEP_COUNT),
      colors.length > 1 ? 1 : 1 - index / GRADIENT_STEP_COUNT,
    ),
  );
}

function fillWithGradient(
  { width, height }: Scene,
  id: string,
  gradientType: "linear" | "radial",
  geometry: string,
  stops: string,
): string {
  const gradientElement = `<${gradientType}Gradient id="${id}" gradientUnits="userSpaceOnUse" ${geometry}>${stops}</${gradientType}Gradient>`;
  return `${gradientElement}<rect width="${width}" height="${height}" fill="url(#${id})"/>`;
}

/** `angle` follows CSS: 0 points up and 90 points right. */
export function drawLinearGradient(scene: Scene): string {
  const { random, width, height, angle = random.nextInteger(0, 359) } = scene;
  const [directionX, directionY] = polarToCartesian(angle, 1);
  const [x, y] = polarToCartesian(angle, (Math.abs(directionX) * width + Math.abs(directionY) * height) / 2);
  const endpointAttributes = `x1="${width / 2 - x}" y1="${height / 2 - y}" x2="${width / 2 + x}" y2="${height / 2 + y}"`;
  return fillWithGradient(scene, "linear", "linear", endpointAttributes, createColorStops(scene));
}

/** Orders `colors` so that the lighter end is at the center. */
export function drawRadialGradient(scene: Scene): string {
  const { random, width, height } = scene;
  const isLuminanceAscending =
    wcagLuminance(interpolateColors(scene.colors, 1)) > wcagLuminance(interpolateColors(scene.colors, 0));
  const colors = isLuminanceAscending ? [...scene.colors].reverse() : scene.colors;
  const radius = Math.hypot(width, height) * random.nextFloat(0.48, 0.56);
  return fillWithGradient(
    scene,
    "radial",
    "radial",
    `cx="${width / 2}" cy="${height / 2}" r="${radius}"`,
    createColorStops({ ...scene, colors }),
  );
}

/** Overlays radial gradients on a linear one. It uses no blur filter, so it renders quickly and opens in any editor. */
export function drawMeshGradient(scene: Scene): string {
  const { random, colors, width, height } = scene;
  // Blends with the darkest color of a full palette look gray, so that color is lightened.
  const brightColors = colors.length > 3 ? [interpolateColors(colors, 0.2), ...colors.slice(1)] : colors;
  const startAngle = random.nextFloat(0, 360);
  const radialLayers = repeatMarkup(Math.max(5, brightColors.length), (index) => {
    const [x, y] = polarToCartesian(startAngle + 137.5 * index, random.nextFloat(0.3, 0.52));
    const [majorRadius, minorRadius] = [random.nextFloat(0.6, 0.85), random.nextFloat(0.38, 0.55)];
    const transform = `scale(${width} ${height}) translate(${0.5 + x} ${0.5 + y}) rotate(${random.nextInteger(0, 179)}) scale(${majorRadius} ${minorRadius})`;
    const stops = repeatMarkup(GRADIENT_STEP_COUNT + 1, (stopIndex) =>
      createStop(
        stopIndex / GRADIENT_STEP_COUNT,
        getCyclicItem(brightColors, index),
        (1 + Math.cos((Math.PI * stopIndex) / GRADIENT_STEP_COUNT)) / 2,
      ),
    );
    return fillWithGradient(
      scene,
      `pool${index}`,
      "radial",
      `cx="0" cy="0" r="1" gradientTransform="${transform}"`,
      stops,
    );
  });
  return drawLinearGradient({ ...scene, colors: brightColors, angle: startAngle + 180 }) + radialLayers;
}
