import { posix } from "node:path";
import type { DefaultTreeAdapterTypes as Tree } from "parse5";
import { type Element, Markup, type Span } from "../../sites/markup";
import { rewriteCssUrls } from "../../sites/references";
import type { Site } from "../../sites/site";
import { toRequestPath } from "../../sites/urls";

export type Node = Tree.ChildNode;

export interface SourceEdit extends Span {
  text: string;
}

const URL_ATTRIBUTE_PATTERN = /^((xlink:)?href|(data-)?src|action|poster|data|background)$/;
const REGION_ROLE_PATTERN = /^(banner|contentinfo|navigation)$/;
const REGION_NAME_PATTERN =
  /^((site|page|main|top|global)[-_]?)?(header|footer|nav|navbar|navigation|menu|sidebar|topbar|copyright)([-_]?wrap(per)?)?$/i;
const STATE_CLASS_PATTERN = /(^|[-_])(active|current|selected)($|[-_])/i;

export function isElement(node: Node): node is Element {
  return "tagName" in node;
}

export function getAttribute(element: Element, name: string): string | undefined {
  return element.attrs.find((attribute) => attribute.name === name)?.value;
}

function getClasses(element: Element): string[] {
  return getAttribute(element, "class")?.match(/\S+/g) ?? [];
}

export function getParent({ parentNode }: Node): Element | undefined {
  return parentNode && "tagName" in parentNode ? parentNode : undefined;
}

/** Returns the text of a text or comment node, with its whitespace collapsed. */
export function getNodeText(node: Node): string {
  const text = "value" in node ? node.value : "data" in node ? `<!--${node.data}-->` : "";
  return text.replace(/\s+/g, " ").trim();
}

/** Returns the child nodes, without those that are only whitespace. */
export function getChildren(element: Element): Node[] {
  const { childNodes } = "content" in element ? (element as Tree.Template).content : element;
  return childNodes.filter((node) => isElement(node) || getNodeText(node) !== "");
}

/** Returns `root` and its descendant elements in document order. With `shouldSkip`, omits the matching subtrees. */
export function listElements(root: Node, shouldSkip?: (element: Element) => boolean): Element[] {
  const elements: Element[] = [];
  for (const stack = [root]; stack.length > 0; ) {
    const node = stack.pop() as Node;
    if (!isElement(node) || shouldSkip?.(node)) continue;
    elements.push(node);
    for (const child of getChildren(node).reverse()) stack.push(child);
  }
  return elements;
}

/** Returns the link that `element` is, or that it wraps as a menu item, and how many levels down it is. */
export function findItemLink(element: Element): { link: Element; depth: number } | undefined {
  let candidate: Element | undefined = element;
  for (let depth = 0; candidate && depth <= 2; depth++) {
    if (candidate.tagName === "a") return { link: candidate, depth };
    candidate = getChildren(candidate).find(isElement);
  }
  return undefined;
}

/** Returns the classes that mark `element` as the menu item of the current page. */
export function getStateClasses(element: Element): string[] {
  const stateClasses = getClasses(element).filter((name) => STATE_CLASS_PATTERN.test(name));
  return stateClasses.length > 0 && findItemLink(element) ? stateClasses : [];
}

export function getStyleClasses(element: Element): string[] {
  const stateClasses = getStateClasses(element);
  return getClasses(element).filter((name) => !stateClasses.includes(name));
}

/** Applies `mapUrl` to each URL in the value of the attribute `name`. */
export function mapAttributeUrls(name: string, value: string, mapUrl: (url: string) => string): string {
  if (name === "style") return mapCssUrls(value, mapUrl);
  if (!name.endsWith("srcset")) return URL_ATTRIBUTE_PATTERN.test(name) ? mapUrl(value) : value;
  return value.replace(/([^\s,]\S*[^\s,])([^,]*)/g, (_, url: string, descriptor: string) => mapUrl(url) + descriptor);
}

export function mapCssUrls(css: string, mapUrl: (url: string) => string): string {
  return rewriteCssUrls(css, (url) => {
    const mappedUrl = mapUrl(url);
    return mappedUrl === url ? undefined : `'${mappedUrl.replace(/['\\]/g, "\\$&")}'`;
  });
}

/** Returns whether `element` is a header, a footer or navigation of the page, as opposed to those of an article. */
export function isRegion(element: Element): boolean {
  if (/^(body|a|button|span|li)$/.test(element.tagName) || !element.sourceCodeLocation) return false;
  const isNamedRegion = (name: string | undefined): boolean => REGION_NAME_PATTERN.test(name ?? "");
  if (isNamedRegion(getAttribute(element, "id")) || REGION_ROLE_PATTERN.test(getAttribute(element, "role") ?? ""))
    return true;
  if (![element.tagName, ...getClasses(element)].some(isNamedRegion)) return false;
  for (let parent = getParent(element); parent; parent = getParent(parent))
    if (/^(article|section|blockquote)$/.test(parent.tagName) && !isRegion(parent)) return false;
  return true;
}

/** A page, parsed so that its markup can be compared with that of pages in other directories. */
export class ParsedPage {
  readonly markup: Markup;
  readonly root: Element;
  readonly head: Element;
  readonly body: Element;
  /** The outermost headers, footers and navigation. */
  readonly regions: Element[] = [];
  /** The elements of the body that are in no region. */
  readonly contentElements: Element[];
  /** The path that relative URLs resolve against. */
  readonly basePath: string;

  constructor(
    private readonly site: Site,
    readonly path: string,
    html: string,
  ) {
    this.markup = new Markup(html);
    const findElement = (tagName: string): Element | undefined =>
      this.markup.elements.find((element) => element.tagName === tagName);
    // The parser creates `html` and `head` for any input, and `body` unless the page is a frameset.
    this.root = findElement("html") as Element;
    this.head = findElement("head") as Element;
    this.body = findElement("body") ?? this.root;
    this.contentElements = listElements(this.body, (element) => isRegion(element) && this.regions.push(element) > 0);
    const base = findElement("base");
    const baseUrl = base && getAttribute(base, "href");
    this.basePath = baseUrl ? (toRequestPath(baseUrl, path) ?? "/").slice(1) : path;
  }

  /** Returns a key that is equal for all spellings of an address. `sourcePath#id` has the key of `#id`. */
  getUrlKey(url: string, sourcePath: string): string {
    const requestPath = toRequestPath(url, this.basePath);
    if (requestPath === undefined) return this.markup.restorePayloads(url);
    const filePath = this.site.resolveUrl(url, this.basePath) ?? requestPath;
    const suffix = /[?#].*/s.exec(url)?.[0] ?? "";
    return filePath === sourcePath && suffix.startsWith("#") ? suffix : filePath + suffix;
  }

  /** Returns the relative `url` as `page` must spell it. Any other URL is returned as it is. */
  rebaseUrl(url: string, page: ParsedPage): string {
    if (url.trim().startsWith("/") || toRequestPath(url, this.basePath) === undefined) return url;
    const [from, to] = [this, page].map(({ basePath }) => `/${basePath.replace(/[^/]*$/, "")}`) as [string, string];
    if (from === to) return url;
    const [, urlPath = "", suffix = ""] = /^([^?#]*)(.*)$/s.exec(url.trim()) ?? [];
    const relativePath = posix.relative(encodeURI(to), posix.join(encodeURI(from), urlPath)) || ".";
    return relativePath + (urlPath.endsWith("/") ? "/" : "") + suffix;
  }

  /** Returns the attributes by name, with URLs as keys and without the marks of the current menu item. */
  getAttributeKeys(element: Element, sourcePath: string): Map<string, string> {
    const keys = new Map<string, string>();
    for (const { name, value } of element.attrs) {
      const key =
        name === "class"
          ? getStyleClasses(element).sort().join(" ")
          : this.markup.restorePayloads(mapAttributeUrls(name, value, (url) => `<${this.getUrlKey(url, sourcePath)}>`));
      if (name !== "aria-current" && !(name === "class" && key === "")) keys.set(name, key);
    }
    return keys;
  }

  /** Returns a key that is equal for identical markup, apart from whitespace and what `getAttributeKeys` ignores. */
  getKey(node: Node, sourcePath: string): string {
    if (!isElement(node)) {
      const isCss = getParent(node)?.tagName === "style";
      const text = getNodeText(node);
      return this.markup.restorePayloads(
        isCss ? mapCssUrls(text, (url) => `<${this.getUrlKey(url, sourcePath)}>`) : text,
      );
    }
    const attributes = JSON.stringify([...this.getAttributeKeys(node, sourcePath)].sort());
    const childKeys = getChildren(node).map((child) => this.getKey(child, sourcePath));
    return `<${node.tagName}${attributes}>${childKeys.join("\n")}</>`;
  }

  /** Returns the source text in `span`, with `edits` applied. An edit that overlaps an earlier one is ignored. */
  readSource({ startOffset, endOffset }: Span, edits: readonly SourceEdit[] = []): string {
    let text = "";
    let offset = startOffset;
    for (const edit of edits.toSorted((a, b) => a.startOffset - b.startOffset || a.endOffset - b.endOffset)) {
      if (edit.startOffset < offset) continue;
      text += this.markup.source.slice(offset, edit.startOffset) + edit.text;
      offset = edit.endOffset;
    }
    return this.markup.restorePayloads(text + this.markup.source.slice(offset, endOffset));
  }

  /** Returns the indentation of the markup at `offset`, or undefined if it does not start a line. */
  getIndent(offset: number): string | undefined {
    return /\n(.*)/.exec(this.getLeadingWhitespace(offset))?.[1];
  }

  /** Returns the whitespace that precedes `offset`. */
  getLeadingWhitespace(offset: number): string {
    const precedingText = this.markup.source.slice(Math.max(0, offset - 200), offset);
    return /(\r?\n)?[ \t]*$/.exec(precedingText)?.[0] ?? "";
  }
}
