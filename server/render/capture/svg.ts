import { AppError } from "../../../src/core/errors";
import { DESKTOP } from "../../../src/core/iteration/capture";
import type { OpenTab } from "../browser/browser-pool";
import { getDocumentShellKey } from "../browser/static-page";
import { drawSvg, findMissingSvgFonts } from "../in-page/svg";

const EMPTY_PAGE_HTML = "<!doctype html><title>SVG</title>";
const EMBEDDED_SVG_PATTERN = /data:image\/svg\+xml;base64,([\w+/=]+)/g;

/** Returns `markup` stretched to `size` as a PNG, and the font families that Chromium had to substitute. */
export async function rasterizeSvg(
  openTab: OpenTab,
  markup: string,
  size: { width: number; height: number },
): Promise<{ png: Buffer; missingFonts: string[] }> {
  const tab = await openTab({ page: { html: EMPTY_PAGE_HTML }, purpose: "screenshot" });
  await tab.loadPage({ html: EMPTY_PAGE_HTML }, DESKTOP, { shellKey: getDocumentShellKey(EMPTY_PAGE_HTML) });
  const result = await tab.callFunction(drawSvg, markup, size.width, size.height);
  if ("error" in result) throw new AppError("invalid", `The SVG is damaged (${result.error}). Export it again.`);

  const missingFonts: string[] = [];
  for (const document of listSvgDocuments(markup)) {
    if (/<(text|foreignObject)[\s>]/.test(document))
      missingFonts.push(...(await tab.callFunction(findMissingSvgFonts, document)));
  }
  return { png: Buffer.from(result.png, "base64"), missingFonts: [...new Set(missingFonts)] };
}

/** Returns `markup` and every SVG that it embeds as an image. */
function listSvgDocuments(markup: string): string[] {
  const embeddedDocuments = [...markup.matchAll(EMBEDDED_SVG_PATTERN)].map(([, base64 = ""]) =>
    Buffer.from(base64, "base64").toString(),
  );
  return [markup, ...embeddedDocuments.flatMap(listSvgDocuments)];
}
