import {
  createFilledPath,
  createGroup,
  createStrokedPath,
  getCirclePathData,
  interpolateColors,
  polarToCartesian,
  repeatMarkup,
  type Scene,
} from "./scene";
import { getCyclicItem } from "./seeded-random";

/**
 * Each mark is centered on the origin with a radius of about 100. Its shapes do not touch, so it works in one color.
 */
const MARK_RENDERERS = [
  drawQuarters,
  drawBloom,
  drawPinwheel,
  drawSunrise,
  drawOrbit,
  drawBurst,
  drawArches,
  drawSprig,
];

export function drawMark(scene: Scene): string {
  return createGroup(
    `translate(${scene.width / 2} ${scene.height / 2}) scale(3.1)`,
    getCyclicItem(MARK_RENDERERS, scene.variantIndex)(scene),
  );
}

/** Returns a leaf shape that points up from the origin. Its arcs have a radius of `length * radiusRatio`. */
function getLeafPathData(length: number, radiusRatio: number): string {
  const radius = length * radiusRatio;
  return `M0 0A${radius} ${radius} 0 0 1 0 ${-length}A${radius} ${radius} 0 0 1 0 0z`;
}

function drawQuarters({ random, colors }: Scene): string {
  const quadrantPaths = random.shuffle([
    "M0 0h84a84 84 0 0 1-84 84z",
    "M0 0a84 84 0 0 1 84 84a84 84 0 0 1-84-84z",
    "M0 0h42a42 42 0 1 1-42 42z",
    "M0 0h84v42a42 42 0 0 1-84 0z",
  ]);
  const circleIndex = random.nextInteger(0, 3);
  const orderedColors = random.shuffle(colors);
  const distinctPathCount = random.nextInteger(1, 2);
  const gap = random.nextFloat(2.5, 6);
  return repeatMarkup(4, (index) => {
    const pathData =
      index === circleIndex ? getCirclePathData(42, 42, 42) : getCyclicItem(quadrantPaths, index % distinctPathCount);
    return createGroup(
      `rotate(${90 * index}) translate(${gap} ${gap})`,
      createFilledPath(pathData, getCyclicItem(orderedColors, index)),
    );
  });
}

function drawBloom({ random, colors }: Scene): string {
  const petalCount = random.pickItem([6, 8, 8, 10]);
  const [innerRadius, radiusRatio] = [random.nextFloat(18, 24), petalCount * random.nextFloat(0.085, 0.1)];
  const orderedColors = random.shuffle(colors);
  const petalsMarkup = repeatMarkup(petalCount, (index) =>
    createGroup(
      `rotate(${(360 * index) / petalCount}) translate(0 ${-innerRadius})`,
      createFilledPath(
        getLeafPathData(104 - innerRadius, Math.max(0.62, radiusRatio)),
        getCyclicItem(orderedColors, index % 2),
      ),
    ),
  );
  return petalsMarkup + createFilledPath(getCirclePathData(0, 0, innerRadius * 0.55), getCyclicItem(orderedColors, 2));
}

function drawPinwheel({ random, colors }: Scene): string {
  const bladeCount = random.pickItem([3, 4, 4, 5]);
  const radius = random.nextFloat(44, 48);
  const orderedColors = random.nextBoolean(0.5) ? colors : [...colors].reverse();
  const centerOffset = bladeCount > 4 ? 17 : 5;
  const bladePathData = `M4 ${-centerOffset}a${radius} ${radius} 0 0 0 0 ${-2 * radius}z`;
  const bladesMarkup = repeatMarkup(bladeCount, (index) =>
    createGroup(
      `rotate(${(360 * index) / bladeCount})`,
      createFilledPath(bladePathData, interpolateColors(orderedColors, index / (bladeCount - 1))),
    ),
  );
  return createGroup(`rotate(${random.pickItem([0, 45])})`, bladesMarkup);
}

function drawSunrise({ random, colors }: Scene): string {
  const bandCount = random.nextInteger(3, 5);
  const [gap, horizonY] = [random.nextFloat(6, 9), random.nextFloat(-22, 2)];
  const getHalfChord = (y: number): number => Math.sqrt(Math.max(0, 96 ** 2 - y ** 2));
  const slices = repeatMarkup(bandCount + 1, (index) => {
    const getBandY = (band: number): number => horizonY + ((96 - horizonY) * band) / bandCount;
    const [top, bottom] = [index === 0 ? -96 : getBandY(index - 1) + gap, getBandY(index)];
    const slice = `M${getHalfChord(top)} ${top}A96 96 0 0 1 ${getHalfChord(bottom)} ${bottom}H${-getHalfChord(bottom)}A96 96 0 0 1 ${-getHalfChord(top)} ${top}z`;
    return createFilledPath(slice, interpolateColors(colors, 1 - index / bandCount));
  });
  return createGroup(`rotate(${random.pickItem([0, 0, -20, -45])})`, slices);
}

function drawOrbit({ random, colors }: Scene): string {
  const [startAngle, angleStep, width] = [
    45 * random.nextInteger(0, 7),
    random.pickItem([0, 45, 90]),
    random.nextFloat(17, 21),
  ];
  const rings = repeatMarkup(3, (index) => {
    const radius = 90 - 27 * index;
    const gapAngle = 22 + 900 / radius;
    const arc = `M${polarToCartesian(gapAngle, radius)}A${radius} ${radius} 0 1 1 ${polarToCartesian(-gapAngle, radius)}`;
    return createGroup(
      `rotate(${startAngle + angleStep * index})`,
      createStrokedPath(arc, interpolateColors(colors, index / 3), width),
    );
  });
  return (
    rings +
    createFilledPath(getCirclePathData(...polarToCartesian(startAngle, 90), width * 0.72), interpolateColors(colors, 1))
  );
}

function drawBurst({ random, colors }: Scene): string {
  const spokeCount = random.pickItem([10, 12, 14]);
  const radiusRatio = random.nextFloat(0.14, 0.175);
  const ringOffset = random.pickItem([0, 0.5, 0.5]);
  return repeatMarkup(3, (ring) => {
    const radius = 38 * 1.52 ** ring;
    const dotsPathData = repeatMarkup(spokeCount, (spoke) =>
      getCirclePathData(
        ...polarToCartesian((360 * (spoke + ringOffset * ring)) / spokeCount, radius),
        radius * radiusRatio,
      ),
    );
    return createFilledPath(dotsPathData, interpolateColors(colors, 0.9 - ring * 0.4));
  });
}

function drawArches({ random, colors }: Scene): string {
  const count = random.nextInteger(3, 4);
  const spacing = 76 / count;
  const [legLength, step] = [random.nextFloat(64, 84), random.pickItem([0, 0, spacing * 0.7])];
  const lineCap = random.pickItem(["round", "butt"]);
  const archesMarkup = repeatMarkup(count, (index) => {
    const radius = 84 - spacing * index;
    const archPathData = `M${-radius} ${legLength}V0a${radius} ${radius} 0 0 1 ${2 * radius} 0V${legLength - step * (count - 1 - index)}`;
    return createStrokedPath(archPathData, interpolateColors(colors, index / (count - 1)), spacing * 0.76, lineCap);
  });
  return createGroup(`rotate(${random.pickItem([0, 0, 180])}) translate(0 ${(90 - legLength) / 2})`, archesMarkup);
}

function drawSprig({ random, colors }: Scene): string {
  const pairCount = random.nextInteger(2, 3);
  const [length, leafAngle] = [random.nextFloat(88, 98) - pairCount * 4, random.nextFloat(50, 60)];
  const spacing = 112 / pairCount;
  const leavesMarkup = repeatMarkup(pairCount, (pair) =>
    repeatMarkup(2, (side) =>
      createGroup(
        `scale(${side ? -1 : 1} 1) translate(3 ${98 - spacing * pair}) rotate(${leafAngle})`,
        createFilledPath(getLeafPathData(length, 0.42 + pairCount * 0.17), interpolateColors(colors, pair / pairCount)),
      ),
    ),
  );
  return (
    leavesMarkup +
    createGroup("translate(0 -4)", createFilledPath(getLeafPathData(length + 8, 0.72), interpolateColors(colors, 1)))
  );
}
