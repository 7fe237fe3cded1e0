import { DESKTOP, type Finding, PHONE } from "../../src/core/iteration/capture";
import type { OpenTab } from "../render/browser/browser-pool";
import type { Tab } from "../render/browser/tab";
import { createRuleReader } from "../render/capture/inspect-elements";
import type { PageWithFonts } from "../render/network/page-origin";
import type { ElementInspection, FindingInspection, WinningRule } from "../render/types";
import { sharp } from "../storage/assets/sharp";
import { StateSession, type StateTarget } from "./states/state-session";

type Box = ElementInspection["box"];
type FindingView = Pick<FindingInspection, "width" | "box" | "crop"> & { tab: Tab };

const CROP_MARGIN = 48;
const MAX_CROP_HEIGHT = 640;
/** A capture measures these on a phone, and its findings have no `width`. */
const PHONE_KINDS: readonly Finding["kind"][] = ["overflow", "tiny-text", "tap-target"];

/** Scrolls to the element of `selector`, and returns its box and the viewport in page coordinates. */
function locateElement(selector: string): { box: Box; viewport: Box } | null {
  const element = CSS.supports(`selector(${selector})`) ? document.querySelector(selector) : null;
  if (!element) return null;
  const { top, height: elementHeight } = element.getBoundingClientRect();
  if (top < 0 || top + elementHeight > innerHeight)
    scrollBy({ top: top - Math.max(100, (innerHeight - elementHeight) / 2), behavior: "instant" });
  const rect = element.getBoundingClientRect();
  const [x, y, width, height] = [rect.x + scrollX, rect.y + scrollY, rect.width, rect.height].map(Math.round);
  const viewport = { x: Math.round(scrollX), y: Math.round(scrollY), width: innerWidth, height: innerHeight };
  return { box: { x, y, width, height } as Box, viewport };
}

/** Returns the part of `viewport` around `box`. A layout's problem needs the whole width to be understood. */
function getCropArea(box: Box, viewport: Box, isFullWidth: boolean): Box {
  const x = isFullWidth ? viewport.x : Math.max(viewport.x, box.x - CROP_MARGIN);
  const y = Math.max(viewport.y, box.y - CROP_MARGIN);
  const right = Math.min(viewport.x + viewport.width, isFullWidth ? Infinity : box.x + box.width + CROP_MARGIN);
  const bottom = Math.min(viewport.y + viewport.height, box.y + box.height + CROP_MARGIN, y + MAX_CROP_HEIGHT);
  return { x, y, width: right - x, height: bottom - y };
}

/** Shows findings, each at its width and in its state. */
export class FindingViewer {
  #tab?: Tab;
  /** Identifies the width and state that the tab is in. */
  #viewKey = "";
  #hasClicked = false;

  constructor(
    private readonly openTab: OpenTab,
    private readonly page: PageWithFonts,
  ) {}

  async loadPage(width: number, target: StateTarget = {}): Promise<Tab> {
    const { state = "default", selector, triggerSelector = selector, isDark = state === "dark" } = target;
    const isInteractive = state !== "default" && state !== "dark";
    const viewKey = JSON.stringify([width, isDark, isInteractive && [state, triggerSelector]]);
    if (this.#tab && viewKey === this.#viewKey) return this.#tab;
    // A click can store a choice, such as a theme, which would outlast a reload.
    const tab =
      this.#tab && !this.#hasClicked ? this.#tab : await this.openTab({ page: this.page, purpose: "desktop" });
    [this.#tab, this.#viewKey, this.#hasClicked] = [tab, viewKey, state === "open"];
    await tab.loadPage(this.page, { ...DESKTOP, width, isDark });
    if (isInteractive) await (await StateSession.open(tab)).enterState(target);
    return tab;
  }

  /** Returns undefined if `finding` has no element in the page. `crop` is a JPEG in which the element is outlined. */
  async showFinding(finding: Finding): Promise<FindingView | undefined> {
    const { kind, selector, width = PHONE_KINDS.includes(kind) ? PHONE.width : DESKTOP.width } = finding;
    if (selector === undefined) return undefined;
    const tab = await this.loadPage(width, finding);
    const location = await tab.callFunction(locateElement, selector);
    if (!location) return undefined;
    const { box, viewport } = location;
    const area = getCropArea(box, viewport, kind !== "contrast");
    if (Math.min(box.width, box.height, area.width, area.height) <= 0) return { tab, width, box };
    const outline = `<svg xmlns="http://www.w3.org/2000/svg" width="${area.width}" height="${area.height}"><rect x="${box.x - area.x - 3}" y="${box.y - area.y - 3}" width="${box.width + 6}" height="${box.height + 6}" fill="none" stroke="#f0f" stroke-width="2" stroke-dasharray="6 4"/></svg>`;
    const screenshot = sharp(await tab.takeScreenshot(area, false));
    const crop = await screenshot
      .composite([{ input: Buffer.from(outline) }])
      .jpeg({ quality: 88, chromaSubsampling: "4:4:4" })
      .toBuffer();
    return { tab, width, box, crop };
  }
}

/** `StateSession` adds a rule that turns transitions off, which is in none of the site's files. */
function isSiteRule({ source, declarations }: WinningRule): boolean {
  return source !== "" || declarations.join() !== "transition: none !important";
}

/** Returns one entry for each of `findings`, which is undefined if it has no element in `page`. */
export async function inspectFindings(
  openTab: OpenTab,
  page: PageWithFonts,
  findings: readonly Finding[],
): Promise<(FindingInspection | undefined)[]> {
  const viewer = new FindingViewer(openTab, page);
  const inspections: (FindingInspection | undefined)[] = [];
  for (const finding of findings) {
    const { selector = "", relatedSelector } = finding;
    const view = await viewer.showFinding(finding);
    if (!view) {
      inspections.push(undefined);
      continue;
    }
    const { tab, ...fields } = view;
    const session = await tab.page.context().newCDPSession(tab.page);
    const readRules = await createRuleReader(session, tab.page.url());
    const rules = (await readRules(selector)).filter(isSiteRule);
    // A request can name any text as a selector, and the protocol rejects an invalid one.
    const relatedRules = await readRules(relatedSelector ?? `:has(> :is(${selector}))`).catch(() => []);
    inspections.push({
      ...fields,
      rules,
      relatedRules: relatedRules.filter((rule) => !rule.isInherited && isSiteRule(rule)),
    });
    await session.detach();
  }
  return inspections;
}
