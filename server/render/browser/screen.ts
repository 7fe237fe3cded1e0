import { DESKTOP, PHONE } from "../../../src/core/iteration/capture";
import type { Viewport } from "../../../src/core/iteration/viewport";

export interface Screen {
  width: number;
  height: number;
  scale?: number;
  isMobile?: boolean;
  isTransparent?: boolean;
  isDark?: boolean;
}

export const PHONE_SCREEN: Screen = { ...PHONE, isMobile: true };

/** Returns the screen that a capture uses at `width`, or else a desktop screen of that width. */
export function toScreen({ width, scheme }: Viewport): Screen {
  return { ...(width === PHONE.width ? PHONE_SCREEN : DESKTOP), width, isDark: scheme === "dark" };
}
