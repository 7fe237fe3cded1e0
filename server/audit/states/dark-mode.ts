import { DESKTOP } from "../../../src/core/iteration/capture";
import { detectCssFeatures, listCssRules } from "../../render/in-page/css-rules";
import type { ServedPage } from "../../render/types";
import { getTextKey } from "../contrast/contrast-meter";
import type { StateSession } from "./state-session";

const MEDIA_FEATURE = "prefers-color-scheme";

/** Returns true if `page`, which the session has loaded in light mode at the desktop size, has a dark mode. */
export async function respondsToDarkMode({ tab, meter }: StateSession, { html, site }: ServedPage): Promise<boolean> {
  if (html.includes(MEDIA_FEATURE) || (await tab.callFunction(detectCssFeatures, listCssRules)).hasDarkTheme)
    return true;
  for (const urlPath of tab.recorder.requestedUrlPaths) {
    const file = /\.m?js$/.test(urlPath) ? await site?.serve(urlPath) : undefined;
    if (file && "body" in file && file.body.includes(MEDIA_FEATURE)) return true;
  }
  // `color-scheme`, and the rules of a stylesheet from another origin, show only in their effect.
  async function getTextStyles(isDark: boolean): Promise<string> {
    await tab.emulateScreen({ ...DESKTOP, isDark });
    return (await meter.listTexts()).map(getTextKey).join();
  }
  return (await getTextStyles(true)) !== (await getTextStyles(false));
}
