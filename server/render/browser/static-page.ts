import { createHash } from "node:crypto";
import type { PageWithFonts } from "../network/page-origin";
import type { ServedPage } from "../types";

const ACTIVE_CONTENT_PATTERN =
  /<(script|i?frame|object|embed)|[\s"'/](on[a-z]+\s*=|autofocus)|http-equiv\s*=\s*["']?(refresh|content-security)/i;
/** After `Page.setDocumentContent`, `readyState` is `complete` before scripts with these attributes have run. */
const DEFERRED_SCRIPT_PATTERN = /[\s"'/](defer|async|type\s*=\s*["']?\s*module)\b/i;
/** Longer HTML loads faster over HTTP than through `Page.setDocumentContent`. */
const MAX_WRITABLE_LENGTH = 2_000_000;

/** Returns true if `html` runs no code and sets no state that outlives the document. It may return false negatives. */
export function isStaticPage(html: string): boolean {
  return !ACTIVE_CONTENT_PATTERN.test(html);
}

function hasDeferredScript(html: string): boolean {
  return html.match(/<script(?:[^<>"']|"[^"]*"|'[^']*')*/gi)?.some((tag) => DEFERRED_SCRIPT_PATTERN.test(tag)) ?? false;
}

/**
 * Returns true if writing `html` into an open document is equivalent to navigating to it. A byte order mark would be
 * parsed as text.
 */
export function isWritable(html: string): boolean {
  return html.length <= MAX_WRITABLE_LENGTH && !hasDeferredScript(html) && !html.startsWith("\uFEFF");
}

/**
 * Returns a key that is equal for pages that differ only in content, such as the rows of one layout. Returns undefined
 * if `html` is not static or not writable.
 */
export function getDocumentShellKey(html: string): string | undefined {
  if (!isWritable(html) || !isStaticPage(html)) return undefined;
  return html.match(/<(?:!doctype|html|base|meta|link)[^<>]*>|<style.*?(?:<\/style|$)/gis)?.join("") ?? "";
}

/**
 * Matches an `@font-face` rule as release 0.1.0 embedded it. A rule in another format may be inside an SVG image, which
 * cannot load URLs.
 */
const INLINE_FONT_PATTERN =
  /^(@font-face \{ font-family: "[^"\n]+";[\w :;-]+ src: url\()data:font\/\w+;base64,([^)]+)/gm;

/** Replaces inline fonts with URLs, so that a tab transfers and decodes a large font once for all of its pages. */
export function extractInlineFonts(page: ServedPage): PageWithFonts {
  const fonts = new Map<string, string>();
  const html = page.html.replace(INLINE_FONT_PATTERN, (_, rulePrefix: string, base64: string) => {
    const path = `/${createHash("sha256").update(base64, "latin1").digest("hex")}`;
    fonts.set(path, base64);
    return rulePrefix + path;
  });
  // A script could detect the replacement, and a `<base>` element would change the origin of the font URLs.
  return fonts.size > 0 && isStaticPage(html) && !/<base\b/i.test(html) ? { ...page, html, fonts } : page;
}
