/** Images are resized to a square with this side length, in pixels, before they are measured. */
export const SAMPLE_SIZE = 128;
const ICON_SIZE = 16;

/** One measured quality of an image. */
export interface Measure {
  /** From 0 to 1. */
  score: number;
  /** Names the quality and its measured value. */
  description: string;
  /** The change that would raise `score`. */
  suggestion: string;
}

/** Maps an sRGB byte to its linear intensity. */
const SRGB_TO_LINEAR = Array.from({ length: 256 }, (_, byte) =>
  byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
);

const BORDER_INDEXES = [...Array(SAMPLE_SIZE * SAMPLE_SIZE).keys()].filter(
  (index) => index < SAMPLE_SIZE || index >= SAMPLE_SIZE * (SAMPLE_SIZE - 1) || (index + 1) % SAMPLE_SIZE < 2,
);

/** One number for each pixel, in row-major order. */
type Plane = Float64Array;
type Channels = [red: Plane, green: Plane, blue: Plane];

const formatPercent = (fraction: number): string => `${Math.round(fraction * 100)}%`;

function createPlane(getValue: (index: number) => number, length = SAMPLE_SIZE * SAMPLE_SIZE): Plane {
  const values = new Float64Array(length);
  for (let index = 0; index < length; index++) values[index] = getValue(index);
  return values;
}

function combineChannels([red, green, blue]: Channels, getValue: (r: number, g: number, b: number) => number): Plane {
  return createPlane((index) => getValue(red[index] ?? 0, green[index] ?? 0, blue[index] ?? 0));
}

function computeMean(values: Plane): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index] ?? 0;
  return sum / values.length;
}

function computeVariance(values: Plane): number {
  const mean = computeMean(values);
  return computeMean(createPlane((index) => ((values[index] ?? 0) - mean) ** 2, values.length));
}

/** `pixels` has three bytes for each of `SAMPLE_SIZE` × `SAMPLE_SIZE` pixels. */
export function measureImage(pixels: Buffer): Measure[] {
  const channels = [0, 1, 2].map((channel) => createPlane((index) => pixels[index * 3 + channel] ?? 0)) as Channels;
  const luminances = combineChannels(
    channels,
    (r, g, b) =>
      0.2126 * (SRGB_TO_LINEAR[r] ?? 0) + 0.7152 * (SRGB_TO_LINEAR[g] ?? 0) + 0.0722 * (SRGB_TO_LINEAR[b] ?? 0),
  );
  return [
    measureContrast(luminances),
    measureIconClarity(luminances.map(Math.cbrt)),
    measureBalance(channels),
    measureColorRange(channels),
  ];
}

/** Computes the WCAG contrast ratio between the lightest 2% and the darkest 2% of the pixels. */
function measureContrast(luminances: Plane): Measure {
  const sortedValues = luminances.toSorted();
  const tailLength = Math.round(sortedValues.length / 50);
  const lightMean = computeMean(sortedValues.subarray(-tailLength));
  const darkMean = computeMean(sortedValues.subarray(0, tailLength));
  const ratio = (lightMean + 0.05) / (darkMean + 0.05);
  return {
    score: Math.min(1, Math.log(ratio) / Math.log(12)),
    description: `contrast ${ratio.toFixed(1)}:1`,
    suggestion: "Raise the contrast between the light and the dark areas.",
  };
}

/** Computes the fraction of the variance of `lightness` that remains after downsampling to `ICON_SIZE`. */
function measureIconClarity(lightness: Plane): Measure {
  const cellSize = SAMPLE_SIZE / ICON_SIZE;
  const icon = createPlane((cellIndex) => {
    const cellOffset = Math.floor(cellIndex / ICON_SIZE) * cellSize * SAMPLE_SIZE + (cellIndex % ICON_SIZE) * cellSize;
    const getLightness = (index: number): number =>
      lightness[cellOffset + Math.floor(index / cellSize) * SAMPLE_SIZE + (index % cellSize)] ?? 0;
    return computeMean(createPlane(getLightness, cellSize ** 2));
  }, ICON_SIZE ** 2);
  const totalVariance = computeVariance(lightness);
  const score = totalVariance > 1e-6 ? computeVariance(icon) / totalVariance : 0;
  return {
    score,
    description: `${formatPercent(score)} of its form holds at 16 px`,
    suggestion: "Use fewer, bolder shapes, so that it still reads when small.",
  };
}

/** Computes the centroid's distance from the center. A pixel's weight is its distance from the median border color. */
function measureBalance(channels: Channels): Measure {
  const [r0 = 0, g0 = 0, b0 = 0] = channels.map(
    (channel) => Float64Array.from(BORDER_INDEXES, (index) => channel[index] ?? 0).sort()[BORDER_INDEXES.length >> 1],
  );
  const weights = combineChannels(channels, (r, g, b) => Math.sqrt((r - r0) ** 2 + (g - g0) ** 2 + (b - b0) ** 2));
  const meanWeight = computeMean(weights);
  const advice = "Move the main shapes towards the middle, or weigh them against something on the other side.";
  if (meanWeight < 0.01) return { score: 0, description: "nothing stands out from the background", suggestion: advice };
  const computeAxisOffset = (getCoordinate: (index: number) => number): number => {
    const moments = createPlane((index) => (weights[index] ?? 0) * (getCoordinate(index) + 0.5));
    return computeMean(moments) / meanWeight / SAMPLE_SIZE - 0.5;
  };
  const offset = Math.hypot(
    computeAxisOffset((index) => index % SAMPLE_SIZE),
    computeAxisOffset((index) => Math.floor(index / SAMPLE_SIZE)),
  );
  return {
    score: Math.max(0, 1 - offset * 3),
    description: `its weight is ${formatPercent(offset)} off centre`,
    suggestion: advice,
  };
}

/** Computes the standard deviation on the red–green and yellow–blue axes, as in Hasler and Süsstrunk's colorfulness. */
function measureColorRange(channels: Channels): Measure {
  const redGreenVariance = computeVariance(combineChannels(channels, (r, g) => r - g));
  const yellowBlueVariance = computeVariance(combineChannels(channels, (r, g, b) => (r + g) / 2 - b));
  const score = Math.min(1, Math.sqrt(redGreenVariance + yellowBlueVariance) / 70);
  return {
    score,
    description: `colour range ${Math.round(score * 100)} of 100`,
    suggestion: "Bring in a second colour, or give it more room.",
  };
}
