import type { CDPSession } from "playwright";

/**
 * Returns true if a screenshot can extend below the viewport without `captureBeyondViewport`. That option briefly
 * resizes the viewport to 1 × 1 px, which flips media queries, starts transitions and runs resize listeners. A browser
 * that honors the launch setting `mainFrameClipsContent=false` does not need it. `session` must be on a blank page.
 */
export async function canCaptureUnclipped(session: CDPSession): Promise<boolean> {
  const expression = 'document.body.style.cssText = "margin:0;height:9000px;border-left:9px solid red"';
  await session.send("Runtime.evaluate", { expression });
  const capturePixel = async (y: number): Promise<string> =>
    (await session.send("Page.captureScreenshot", { clip: { x: 0, y, width: 1, height: 1, scale: 1 } })).data;
  return (await capturePixel(0)) === (await capturePixel(8_000));
}
