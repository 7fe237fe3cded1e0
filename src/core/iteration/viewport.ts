import { z } from "zod";
import { AUDIT_WIDTHS } from "../audit";
import { DESKTOP, PHONE, type Width } from "./capture";
import type { ElementComment } from "./settings";

export const colorSchemeSchema = z.enum(["light", "dark"]);
export type ColorScheme = z.output<typeof colorSchemeSchema>;

export const SCHEME_LABELS: Record<ColorScheme, string> = { light: "Light", dark: "Dark" };

/** The conditions in which a page is shown. */
export interface Viewport {
  width: number;
  scheme: ColorScheme;
}

export const DEFAULT_VIEWPORT: Viewport = { width: DESKTOP.width, scheme: "light" };

/** The viewport widths of a capture's screenshots. */
export const CAPTURE_WIDTHS: Record<Width, number> = { desktop: DESKTOP.width, phone: PHONE.width };

const MAX_PHONE_WIDTH = 599;

export function getDeviceClass(width: number): Width {
  return width <= MAX_PHONE_WIDTH ? "phone" : "desktop";
}

/** Returns the viewport in which `comment` was created. */
export function getCommentViewport({ width, viewportWidth, isDark }: ElementComment): Viewport {
  return { width: viewportWidth ?? CAPTURE_WIDTHS[width], scheme: isDark ? "dark" : "light" };
}

/** The inverse of `getCommentViewport`. It omits default values, because a comment is part of a request's key. */
export function toCommentViewport({
  width,
  scheme,
}: Viewport): Pick<ElementComment, "width" | "viewportWidth" | "isDark"> {
  const deviceClass = getDeviceClass(width);
  return {
    width: deviceClass,
    ...(width !== CAPTURE_WIDTHS[deviceClass] && { viewportWidth: width }),
    ...(scheme === "dark" && { isDark: true }),
  };
}

export function clampWidth(width: number): number {
  return Math.min(AUDIT_WIDTHS.max, Math.max(AUDIT_WIDTHS.min, Math.round(width)));
}
