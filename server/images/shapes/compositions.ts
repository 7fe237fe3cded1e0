import {
  createFilledPath,
  createGroup,
  createStrokedPath,
  drawTiles,
  getCirclePathData,
  getRectPathData,
  interpolateColors,
  repeatMarkup,
  type Scene,
  SHORT_SIDE_LENGTH,
} from "./scene";
import { getCyclicItem, SeededRandom } from "./seeded-random";

const QUARTER_CIRCLE_PATH = "M0 0h100a100 100 0 0 1-100 100z";

/** Each motif returns markup for a 100 × 100 tile. */
const MOTIFS: ((mainColor: string, accentColor: string) => string)[] = [
  (mainColor) => createFilledPath(QUARTER_CIRCLE_PATH, mainColor),
  (mainColor, accentColor) =>
    createFilledPath(QUARTER_CIRCLE_PATH, mainColor) + createFilledPath("M0 0h50a50 50 0 0 1-50 50z", accentColor),
  (mainColor) => createFilledPath(getCirclePathData(50, 50, 50), mainColor),
  (mainColor, accentColor) =>
    createFilledPath(getCirclePathData(50, 50, 50), mainColor) +
    createFilledPath(getCirclePathData(50, 50, 22), accentColor),
  (mainColor, accentColor) =>
    createFilledPath("M0 0a50 50 0 0 0 100 0z", mainColor) + createFilledPath("M0 50a50 50 0 0 0 100 0z", accentColor),
  (mainColor) => createFilledPath("M0 0a50 50 0 0 0 100 0zM0 100a50 50 0 0 1 100 0z", mainColor),
  (mainColor) => createFilledPath("M0 100a100 100 0 0 1 100-100a100 100 0 0 1-100 100z", mainColor),
  (mainColor) => createFilledPath("M0 0h100L0 100z", mainColor),
  (mainColor, accentColor) =>
    createFilledPath("M0 100V50a50 50 0 0 1 100 0v50z", mainColor) +
    createFilledPath(getCirclePathData(50, 50, 18), accentColor),
  (mainColor) =>
    createFilledPath(
      repeatMarkup(3, (barIndex) => getRectPathData(0, (barIndex * 100) / 3, 100, 100 / 6)),
      mainColor,
    ),
];

export function drawBauhaus(scene: Scene): string {
  const { random, colors, backgroundColor, repeats = random.nextInteger(3, 4) } = scene;
  // Only five motifs are used, because repetition makes the composition coherent.
  const motifs = [getCyclicItem(MOTIFS, random.nextInteger(0, 1)), ...random.shuffle(MOTIFS).slice(0, 4)];
  const tilePalette = backgroundColor.length > 7 ? colors : [backgroundColor, ...colors];
  const tileColors: string[][] = [];
  function drawTile(column: number, row: number): string {
    tileColors[row] ??= [];
    const neighborColors = [tileColors[row][column - 1], tileColors[row - 1]?.[column]];
    const startIndex = random.nextInteger(0, 59);
    const orderedColors = tilePalette.map((_, index) => getCyclicItem(tilePalette, startIndex + index));
    const tileColor = orderedColors.find((color) => !neighborColors.includes(color)) ?? getCyclicItem(orderedColors, 0);
    tileColors[row][column] = tileColor;
    const otherColors = tilePalette.length > 1 ? orderedColors.filter((color) => color !== tileColor) : tilePalette;
    const colorIndex = random.nextInteger(0, 59);
    const mainColor = getCyclicItem(otherColors, colorIndex);
    const motif = random.pickItem(motifs)(
      mainColor,
      otherColors.length > 1 ? getCyclicItem(otherColors, colorIndex + 1) : tileColor,
    );
    // Each tile overlaps the next by one unit, so that no gap appears at any scale.
    return (
      (tilePalette.length > 1 ? createFilledPath(getRectPathData(0, 0, 101, 101), tileColor) : "") +
      createGroup(`rotate(${90 * random.nextInteger(0, 3)} 50 50)`, motif)
    );
  }
  // Snap tiles to `pixelSize`. A motif edge inside a pixel would let the underlying color show as a thin line.
  return drawTiles(scene, repeats, drawTile, scene.pixelSize);
}

export function drawWaves({ random, colors, width, height, repeats = random.nextInteger(6, 8) }: Scene): string {
  const horizonY = height * random.nextFloat(0.3, 0.42);
  const wavelength = Math.max(SHORT_SIDE_LENGTH, width / 2) * random.nextFloat(0.8, 1.4);
  const [phase, phaseStep] = [random.nextFloat(0, 7), random.nextFloat(0.5, 1.3)];
  const sunPathData = getCirclePathData(
    width * random.nextFloat(0.2, 0.8),
    horizonY - SHORT_SIDE_LENGTH * random.nextFloat(0.02, 0.1),
    SHORT_SIDE_LENGTH * random.nextFloat(0.1, 0.16),
  );
  const step = width / 24;

  const layers = repeatMarkup(repeats, (layerIndex) => {
    const [primaryAmplitude, secondaryAmplitude, secondaryPhase] = [
      random.nextFloat(35, 70),
      random.nextFloat(6, 20),
      random.nextFloat(0, 7),
    ];
    const getWaveY = (x: number): number => {
      const radians = (2 * Math.PI * x) / wavelength;
      return (
        horizonY +
        ((height - horizonY) * layerIndex) / repeats +
        primaryAmplitude * Math.sin(radians + phase + layerIndex * phaseStep) +
        secondaryAmplitude * Math.sin(2.1 * radians + secondaryPhase)
      );
    };
    const curve = repeatMarkup(24, (segmentIndex) => {
      const x = (segmentIndex + 1) * step;
      const controlPoint = `${x - step / 3} ${getWaveY(x) - (getWaveY(x + 1) - getWaveY(x - 1)) * (step / 6)}`;
      return `${segmentIndex === 0 ? "Q" : "S"}${controlPoint} ${x} ${getWaveY(x)}`;
    });
    return createFilledPath(
      `M0 ${getWaveY(0)}${curve}V${height}H0z`,
      interpolateColors(colors, 1 - (layerIndex + 1) / repeats),
    );
  });
  return createFilledPath(sunPathData, getCyclicItem(colors, colors.length - 1)) + layers;
}

/** Draws Truchet tiles: quarter arcs that connect at every tile edge and form continuous bands. */
export function drawRibbons(scene: Scene): string {
  const { random, colors, repeats = random.nextInteger(3, 4) } = scene;
  const maxBandWidth = random.nextFloat(32, 38);
  const rotationSeed = random.nextFloat(0, 1);
  const arcPathData = "M50-1V0A50 50 0 0 1 0 50h-1M50 101v-1a50 50 0 0 1 50-50h1";
  // Each color draws a narrower band along the same paths, on top of all tiles of the previous color.
  return repeatMarkup(colors.length, (index) => {
    const rotationRandom = new SeededRandom(String(rotationSeed));
    const band = createStrokedPath(
      arcPathData,
      getCyclicItem(colors, index),
      (maxBandWidth * (colors.length - index - 0.5)) / (colors.length - 0.5),
      "butt",
    );
    return drawTiles(scene, repeats, () => createGroup(`rotate(${rotationRandom.pickItem([0, 90])} 50 50)`, band));
  });
}
