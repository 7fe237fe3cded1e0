import { posix } from "node:path";

/** The length of release 0.1.0's code prompt for a request, without the page, the findings and the console. */
const INSTRUCTIONS_LENGTH = 4_000;
const TOKEN = "[[asset-1]]";

/** Release 0.1.0 replaced these with tokens: data URIs of 100 characters, and SVG paths of 1,000. */
const LONG_VALUE_PATTERN =
  /(?<=")data:[^"]{95,}|(?<=')data:[^']{95,}|(?<=url\()data:[^)]{95,}|(?<=\sd=")[^"<>]{1000,}/g;
const LONG_LINES_PATTERN = /^.{400}.*(?:\r?\n.{400}.*)*/gm;
const MIN_BLOCK_LENGTH = 8_000;

/**
 * Returns the length of the code prompt that release 0.1.0 sent for `index.html`: the page with its stylesheets and
 * scripts inlined, and with tokens for its other files and for minified blocks. It shares no code with the product.
 */
export function getFirstReleasePromptLength(files) {
  const resolvePath = (url, referrerPath) => posix.join(posix.dirname(referrerPath), url.replace(/[?#].*/, ""));
  const replaceMinifiedBlocks = (code) =>
    code
      .replace(LONG_VALUE_PATTERN, TOKEN)
      .replace(LONG_LINES_PATTERN, (block) => (block.length < MIN_BLOCK_LENGTH ? block : TOKEN));
  function inlineStylesheet(path) {
    return String(files[path]).replace(/(@import\s+)?url\(["']?([^"')]+)["']?\)/g, (match, importKeyword, url) => {
      const target = resolvePath(url, path);
      if (!files[target]) return match;
      return importKeyword ? `\n${inlineStylesheet(target)}\n` : `url(${TOKEN})`;
    });
  }
  const html = String(files["index.html"])
    .replace(LONG_VALUE_PATTERN, TOKEN)
    .replace(/<(link|script|img)\b[^>]*\b(?:href|src)="([^"]+)"[^>]*>/g, (tag, tagName, url) => {
      const path = resolvePath(url, "index.html");
      if (!files[path]) return tag;
      if (tagName === "script") return `<script>${replaceMinifiedBlocks(String(files[path]))}`;
      return path.endsWith(".css")
        ? `<style>${replaceMinifiedBlocks(inlineStylesheet(path))}</style>`
        : tag.replace(url, TOKEN);
    });
  return INSTRUCTIONS_LENGTH + html.length;
}
