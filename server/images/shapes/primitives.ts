import {
  createFilledPath,
  createGroup,
  createStrokedPath,
  drawTiles,
  getCirclePathData,
  getRectPathData,
  polarToCartesian,
  repeatMarkup,
  type Scene,
  SHORT_SIDE_LENGTH,
} from "./scene";
import { getCyclicItem } from "./seeded-random";

const SHAPE_RADIUS = 360;

function getVariantColor({ colors, variantIndex }: Scene): string {
  return getCyclicItem(colors, variantIndex);
}

function centerMarkup({ width, height }: Scene, content: string): string {
  return createGroup(`translate(${width / 2} ${height / 2})`, content);
}

export function drawSolid(scene: Scene): string {
  return createFilledPath(getRectPathData(0, 0, scene.width, scene.height), getVariantColor(scene));
}

export function drawCircle(scene: Scene): string {
  return centerMarkup(scene, createFilledPath(getCirclePathData(0, 0, SHAPE_RADIUS), getVariantColor(scene)));
}

/** An `innerRadiusRatio` below 1 moves every second vertex inward, which makes a star. */
export function createPolygonStyle(
  vertexCount: number,
  startAngle = 0,
  innerRadiusRatio = 1,
): (scene: Scene) => string {
  return (scene) => {
    const points = Array.from({ length: vertexCount }, (_, index) =>
      polarToCartesian(
        startAngle + (scene.angle ?? 0) + (360 * index) / vertexCount,
        SHAPE_RADIUS * 1.1 * (index % 2 ? innerRadiusRatio : 1),
      ),
    );
    const getCenter = (axis: 0 | 1): number =>
      (Math.min(...points.map((point) => point[axis])) + Math.max(...points.map((point) => point[axis]))) / 2;
    return centerMarkup(
      scene,
      createFilledPath(
        `M${points.map(([x, y]) => `${x - getCenter(0)} ${y - getCenter(1)}`).join("L")}z`,
        getVariantColor(scene),
      ),
    );
  };
}

export function drawStripes(scene: Scene): string {
  const {
    random,
    colors,
    width,
    height,
    repeats = random.nextInteger(8, 14),
    angle = random.pickItem([0, 30, 45, 60, 90, 135]),
  } = scene;
  const diagonal = Math.hypot(width, height);
  const spacing = Math.max(SHORT_SIDE_LENGTH / repeats, diagonal / 500);
  const bars = repeatMarkup(diagonal / spacing + 1, (index) =>
    createFilledPath(
      getRectPathData(index * spacing - diagonal / 2, -diagonal / 2, spacing * 0.55, diagonal),
      getCyclicItem(colors, index),
    ),
  );
  return centerMarkup(scene, createGroup(`rotate(${angle})`, bars));
}

export function drawDots(scene: Scene): string {
  const { random, colors, repeats = random.nextInteger(7, 12) } = scene;
  const radius = random.nextFloat(20, 34);
  return drawTiles(scene, repeats, (column, row) =>
    createFilledPath(getCirclePathData(50, 50, radius), getCyclicItem(colors, column + row)),
  );
}

export function drawChecks(scene: Scene): string {
  const { random, colors, repeats = 2 * random.nextInteger(3, 5) } = scene;
  return drawTiles(scene, repeats, (column, row) =>
    (column + row) % 2
      ? ""
      : createFilledPath(getRectPathData(0, 0, 100, 100), getCyclicItem(colors, (column + row) / 2)),
  );
}

export function drawGrid(scene: Scene): string {
  const { random, repeats = random.nextInteger(8, 14) } = scene;
  // Each line spans the full image, because per-cell segments show artifacts where they join.
  const createGridLine = (data: string): string => createStrokedPath(data, getVariantColor(scene), 3, "square");
  return drawTiles(
    scene,
    repeats,
    (column, row, { columns, rows }) =>
      (row === 0 ? createGridLine(`M50 0v${rows * 100}`) : "") +
      (column === 0 ? createGridLine(`M0 50h${columns * 100}`) : ""),
  );
}
