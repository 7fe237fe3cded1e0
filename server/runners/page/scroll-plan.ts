import { MOTION_DELAY_MS } from "../../images/encode-animation";
import type { ScrollPosition } from "../../render/capture/screens";

/** With `FRAMES_PER_MOVE`, this many screens stay within `MAX_FRAME_COUNT`. */
export const MAX_SCREEN_COUNT = 20;
const FRAMES_PER_MOVE = 15;
/** A page that scrolls by fewer pixels than this has only a stray margin below its first screen. */
const MIN_DISTANCE = 16;

/** Returns the frames of a scroll that eases from one screen to the next, and holds each for `holdMs`. */
export function planScroll(
  { distance, screenHeight }: { distance: number; screenHeight: number },
  maxScreenCount: number,
  holdMs: number,
): ScrollPosition[] {
  const totalDistance = distance < MIN_DISTANCE ? 0 : Math.min(distance, (maxScreenCount - 1) * screenHeight);
  const moveCount = Math.ceil(totalDistance / screenHeight);
  const positions = [{ top: 0, delayMs: holdMs }];
  for (let move = 0; move < moveCount; move++) {
    for (let frame = 1; frame <= FRAMES_PER_MOVE; frame++) {
      const progress = (1 - Math.cos((Math.PI * frame) / FRAMES_PER_MOVE)) / 2;
      positions.push({
        top: Math.round(((move + progress) / moveCount) * totalDistance),
        delayMs: frame === FRAMES_PER_MOVE ? holdMs : MOTION_DELAY_MS,
      });
    }
  }
  return positions;
}
