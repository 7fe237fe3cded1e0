import { Minus, Plus } from "lucide-react";
import { type ReactElement, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { getAssetUrl, getThumbnailUrl } from "../../../client/assets";
import type { ImageValue } from "../../../core/values";
import { Button, IconButton } from "../../../ui/Button";
import { SegmentedControl } from "../../../ui/form";
import styles from "./viewer.module.css";

const ZOOM_FACTOR = Math.SQRT2;
const MAX_SCALE = 32;
/** At this scale and above, pixels are rendered without smoothing. */
const MIN_PIXELATED_SCALE = 3;
const BACKGROUND_LABELS = { checkerboard: "Checkerboard", white: "White", black: "Black" };

/** `x` and `y` are the offset of the image's center from the viewport's center. A `zoom` of 1 fits the viewport. */
const FIT_TRANSFORM = { x: 0, y: 0, zoom: 1 };

/** An image with zoom and pan. The transform persists when `image` changes, so that the user can compare details. */
export function ZoomableImage({ image, alt }: { image: ImageValue; alt: string }): ReactElement {
  const viewportRef = useRef<HTMLDivElement>(null);
  const [viewportSize, setViewportSize] = useState({ width: 0, height: 0 });
  const [transform, setTransform] = useState(FIT_TRANSFORM);
  const [background, setBackground] = useState<keyof typeof BACKGROUND_LABELS>("checkerboard");
  const [loadedAssetId, setLoadedAssetId] = useState<string>();
  const isVector = image.asset.endsWith(".svg");
  const fitScale = Math.min(
    viewportSize.width / image.width,
    viewportSize.height / image.height,
    isVector ? MAX_SCALE : 1,
  );
  const scale = fitScale * transform.zoom;

  /** Multiplies the zoom by `factor`, and keeps the point `anchor` at the same screen position. */
  function zoomBy(factor: number, anchor = { x: 0, y: 0 }): void {
    setTransform(({ x, y, zoom }) => {
      const nextZoom = Math.min(MAX_SCALE / fitScale, Math.max(Math.min(0.25, 1 / fitScale), zoom * factor));
      const zoomRatio = nextZoom / zoom;
      return { zoom: nextZoom, x: anchor.x + (x - anchor.x) * zoomRatio, y: anchor.y + (y - anchor.y) * zoomRatio };
    });
  }
  function getOffsetFromCenter({ clientX, clientY }: { clientX: number; clientY: number }): { x: number; y: number } {
    const { left, top, width, height } = (viewportRef.current as HTMLElement).getBoundingClientRect();
    return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
  }
  const panBy = (x: number, y: number): void =>
    setTransform((previous) => ({ ...previous, x: previous.x + x, y: previous.y + y }));

  const handleWheel = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey)
      zoomBy(ZOOM_FACTOR ** Math.max(-1, Math.min(1, -event.deltaY / 30)), getOffsetFromCenter(event));
    else if (transform.zoom > 1) panBy(-event.deltaX, -event.deltaY);
  });
  const handleKeyDown = useEffectEvent(({ key, code, target, ctrlKey, metaKey }: KeyboardEvent) => {
    if (target instanceof HTMLInputElement || ctrlKey || metaKey) return;
    if (key === "+" || key === "=") zoomBy(ZOOM_FACTOR);
    if (key === "-") zoomBy(1 / ZOOM_FACTOR);
    if (code === "Digit0") zoomBy(1 / scale);
    if (code === "Digit1") setTransform(FIT_TRANSFORM);
  });
  useEffect(() => {
    const abortController = new AbortController();
    viewportRef.current?.addEventListener("wheel", handleWheel, { passive: false, signal: abortController.signal });
    addEventListener("keydown", handleKeyDown, { capture: true, signal: abortController.signal });
    return () => abortController.abort();
  }, []);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setViewportSize(entry.contentRect));
    observer.observe(viewportRef.current as HTMLElement);
    return () => observer.disconnect();
  }, []);

  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the toolbar buttons are the keyboard equivalent */}
      <div
        ref={viewportRef}
        className={styles.viewport}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={(event) =>
          event.currentTarget.hasPointerCapture(event.pointerId) && panBy(event.movementX, event.movementY)
        }
        onDoubleClick={(event) =>
          transform.zoom === 1
            ? zoomBy(Math.max(2, 1 / scale), getOffsetFromCenter(event))
            : setTransform(FIT_TRANSFORM)
        }
      >
        <div
          className={styles.imageLayer}
          data-background={background}
          data-pixelated={!isVector && scale >= MIN_PIXELATED_SCALE}
          style={{
            width: image.width * scale,
            height: image.height * scale,
            transform: `translate(${transform.x}px, ${transform.y}px)`,
          }}
        >
          {loadedAssetId !== image.asset && <img src={getThumbnailUrl(image.asset, 256)} alt="" draggable={false} />}
          <img
            key={image.asset}
            src={getAssetUrl(image.asset)}
            alt={alt}
            draggable={false}
            onLoad={() => setLoadedAssetId(image.asset)}
          />
        </div>
      </div>
      <div className={styles.toolbar}>
        <SegmentedControl label="Background" options={BACKGROUND_LABELS} value={background} onChange={setBackground} />
        <IconButton icon={Minus} label="Zoom out" shortcut="−" onClick={() => zoomBy(1 / ZOOM_FACTOR)} />
        <output aria-label="Zoom">{Math.round(scale * 100)}%</output>
        <IconButton icon={Plus} label="Zoom in" shortcut="+" onClick={() => zoomBy(ZOOM_FACTOR)} />
        <Button variant="ghost" onClick={() => setTransform(FIT_TRANSFORM)}>
          Fit
        </Button>
        <Button variant="ghost" onClick={() => zoomBy(1 / scale)}>
          Actual size
        </Button>
      </div>
    </>
  );
}
