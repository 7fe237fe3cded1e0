import type { Json } from "../../../src/core/values";
import { findOverflowingText } from "../../audit/in-page/overflowing-text";
import { shrinkText } from "../../audit/in-page/shrink-text";
import { loadPageAtSize } from "../../render/capture/screenshot";
import { buildSelector } from "../../render/in-page/selector";
import type { Renderer, Size } from "../../render/types";
import { Markup } from "../../sites/markup";
import type { SitePage } from "../../sites/site";

function listTexts(data: Json): string[] {
  if (data === null) return [];
  return typeof data === "object" ? Object.values(data).flatMap(listTexts) : [String(data)];
}

/** Returns `page` with a style element that makes the texts of `row` fit, or undefined if no smaller size helps. */
export async function shrinkToFit(
  renderer: Renderer,
  page: SitePage,
  row: Json,
  size: Size,
  signal: AbortSignal,
): Promise<SitePage | undefined> {
  const rules = await renderer.runInTab(
    page,
    async (tab) => {
      const { height } = await loadPageAtSize(async () => tab, page, { ...size, scale: 1 });
      return tab.callFunction(shrinkText, listTexts(row), height !== undefined, findOverflowingText, buildSelector);
    },
    signal,
  );
  if (rules.length === 0) return undefined;
  const markup = new Markup(page.html);
  markup.appendToHead(`<style data-burnish="fit">\n${rules.join("\n")}\n</style>\n`);
  return page.withHtml(markup.toString());
}
