import { type Element, Markup } from "../markup";
import {
  CSS_COMMENT,
  CSS_STRING,
  readCssUrl,
  rewriteAttributeUrls,
  rewriteCssUrls,
  rewriteStyles,
  type UrlRewriter,
} from "../references";
import { decodeUrlPath, encodeUrlPath, toRelativeUrl } from "../urls";

/** `file` is a stylesheet, an image, a font or another displayed file. `link` leads to another page. */
export type ReferenceType = "file" | "script" | "frame" | "link";

/** Returns the path of `url` in the copy, or undefined if it is not copied. */
export type PathFinder = (url: URL, type: ReferenceType) => string | undefined;

/** A text file, at its address on the web and at its path in the copy. */
export interface FileLocation {
  url: URL;
  path: string;
}

/** Stands for the origin at which the copy is served. */
const COPY_ORIGIN = "http://copy.invalid";
const IMPORT_STRING_PATTERN = new RegExp(String.raw`${CSS_COMMENT}|(@import\s*)(${CSS_STRING})|${CSS_STRING}`, "gi");

function toCopyUrl(path: string): URL {
  return new URL(`${COPY_ORIGIN}/${encodeUrlPath(path)}`);
}

function toCopyPath({ pathname }: URL): string {
  return decodeUrlPath(pathname.slice(1)).replace(/(^|\/)$/, "$1index.html");
}

/** The rewriter leaves a URL unchanged if it already leads to the right file, so that the copy stays close to the source. */
function createRewriter(liveBase: URL, copyBase: URL, type: ReferenceType, findPath: PathFinder): UrlRewriter {
  return (text) => {
    if (/^(#|$)/.test(text) || !URL.canParse(text, liveBase) || !URL.canParse(text, copyBase)) return undefined;
    const [liveUrl, copyUrl] = [new URL(text, liveBase), new URL(text, copyBase)];
    if (!/^https?:$/.test(liveUrl.protocol)) return undefined;
    const path = findPath(liveUrl, type);
    if (path === undefined || (copyUrl.origin === COPY_ORIGIN && toCopyPath(copyUrl) === path)) return undefined;
    return toRelativeUrl(toCopyPath(copyBase), path) + liveUrl.hash.replace(/['()]/g, encodeUrlPath);
  };
}

function rewriteStyleText(css: string, rewriteUrl: UrlRewriter): string {
  return rewriteCssUrls(css, rewriteUrl).replace(IMPORT_STRING_PATTERN, (token, keyword?: string, string = "") => {
    const url = keyword && rewriteUrl(readCssUrl(string));
    return url ? `${keyword}"${url}"` : token;
  });
}

/** Calls `findPath` for each URL in `css`, and returns `css` with the URLs of the copied files. */
export function rewriteStylesheet(css: string, { url, path }: FileLocation, findPath: PathFinder): string {
  return rewriteStyleText(css, createRewriter(url, toCopyUrl(path), "file", findPath));
}

/** Returns the type of the `href` or `src` that `rewriteAttributeUrls` does not handle. */
function getReferenceType(markup: Markup, element: Element): ReferenceType | undefined {
  const { tagName } = element;
  if (tagName === "link") {
    const [rel = "", as = ""] = ["rel", "as"].map((name) => markup.getAttribute(element, name)?.value);
    if (/modulepreload/i.test(rel) || as === "script") return "script";
    return /stylesheet|manifest/i.test(rel) || /^(style|font|image)$/.test(as) ? "file" : undefined;
  }
  if (tagName === "a" || tagName === "area") return "link";
  return tagName === "script" ? "script" : tagName === "use" ? "file" : undefined;
}

/** Like `rewriteStylesheet`, for a page. */
export function rewritePage(html: string, { url, path }: FileLocation, findPath: PathFinder): string {
  const markup = new Markup(html);
  const [baseHref] = markup.findElements("base").flatMap((base) => markup.getAttribute(base, "href") ?? []);
  const resolveBase = (pageUrl: URL): URL =>
    baseHref && URL.canParse(baseHref.value, pageUrl) ? new URL(baseHref.value, pageUrl) : pageUrl;
  const liveBase = resolveBase(url);
  let copyBase = resolveBase(toCopyUrl(path));
  if (baseHref && copyBase.origin !== COPY_ORIGIN) {
    markup.setAttribute(baseHref, liveBase.pathname.replace(/^\/+/, "/"));
    copyBase = new URL(COPY_ORIGIN + liveBase.pathname);
  }
  const getRewriter = (type: ReferenceType): UrlRewriter => createRewriter(liveBase, copyBase, type, findPath);

  const frameUrls = new Set<string | undefined>();
  for (const element of markup.elements) {
    const [attribute] = ["src", "href", "xlink:href", "data"].flatMap(
      (name) => markup.getAttribute(element, name) ?? [],
    );
    if (/^(iframe|embed|object)$/.test(element.tagName)) frameUrls.add(attribute?.value.trim());
    const type = getReferenceType(markup, element);
    const newUrl = attribute && type && getRewriter(type)(attribute.value.trim());
    if (newUrl) markup.setAttribute(attribute, newUrl);
    // With its hash, a stylesheet would stop loading once a URL in it is rewritten, or a card edits it.
    const integrity = type === "file" && markup.getAttribute(element, "integrity");
    if (integrity) markup.replaceSpan(integrity, "");
  }
  rewriteAttributeUrls(markup, (text) => getRewriter(frameUrls.has(text) ? "frame" : "file")(text));
  rewriteStyles(markup, (css) => rewriteStyleText(css, getRewriter("file")));
  return markup.toString();
}
