import type { CDPSession } from "playwright";
import type { ElementState, SourceLocation } from "../../../src/core/editing/patch";
import { truncateText } from "../../../src/core/format";
import { DESKTOP } from "../../../src/core/iteration/capture";
import type { Tab } from "../../render/browser/tab";
import type { ServedSite } from "../../render/types";
import type { Element } from "../markup";
import type { Site } from "../site";
import { type RenderedElement, selectTarget } from "./in-page/elements";
import { disableTransitions } from "./in-page/styles";
import { createUnmappedRefusal, PatchRefusal } from "./refusal";
import { createTemplateMasks } from "./source/css-declarations";
import { writeEdits } from "./source/site-source";
import { SOURCE_ATTRIBUTE, SourcePage } from "./source/source-page";
import { flattenSegments } from "./source/text-diff";
import { applyEdits, type FileEdit, type TextEdit } from "./source/text-edits";
import { SheetRegistry } from "./style/sheet-registry";

/** How a page is rendered. */
export interface View {
  path: string;
  width: number;
  isDark: boolean;
}

/** The element that a patch edits. */
export interface Target extends RenderedElement {
  /** Undefined if a script or the parser created the element. */
  source?: Element;
  /** Its text, as a text patch takes it. */
  text: string;
  /** Names it in a message, such as `“Book now”` or `the section with “Prices”`. */
  label: string;
}

export interface AppliedPatch {
  summary: string;
  locations: SourceLocation[];
}

export const TARGET_SELECTOR = "[data-burnish-target]";
const MAX_LABEL_LENGTH = 40;
const TEXT_TAG_PATTERN = /^(p|h\d|a|button|label|span|blockquote)$/;
export const NOUNS_BY_TAG: Partial<Record<string, string>> = {
  a: "link",
  p: "text",
  span: "text",
  li: "item",
  ul: "list",
  ol: "list",
  img: "image",
  div: "block",
  dt: "term",
  dd: "text",
  td: "cell",
  th: "cell",
};
const FORCED_PSEUDO_CLASSES = {
  hover: { target: ["hover"], ancestor: ["hover"] },
  focus: { target: ["focus", "focus-visible", "focus-within"], ancestor: ["focus-within"] },
};

export function getSourceSelector(sourceIndex: number | string): string {
  return `[${SOURCE_ATTRIBUTE}="${sourceIndex}"]`;
}

/** Names an element by its text, and a container by its kind and its first text. */
function createLabel({ segments, tagName, attributes }: RenderedElement): string {
  const quoteText = (text: string): string => `“${truncateText(text.replace(/\s+/g, " ").trim(), MAX_LABEL_LENGTH)}”`;
  const [firstText = attributes.alt, secondText] = segments.flatMap(({ text }) => text.trim() || []);
  const isContainer = secondText !== undefined && !TEXT_TAG_PATTERN.test(tagName);
  if (firstText && !isContainer)
    return quoteText(
      segments
        .map(({ text }) => text)
        .join("")
        .trim() || firstText,
    );
  const noun = /^(section|article|header|footer|form|table|button)$/.test(tagName)
    ? tagName
    : (NOUNS_BY_TAG[tagName] ?? "block");
  return firstText ? `the ${noun} with ${quoteText(firstText)}` : `the ${noun}`;
}

export function createSourceRefusal({ label }: Target): PatchRefusal {
  return createUnmappedRefusal(`A script or the browser adds ${label} to the page`);
}

/** Returns the source of `target`, or throws a refusal. */
export function requireSource(target: Target): Element {
  if (target.source) return target.source;
  throw createSourceRefusal(target);
}

function listTemplateMasks(page: SourcePage): TextEdit[] {
  if (!page.html.includes("{{")) return [];
  return page.elements.flatMap((element) => {
    const isStyle = element.tagName === "style";
    const range = isStyle ? page.getContentRange(element) : page.getAttribute(element, "style")?.valueRange;
    if (!range) return [];
    return createTemplateMasks(page.html.slice(range.start, range.end)).map(({ start, end, text }) => ({
      start: range.start + start,
      end: range.start + end,
      text,
    }));
  });
}

/**
 * A site that is being edited, and a tab that shows one of its pages. Each start tag is served with its index, so an
 * element maps to its source wherever scripts have moved it. Scripts are suspended once the page has loaded.
 */
export class EditSession {
  /** The source of the page in the tab. */
  page!: SourcePage;
  readonly sheets: SheetRegistry;
  /** Undefined if the tab does not show the current `site`. */
  #view?: View;
  #width = 0;
  #forcedNodeIds: number[] = [];

  private constructor(
    public site: Site,
    readonly tab: Tab,
    readonly cdp: CDPSession,
  ) {
    this.sheets = new SheetRegistry(cdp);
  }

  /** Runs `job`, and then restores the state of `tab` that a reset does not. */
  static async run<Result>(tab: Tab, site: Site, job: (session: EditSession) => Promise<Result>): Promise<Result> {
    const session = new EditSession(site, tab, await tab.page.context().newCDPSession(tab.page));
    const result = await job(session);
    await session.cdp.send("Emulation.setScriptExecutionDisabled", { value: false });
    await session.cdp.detach();
    return result;
  }

  /** Loads the page of `view`, unless the tab already shows it. */
  async showView(view: View): Promise<void> {
    if (JSON.stringify(view) === JSON.stringify(this.#view)) return this.setWidth(view.width);
    const { tab, cdp } = this;
    await Promise.all([
      this.#parsePage(view.path),
      this.sheets.stopTracking(),
      cdp.send("Emulation.setScriptExecutionDisabled", { value: false }),
    ]);
    const html = applyEdits(this.page.html, [...this.page.createMarkers(), ...listTemplateMasks(this.page)]);
    await tab.loadPage(
      { html, path: view.path, site: this.#createServedSite() },
      { ...DESKTOP, width: view.width, isDark: view.isDark },
    );
    await cdp.send("Emulation.setScriptExecutionDisabled", { value: true });
    await tab.callFunction(disableTransitions);
    this.#forcedNodeIds = [];
    this.#view = view;
    this.#width = view.width;
  }

  /** Resizes the viewport until the next `showView`. */
  async setWidth(width: number): Promise<void> {
    if (width !== this.#width) await this.tab.emulateScreen({ ...DESKTOP, width, isDark: this.#view?.isDark });
    this.#width = width;
  }

  /** Makes the first match of `selector` the element that in-page functions refer to. */
  async findTarget(selector: string): Promise<Target | undefined> {
    const element = await this.tab.callFunction(selectTarget, selector);
    if (!element) return undefined;
    const { text } = flattenSegments(element.segments, element.isPreformatted);
    return { ...element, source: this.page.elements[element.sourceIndex ?? -1], text, label: createLabel(element) };
  }

  async requireTarget(selector: string): Promise<Target> {
    const target = await this.findTarget(selector);
    if (target) return target;
    throw new PatchRefusal("not-found", `No element of “${this.page.path}” matches the selector “${selector}”.`);
  }

  /** Puts the target into `state`, and returns its node id in the DevTools protocol. */
  async forceState(state: ElementState): Promise<number> {
    const { cdp } = this;
    const rootId = await this.sheets.startTracking();
    const forcePseudoClasses = (nodeId: number, forcedPseudoClasses: string[]): Promise<unknown> =>
      cdp.send("CSS.forcePseudoState", { nodeId, forcedPseudoClasses });
    await Promise.all(this.#forcedNodeIds.splice(0).map((nodeId) => forcePseudoClasses(nodeId, [])));
    const { nodeId } = await cdp.send("DOM.querySelector", { nodeId: rootId, selector: TARGET_SELECTOR });
    if (state !== "hover" && state !== "focus") return nodeId;
    const { nodeIds } = await cdp.send("DOM.querySelectorAll", {
      nodeId: rootId,
      selector: `:has(${TARGET_SELECTOR})`,
    });
    const { target, ancestor } = FORCED_PSEUDO_CLASSES[state];
    await Promise.all([
      forcePseudoClasses(nodeId, target),
      ...nodeIds.map((ancestorId) => forcePseudoClasses(ancestorId, ancestor)),
    ]);
    this.#forcedNodeIds = [nodeId, ...nodeIds];
    return nodeId;
  }

  /** Waits until a stylesheet that was replaced in the tab has loaded its imports again. */
  async waitForImports(): Promise<void> {
    do await this.tab.evaluate("document.documentElement.offsetWidth");
    while (await this.tab.recorder.waitForNetworkIdle());
  }

  /** Replaces `site`. The next `showView` loads the page again. */
  setSite(site: Site): void {
    if (site.listChangedPaths(this.site).length > 0) this.#view = undefined;
    this.site = site;
  }

  /** Applies `edits` to `site`. With `isLive`, the caller makes the same change in the tab, so no load is needed. */
  async writeEdits(edits: readonly FileEdit[], isLive = false): Promise<SourceLocation[]> {
    const { site, locations } = await writeEdits(this.site, edits);
    if (!isLive) this.setSite(site);
    else {
      this.site = site;
      await this.#parsePage(this.page.path);
    }
    return locations;
  }

  async #parsePage(path: string): Promise<void> {
    const { html } = await this.site.getPage(path);
    if (this.page?.html !== html || this.page.path !== path) this.page = new SourcePage(path, html);
  }

  /** Serves the current `site`, because a stylesheet that is replaced in the tab requests its imports again. */
  #createServedSite(): ServedSite {
    return {
      files: this.site.files,
      findPath: (urlPath) => this.site.findPath(urlPath),
      serve: async (urlPath) => {
        const file = await this.site.serve(urlPath);
        if (!file || !("body" in file) || !file.contentType.startsWith("text/css") || !file.body.includes("{{"))
          return file;
        const css = await this.site.readText(file.path);
        const body = Buffer.from(applyEdits(css, createTemplateMasks(css)));
        return { ...file, body, contentType: "text/css; charset=utf-8" };
      },
    };
  }
}
