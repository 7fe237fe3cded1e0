import type { CDPSession } from "playwright";
import { loadStylesheet } from "../../css/page-resources";
import type { Element } from "../../markup";
import type { Site } from "../../site";
import { SOURCE_ATTRIBUTE, type SourcePage } from "../source/source-page";

/** A stylesheet of the rendered page that is in the site's source. */
export interface SourceSheet {
  id: string;
  path: string;
  text: string;
  /** The offset of `text` in the file. It is not 0 for a `<style>` element. */
  offset: number;
  /** Its `<link>` or `<style>`. Undefined if it is imported, or if a script added it. */
  owner?: Element;
}

interface SheetHeader {
  styleSheetId: string;
  frameId: string;
  sourceURL: string;
  ownerNode?: number;
  disabled: boolean;
}

/** Maps the stylesheets that Chromium has loaded to the site's files. */
export class SheetRegistry {
  readonly #headers = new Map<string, SheetHeader>();
  readonly #ownerIndexes = new Map<number, number>();
  #document?: { rootId: number; origin: string; frameId: string };

  constructor(private readonly cdp: CDPSession) {
    cdp.on("CSS.styleSheetAdded", ({ header }) => this.#headers.set(header.styleSheetId, header));
    cdp.on("CSS.styleSheetRemoved", ({ styleSheetId }) => this.#headers.delete(styleSheetId));
  }

  /** Returns the node id of the document. Tracking slows a load, so it starts only when styles are read. */
  async startTracking(): Promise<number> {
    if (this.#document) return this.#document.rootId;
    const [{ root }, { frameTree }] = await Promise.all([
      this.cdp.send("DOM.getDocument", { depth: 0 }),
      this.cdp.send("Page.getFrameTree"),
    ]);
    await this.cdp.send("CSS.enable");
    this.#document = { rootId: root.nodeId, origin: frameTree.frame.securityOrigin, frameId: frameTree.frame.id };
    return root.nodeId;
  }

  async stopTracking(): Promise<void> {
    if (!this.#document) return;
    this.#document = undefined;
    await Promise.all([this.cdp.send("CSS.disable"), this.cdp.send("DOM.disable")]);
    this.#headers.clear();
    this.#ownerIndexes.clear();
  }

  /** Returns the sheets that can be edited, with their current text in `site`. */
  async listSheets(site: Site, page: SourcePage): Promise<SourceSheet[]> {
    const headers = [...this.#headers.values()].filter(
      ({ disabled, frameId }) => !disabled && frameId === this.#document?.frameId,
    );
    const sheets = await Promise.all(headers.map((header) => this.#findSource(header, site, page)));
    return sheets.filter((sheet) => sheet !== undefined);
  }

  /** Returns the media queries of the sheets of other origins, whose rules the page cannot read. */
  async listRemoteMediaQueries(): Promise<string[]> {
    const isRemote = (url = ""): boolean => URL.canParse(url) && new URL(url).origin !== this.#document?.origin;
    const hasRemoteSheet = [...this.#headers.values()].some(({ sourceURL }) => isRemote(sourceURL));
    const { medias } = hasRemoteSheet ? await this.cdp.send("CSS.getMediaQueries") : { medias: [] };
    return medias.flatMap(({ sourceURL, text }) => (isRemote(sourceURL) ? text : []));
  }

  async #findSource(header: SheetHeader, site: Site, page: SourcePage): Promise<SourceSheet | undefined> {
    const { styleSheetId: id, sourceURL, ownerNode } = header;
    const owner = ownerNode === undefined ? undefined : page.elements[await this.#getOwnerIndex(ownerNode)];
    if (owner?.tagName === "style") {
      const { start, end } = page.getContentRange(owner);
      return { id, path: page.path, text: page.html.slice(start, end), offset: start, owner };
    }
    const url = URL.canParse(sourceURL) ? new URL(sourceURL) : undefined;
    const path = url && url.origin === this.#document?.origin ? site.findPath(url.pathname) : undefined;
    // A browser rejects a file that no longer has the hash in `integrity`.
    if (!path || path === page.path || (owner && page.getAttribute(owner, "integrity"))) return undefined;
    return { id, path, text: (await loadStylesheet(site, path)).text, offset: 0, owner };
  }

  async #getOwnerIndex(backendNodeId: number): Promise<number> {
    if (!this.#ownerIndexes.has(backendNodeId)) {
      const { attributes = [] } = (await this.cdp.send("DOM.describeNode", { backendNodeId })).node;
      const position = attributes.indexOf(SOURCE_ATTRIBUTE);
      this.#ownerIndexes.set(backendNodeId, position < 0 ? -1 : Number(attributes[position + 1]));
    }
    return this.#ownerIndexes.get(backendNodeId) as number;
  }
}
