import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readZip, toByteStrings, uploadSite } from "../sites/support";
import { openStudio } from "../support/studio";

let studio;
beforeAll(async () => {
  studio = await openStudio();
});
afterAll(() => studio.close());

const ENCODERS = {
  "utf-8": (text) => Buffer.from(text),
  "utf-8 with a byte order mark": (text) => Buffer.from(`\ufeff${text}`),
  "windows-1252": (text) => Buffer.from(text, "latin1"),
  "utf-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
};
/** Source that a parser or a serializer would normalize, or that looks like what is edited. */
const HTML_NOISE = [
  "",
  "<!-- <h1>old</h1> #123456 -->",
  "<P CLASS = x>caf&eacute; é &#x26; &copy 1999   #123456",
  "<br/><hr ><input disabled value=a&amp;b>",
  "<b><i>misnested</b></i></span>",
  "<table><td>implied</table>",
  `<img alt='"' src="data:image/gif;base64,${"A".repeat(600)}">`,
  "<script>document.body.prepend(document.createElement('div')) // <h1>old</h1></script>",
];
const CSS_NOISE = [
  "",
  "/* h1 { margin-top: 1px } é #123456 */",
  'q::before{content:"}; #123456"}',
  "#123456x { ; }",
  "@media print{a{top:0}}",
];

const siteFormat = fc.record({
  encoding: fc.constantFrom(...Object.keys(ENCODERS)),
  lineEndings: fc.constantFrom(["\n"], ["\r\n"], ["\n", "\r\n", "\n"], [""]),
  indentation: fc.constantFrom("", "\t", "   "),
  quote: fc.constantFrom('"', "'", ""),
  space: fc.constantFrom("", " "),
  htmlNoise: fc.array(fc.constantFrom(...HTML_NOISE), { minLength: 4, maxLength: 4 }),
  cssNoise: fc.array(fc.constantFrom(...CSS_NOISE), { minLength: 2, maxLength: 2 }),
  isSheetInline: fc.boolean(),
});
const newValues = fc.record({
  word: fc.constantFrom("new", "two words", "R&D", "<b>"),
  href: fc.constantFrom("next.html", "#top"),
  margin: fc.integer({ min: 2, max: 99 }).map((length) => `${length}px`),
  color: fc.constantFrom("#abcdef", "#000001"),
});

/** Returns the bytes of a site that has `values`. Two calls differ in exactly the bytes that the patches may touch. */
function createSite(format, { word, href, margin, color }) {
  const { encoding, lineEndings, indentation, quote, space, htmlNoise, cssNoise, isSheetInline } = format;
  // A file in UTF-16 keeps only consistent line endings.
  const endings = encoding === "utf-16" ? lineEndings.slice(0, 1) : lineEndings;
  const joinLines = (lines) =>
    lines.map((line, index) => indentation + line + endings[index % endings.length]).join("");
  const cssLines = [
    cssNoise[0],
    `h1${space}{`,
    `margin-top:${space}${margin};`,
    `COLOR:${space}${color}`,
    "}",
    cssNoise[1],
  ];
  const html = joinLines([
    `<!DOCTYPE html><meta charset=${encoding === "windows-1252" ? encoding : "utf-8"}>`,
    ...(isSheetInline ? ["<style>", ...cssLines, "</style>"] : ["<link rel=stylesheet href=a.css>"]),
    `<body>${htmlNoise[0]}`,
    htmlNoise[1],
    `<H1>L&#39;atelier  <em>${word.replace("&", "&amp;").replace("<b>", "&lt;b&gt;")}</em>&nbsp;é`,
    `here</H1 >${htmlNoise[2]}`,
    `<div><a  href${space}=${space}${quote}${href}${quote} title=x>Link</a></div>`,
    htmlNoise[3],
  ]);
  return {
    "index.html": ENCODERS[encoding](html),
    "a.css": ENCODERS[encoding](isSheetInline ? "é" : joinLines(cssLines)),
  };
}

test("a patch touches no other byte, whatever the file's encoding and formatting", async () => {
  const property = fc.asyncProperty(siteFormat, newValues, async (format, values) => {
    const site = await uploadSite(
      studio,
      createSite(format, { word: "old", href: "a.html", margin: "1px", color: "#123456" }),
    );
    const patches = [
      { type: "style", selector: "h1", property: "margin-top", value: values.margin, scope: "element" },
      {
        type: "text",
        selector: "h1",
        text: `L'atelier ${values.word}\u00a0é here`.replace(
          " here",
          format.lineEndings[0] + format.indentation ? " here" : "here",
        ),
      },
      { type: "attribute", selector: "div > a", name: "href", value: values.href },
      { type: "color", from: "#123456", to: values.color },
    ];
    const { asset, results } = await studio.post(`/assets/${site.asset}/patch`, { patches });
    expect(results.map(({ message, status }) => message ?? status)).toEqual(patches.map(() => "applied"));
    const files = readZip(await studio.get(`/assets/${asset}/export?format=zip`));
    expect(files).toEqual(toByteStrings(createSite(format, values)));
  });
  await fc.assert(property, {
    seed: 16,
    numRuns: 10,
    endOnFailure: true,
    unbiased: true,
  });
});
