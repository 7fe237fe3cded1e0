import { Undo2 } from "lucide-react";
import { type CSSProperties, type PointerEvent, type ReactElement, useEffect, useRef, useState } from "react";
import { api } from "../../../client/api";
import { getAssetUrl } from "../../../client/assets";
import type { AssetRef, ImageValue } from "../../../core/values";
import { Button, IconButton } from "../../../ui/Button";
import { Dialog } from "../../../ui/Dialog";
import { SegmentedControl } from "../../../ui/form";
import { showErrorToast } from "../../../ui/toast";
import { Thumbnail } from "../../results/Thumbnail";
import type { RelativePoint } from "./crop-area";
import styles from "./Mask.module.css";
import { exportMask, loadMask, paintStrokes, type Stroke } from "./mask-canvas";

const MAX_CANVAS_EDGE_PX = 2048;

interface MaskDialogProps {
  image: ImageValue;
  mask: AssetRef | undefined;
  onChange(mask: AssetRef | undefined): void;
  onClose(): void;
}

export function MaskDialog({ image, mask, onChange, onClose }: MaskDialogProps): ReactElement {
  const scale = Math.min(1, MAX_CANVAS_EDGE_PX / Math.max(image.width, image.height));
  const [width, height] = [Math.ceil(image.width * scale), Math.ceil(image.height * scale)];
  const [canvas, setCanvas] = useState<HTMLCanvasElement | null>(null);
  const cursorRef = useRef<HTMLDivElement>(null);
  const [initialMask, setInitialMask] = useState<HTMLCanvasElement>();
  const [strokes, setStrokes] = useState<Stroke[]>([]);
  const [tool, setTool] = useState<"brush" | "erase">("brush");
  const [brushSize, setBrushSize] = useState(56);
  const maskAssetId = mask?.asset;

  useEffect(() => {
    if (maskAssetId) loadMask(getAssetUrl(maskAssetId), { width, height }).then(setInitialMask, showErrorToast);
  }, [maskAssetId, width, height]);
  useEffect(() => {
    if (canvas) paintStrokes(canvas, initialMask, strokes);
  }, [canvas, initialMask, strokes]);

  const getCanvasScale = (): number => width / (canvas?.clientWidth ?? width);
  const getCanvasPoint = ({ nativeEvent }: PointerEvent): RelativePoint => ({
    x: nativeEvent.offsetX * getCanvasScale(),
    y: nativeEvent.offsetY * getCanvasScale(),
  });
  const undoStroke = (): void => setStrokes(strokes.slice(0, -1));

  function handlePointerDown(event: PointerEvent): void {
    event.currentTarget.setPointerCapture(event.pointerId);
    const point = getCanvasPoint(event);
    // Add a second point, because a zero-length line draws nothing and a single click must draw a dot.
    setStrokes([
      ...strokes,
      {
        isEraser: tool === "erase",
        size: brushSize * getCanvasScale(),
        points: [point, { ...point, x: point.x + 0.1 }],
      },
    ]);
  }

  function handlePointerMove(event: PointerEvent): void {
    cursorRef.current?.style.setProperty("translate", `${event.nativeEvent.offsetX}px ${event.nativeEvent.offsetY}px`);
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const point = getCanvasPoint(event);
    setStrokes((previousStrokes) =>
      previousStrokes.map((stroke) =>
        stroke === previousStrokes.at(-1) ? { ...stroke, points: [...stroke.points, point] } : stroke,
      ),
    );
  }

  /** Runs however the dialog is closed, so that no strokes are lost. The workflow's Undo reverts the saved mask. */
  async function saveAndClose(): Promise<void> {
    if (canvas && strokes.length > 0) {
      const png = await exportMask(canvas);
      onChange(png ? { asset: (await api.uploadAsset({ body: png, name: "mask.png" })).asset } : undefined);
    }
    onClose();
  }
  const handleClose = (): void => void saveAndClose().catch(showErrorToast);

  const actions = (
    <>
      <SegmentedControl label="Tool" options={{ brush: "Brush", erase: "Erase" }} value={tool} onChange={setTool} />
      <input
        type="range"
        className={styles.brushSizeSlider}
        aria-label="Brush size"
        min={4}
        max={240}
        value={brushSize}
        onChange={(event) => setBrushSize(event.target.valueAsNumber)}
      />
      <IconButton icon={Undo2} label="Undo the last stroke" disabled={strokes.length === 0} onClick={undoStroke} />
      <Button variant="primary" onClick={handleClose}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog
      title="Brush over what may change"
      size="full"
      actions={actions}
      onClose={handleClose}
      onKeyDown={(event) => (event.metaKey || event.ctrlKey) && event.key === "z" && undoStroke()}
    >
      <div className={styles.viewport}>
        <div className={styles.canvasContainer} style={{ "--ratio": width / height } as CSSProperties}>
          <Thumbnail value={image} width={1024} alt="The image to edit" />
          <canvas
            ref={setCanvas}
            width={width}
            height={height}
            onPointerDown={handlePointerDown}
            onPointerMove={handlePointerMove}
          />
          <div
            ref={cursorRef}
            className={styles.brushCursor}
            style={{ width: brushSize, height: brushSize, margin: -brushSize / 2 }}
          />
        </div>
      </div>
    </Dialog>
  );
}
