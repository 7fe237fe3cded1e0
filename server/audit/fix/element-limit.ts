import { AppError } from "../../../src/core/errors";
import { formatCount } from "../../../src/core/format";
import { DESKTOP } from "../../../src/core/iteration/capture";
import type { Tab } from "../../render/browser/tab";
import type { Renderer, ServedPage } from "../../render/types";

/** Above this count, the layout after each trial would exceed the render timeout in total. */
const MAX_ELEMENTS = 15_000;

/** Throws a `limit` error if the page in `tab` has too many elements for the built-in fixer. */
export async function assertElementCount(tab: Tab): Promise<void> {
  const elementCount = await tab.callFunction(() => document.querySelectorAll("body :not(svg *)").length);
  if (elementCount <= MAX_ELEMENTS) return;
  throw new AppError(
    "limit",
    `The built-in fixer accepts pages of up to ${formatCount(MAX_ELEMENTS, "element")}, and this one has ${elementCount.toLocaleString("en")}. Use a shorter version of it.`,
  );
}

/** Refuses a page that is too large before its audit, which would take minutes. A page with few tags is not loaded. */
export async function assertFixable(page: ServedPage, renderer: Renderer, signal: AbortSignal): Promise<void> {
  if ((page.html.match(/<[a-z]/gi)?.length ?? 0) <= MAX_ELEMENTS) return;
  await renderer.runInTab(page, (tab) => tab.loadPage(page, DESKTOP).then(() => assertElementCount(tab)), signal);
}
