import pixelmatch from "pixelmatch";
import { type ReactElement, useEffect, useRef, useState } from "react";
import { toErrorInfo } from "../../../core/errors";
import styles from "./Dialogs.module.css";

const DIFF_COLOR: [number, number, number] = [235, 30, 110];

async function loadBitmap(url: string): Promise<ImageBitmap> {
  return createImageBitmap(await (await fetch(url)).blob());
}

/** Returns the bitmap's pixels, padded to `width` and `height` so that an added region counts as changed. */
function readPixels(bitmap: ImageBitmap, width: number, height: number): Uint8ClampedArray {
  const context = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return context.getImageData(0, 0, width, height).data;
}

async function compareScreenshots(
  beforeUrl: string,
  afterUrl: string,
): Promise<{ diffImage: ImageData; changedRatio: number }> {
  const [before, after] = await Promise.all([loadBitmap(beforeUrl), loadBitmap(afterUrl)]);
  const [width, height] = [Math.max(before.width, after.width), Math.max(before.height, after.height)];
  const [beforePixels, afterPixels] = [readPixels(before, width, height), readPixels(after, width, height)];
  const diffImage = new ImageData(width, height);
  const options = {
    threshold: 0.02,
    includeAA: true,
    alpha: 0.25,
    diffColor: DIFF_COLOR,
  };
  return {
    diffImage,
    changedRatio: pixelmatch(afterPixels, beforePixels, diffImage.data, width, height, options) / (width * height),
  };
}

/**
 * Returns the relative offset of the first changed pixel, from 0 to 1. Unchanged pixels are gray, so red equals green.
 */
function getFirstChangeOffset({ data }: ImageData): number {
  for (let byteIndex = 0; byteIndex < data.length; byteIndex += 4)
    if (data[byteIndex] !== data[byteIndex + 1]) return byteIndex / data.length;
  return 0;
}

function formatChangedRatio(changedRatio: number): string {
  if (changedRatio === 0) return "No pixel changed visibly.";
  return `${changedRatio < 0.001 ? "Under 0.1" : (changedRatio * 100).toFixed(1)}% of the pixels changed, shown in pink.`;
}

export function ChangedPixels({ beforeUrl, afterUrl }: { beforeUrl: string; afterUrl: string }): ReactElement {
  const canvasRef = useRef<HTMLCanvasElement>(null);
  const [statusText, setStatusText] = useState("Comparing…");
  useEffect(() => {
    compareScreenshots(beforeUrl, afterUrl).then(
      ({ diffImage, changedRatio }) => {
        if (!canvasRef.current) return;
        Object.assign(canvasRef.current, { width: diffImage.width, height: diffImage.height });
        canvasRef.current.getContext("2d")?.putImageData(diffImage, 0, 0);
        const scrollContainer = canvasRef.current.parentElement as HTMLElement;
        scrollContainer.scrollTop =
          getFirstChangeOffset(diffImage) * scrollContainer.scrollHeight - scrollContainer.clientHeight / 3;
        setStatusText(formatChangedRatio(changedRatio));
      },
      (error) => setStatusText(toErrorInfo(error).message),
    );
  }, [beforeUrl, afterUrl]);
  return (
    <>
      <p className={styles.caption} role="status">
        {statusText}
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable for keyboard users */}
      <section className={styles.pixelDiff} aria-label="Changed pixels" tabIndex={0}>
        <canvas ref={canvasRef} />
      </section>
    </>
  );
}
