import type { RemoteHandle } from "../../render/browser/remote-call";
import type { Tab } from "../../render/browser/tab";
import { sharp } from "../../storage/assets/sharp";
import type { PixelStage } from "./in-page/pixel-stage";
import type { PixelCheck } from "./in-page/types";

/** The smallest change of a color channel that counts. Less than `prominent` is a watermark, which does not disturb. */
const MIN_DIFFERENCES = { visible: 12, prominent: 40 };
const MIN_PIXEL_COUNT = 4;
/** A cover hides its target if at most this fraction of the target's pixels remains visible. */
const MAX_VISIBLE_RATIO = 0.7;

async function countDifferentPixels(firstPng: Buffer, secondPng: Buffer, minDifference: number): Promise<number> {
  if (firstPng.equals(secondPng)) return 0;
  const decodePixels = (png: Buffer): Promise<Buffer> => sharp(png).removeAlpha().raw().toBuffer();
  const [first, second] = await Promise.all([decodePixels(firstPng), decodePixels(secondPng)]);
  const isChannelDifferent = (index: number): boolean =>
    Math.abs((first[index] ?? 0) - (second[index] ?? 0)) >= minDifference;
  let pixelCount = 0;
  for (let index = 0; index < first.length; index += 3)
    if (isChannelDifferent(index) || isChannelDifferent(index + 1) || isChannelDifferent(index + 2)) pixelCount++;
  return pixelCount;
}

/** Returns true if screenshots bear out `check`. */
export async function confirmInPixels(
  tab: Tab,
  stage: RemoteHandle<PixelStage>,
  check: RemoteHandle<PixelCheck>,
): Promise<boolean> {
  const { area, expected } = await tab.callFunction(
    (stage: PixelStage, check: PixelCheck) => ({ area: stage.prepare(check), expected: check.expected }),
    stage,
    check,
  );
  async function captureWithout(...keys: ("target" | "cover")[]): Promise<Buffer> {
    await tab.callFunction(
      (stage: PixelStage, check: PixelCheck, keys: ("target" | "cover")[]) =>
        stage.setHidden(keys.map((key) => check[key])),
      stage,
      check,
      keys,
    );
    return tab.takeScreenshot(area, true);
  }
  try {
    const original = await tab.takeScreenshot(area, true);
    if (expected === "scrolls") {
      const distance = await tab.callFunction(
        (stage: PixelStage, check: PixelCheck) => stage.scrollSideways(check),
        stage,
        check,
      );
      return !original.equals(await tab.takeScreenshot({ ...area, x: area.x + distance }, true));
    }
    const minDifference = MIN_DIFFERENCES[expected === "visible" ? "visible" : "prominent"];
    const visibleCount = await countDifferentPixels(original, await captureWithout("target"), minDifference);
    if (expected !== "covered") return visibleCount >= MIN_PIXEL_COUNT;
    const totalCount = await countDifferentPixels(
      await captureWithout("cover"),
      await captureWithout("cover", "target"),
      minDifference,
    );
    return totalCount >= MIN_PIXEL_COUNT && visibleCount <= totalCount * MAX_VISIBLE_RATIO;
  } finally {
    await tab.callFunction((stage: PixelStage) => stage.restore(), stage);
  }
}
