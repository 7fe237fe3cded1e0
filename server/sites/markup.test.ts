import fc from "fast-check";
import { expect, test } from "vitest";
import { inlineFiles } from "./inline";
import { Markup } from "./markup";
import { hasFileReferences } from "./references";
import { SiteFileResolver } from "./site-file-resolver";

const HTML_FRAGMENTS = [
  ...[
    "<!doctype html>",
    "<html>",
    "<head>",
    "</head>",
    "<body>",
    "</body>",
    "<style>",
    "</style>",
    "<script>",
    "</script>",
  ],
  ...["<table>", "<td>", "<b>", "</b>", "<p>", "<svg>", "</svg>", "<template>", "<!--", "-->", "<title>", "</title>"],
  ...["\r\n", "é😀", "$&", '"', "<img src=a.png", ">", "url(a.png)", "@import 'a.css';", `;base64,${"A".repeat(600)}`],
];
const htmlArbitrary = fc
  .array(fc.constantFrom(...HTML_FRAGMENTS), { maxLength: 25 })
  .map((fragments) => fragments.join(""));

test("inlineFiles leaves any HTML unchanged when there are no files to inline", async () => {
  const resolver = new SiteFileResolver({ resolveUrl: () => undefined }, "utf-8");
  await fc.assert(
    fc.asyncProperty(htmlArbitrary, async (html) => (await inlineFiles(html, "", resolver)) === html),
    { seed: 1, numRuns: 500 },
  );
});

test("a large page is parsed in chunks, yields to the event loop, and has correct offsets", async () => {
  const html = '<p>é😀 &amp;\r\n<img src="a.png"><style>\r\nb { mask: url(b.png) }</style>'.repeat(4_000);
  let hasYielded = false;
  setImmediate(() => {
    hasYielded = true;
  });
  const markup = await Markup.parseFiltered(html, hasFileReferences);
  expect(hasYielded).toBe(true);
  const sources = markup.findElements("img").map((image) => markup.readSpan(markup.getAttribute(image, "src")));
  const styles = markup.findElements("style").map((style) => markup.readSpan(markup.getContentSpan(style)));
  expect(sources).toEqual(Array(4_000).fill('src="a.png"'));
  expect(styles).toEqual(Array(4_000).fill("\r\nb { mask: url(b.png) }"));
});

test.each([
  ["<!doctype html><html><head><title>a</title></head><p>", "<!doctype html><html><head><title>a</title>+</head><p>"],
  ["<!doctype html><title>a</title><p>", "<!doctype html><title>a</title>+<p>"],
  ["<!doctype html><p>", "<!doctype html>+<p>"],
  ["<!-- </head> --><html><p>", "<!-- </head> --><html>+<p>"],
])("appendToHead inserts at the end of the head of %s", (html, expected) => {
  const markup = new Markup(html);
  markup.appendToHead("+");
  expect(markup.toString()).toBe(expected);
});

test("a filtered parse finds the same file references, at the same offsets, as a full parse", async () => {
  const misnestedTags = [
    "<a>",
    "</a>",
    "<form>",
    "</form>",
    "<div>",
    "</div>",
    "</table>",
    "</template>",
    "<select>",
    "x",
  ];
  const fileReferences = [
    "<img src=a.png>",
    "<link href=a>",
    "<b style='mask:url(a)'>",
    "<image xlink:href=a />",
    "<use>",
  ];
  const pageArbitrary = fc.array(fc.constantFrom(...HTML_FRAGMENTS, ...misnestedTags, ...fileReferences), {
    maxLength: 40,
    size: "max",
  });
  const getReferenceSpans = (markup) =>
    new Set(
      markup.elements
        .filter((element) => hasFileReferences(element) && element.sourceCodeLocation)
        .map((element) =>
          markup.restorePayloads(JSON.stringify([markup.getAttributes(element), markup.getContentSpan(element)])),
        ),
    );
  await fc.assert(
    fc.asyncProperty(pageArbitrary, async (fragments) => {
      const html = fragments.join("");
      expect(getReferenceSpans(await Markup.parseFiltered(html, hasFileReferences))).toEqual(
        getReferenceSpans(new Markup(html)),
      );
    }),
    { seed: 2, numRuns: 500 },
  );
});
