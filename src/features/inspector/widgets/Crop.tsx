import { type KeyboardEvent, type PointerEvent, type ReactElement, useRef } from "react";
import { Button } from "../../../ui/Button";
import { Thumbnail } from "../../results/Thumbnail";
import styles from "./Crop.module.css";
import { type CropArea, createAreaFromCorners, fitAreaToRatio, moveArea, type RelativePoint } from "./crop-area";
import { useSourceImages, type WidgetProps } from "./widget";
import widgetStyles from "./widgets.module.css";

const CORNERS = { "Top left": [0, 0], "Top right": [1, 0], "Bottom left": [0, 1], "Bottom right": [1, 1] } as const;
const ARROW_KEY_DELTAS: Record<string, RelativePoint> = {
  ArrowLeft: { x: -0.01, y: 0 },
  ArrowRight: { x: 0.01, y: 0 },
  ArrowUp: { x: 0, y: -0.01 },
  ArrowDown: { x: 0, y: 0.01 },
};
const MAX_HEIGHT_PX = 320;

/** Returns the crop area after a movement by `delta` from the point `start`. */
type Gesture = (delta: RelativePoint, start: RelativePoint) => CropArea;

export function Crop({ node, value, onChange }: WidgetProps<CropArea>): ReactElement {
  const [image] = useSourceImages(node);
  const containerRef = useRef<HTMLDivElement>(null);
  const dragRef = useRef<{ gesture: Gesture; start: RelativePoint }>(undefined);
  if (!image) return <p className={widgetStyles.help}>Once there is an input image, drag on it here to crop.</p>;

  const [aspectWidth, aspectHeight] = String(node.params.aspect).split(":").map(Number);
  const ratio = aspectWidth && aspectHeight ? aspectWidth / aspectHeight / (image.width / image.height) : undefined;
  const area = fitAreaToRatio(value, ratio);
  const isFullImage = area.width === 1 && area.height === 1;

  function getRelativePoint({ clientX, clientY }: PointerEvent): RelativePoint {
    const bounds = (containerRef.current as HTMLElement).getBoundingClientRect();
    return { x: (clientX - bounds.left) / bounds.width, y: (clientY - bounds.top) / bounds.height };
  }
  const createDragHandler =
    (gesture: Gesture) =>
    (event: PointerEvent): void => {
      event.stopPropagation();
      event.currentTarget.setPointerCapture(event.pointerId);
      dragRef.current = { gesture, start: getRelativePoint(event) };
    };
  const createKeyHandler =
    (gesture: Gesture) =>
    (event: KeyboardEvent): void => {
      const delta = ARROW_KEY_DELTAS[event.key];
      if (!delta) return;
      event.preventDefault();
      event.stopPropagation();
      onChange(gesture(delta, area));
    };
  function handlePointerMove(event: PointerEvent): void {
    if (!dragRef.current) return;
    const { gesture, start } = dragRef.current;
    const { x, y } = getRelativePoint(event);
    onChange(gesture({ x: x - start.x, y: y - start.y }, start));
  }

  const drawGesture: Gesture = (delta, start) =>
    createAreaFromCorners(start, { x: start.x + delta.x, y: start.y + delta.y }, ratio);
  const moveGesture: Gesture = (delta) => moveArea(area, delta);
  const createResizeGesture =
    ([cornerX, cornerY]: readonly [number, number]): Gesture =>
    (delta) =>
      createAreaFromCorners(
        { x: area.x + area.width * (1 - cornerX), y: area.y + area.height * (1 - cornerY) },
        { x: area.x + area.width * cornerX + delta.x, y: area.y + area.height * cornerY + delta.y },
        ratio,
      );
  const formatPercent = (fraction: number): string => `${fraction * 100}%`;
  const areaStyle = {
    left: formatPercent(area.x),
    top: formatPercent(area.y),
    width: formatPercent(area.width),
    height: formatPercent(area.height),
  };

  return (
    <>
      <div
        ref={containerRef}
        className={styles.container}
        style={{ aspectRatio: image.width / image.height, maxWidth: (MAX_HEIGHT_PX * image.width) / image.height }}
        onPointerDown={createDragHandler(drawGesture)}
        onPointerMove={handlePointerMove}
        onLostPointerCapture={() => (dragRef.current = undefined)}
      >
        <div className={styles.image}>
          <Thumbnail value={image} width={512} />
          <div className={styles.overlay} style={areaStyle} />
        </div>
        <div className={styles.area} style={areaStyle}>
          <button
            type="button"
            aria-label="Crop area"
            data-full-image={isFullImage}
            onPointerDown={createDragHandler(isFullImage ? drawGesture : moveGesture)}
            onKeyDown={createKeyHandler(moveGesture)}
          />
          {Object.entries(CORNERS).map(([name, corner]) => (
            <button
              key={name}
              type="button"
              className={styles.resizeHandle}
              aria-label={`${name} corner`}
              data-main-diagonal={corner[0] === corner[1]}
              style={{ left: formatPercent(corner[0]), top: formatPercent(corner[1]) }}
              onPointerDown={createDragHandler(createResizeGesture(corner))}
              onKeyDown={createKeyHandler(createResizeGesture(corner))}
            />
          ))}
        </div>
      </div>
      <div className={styles.footer}>
        {Math.round(area.width * image.width)} × {Math.round(area.height * image.height)} px
        <Button variant="ghost" size="small" onClick={() => onChange(undefined)}>
          Reset
        </Button>
      </div>
    </>
  );
}
