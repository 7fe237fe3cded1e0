import fc from "fast-check";
import { expect, test } from "vitest";
import { AssetSubstitution } from "./asset-substitution";

const createDataUri = (letter, length = 400) => `data:image/jpeg;base64,${letter.repeat(length)}==`;
const MINIFIED_CSS = ".a{color:red}".repeat(1_000);

test("each distinct data URI gets one short token, however it is quoted or wrapped", () => {
  const wrappedUri = `data:image/png;base64,${`${"B".repeat(76)}\r\n`.repeat(9)}BBB=`;
  const svgUri = `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'%3E${"%3Cg/%3E".repeat(20)}`;
  const html = `<img src="${createDataUri("A")}"><img srcset="${createDataUri("A")} 2x"><img src='${wrappedUri}'><img src="${svgUri}">
<p style="background:url(${createDataUri("C")})">`;
  expect(new AssetSubstitution().substituteAssets(html)).toBe(
    `<img src="[[asset-1]]"><img srcset="[[asset-1]] 2x"><img src='[[asset-2]]'><img src="[[asset-3]]">
<p style="background:url([[asset-4]])">`,
  );
});

test("a minified library is substituted, and the adjacent code is not", () => {
  const html = `<style>\r\n/* Library\r\n */${MINIFIED_CSS}\r\nh1 { margin: 0 }\r\n</style><p>${"word ".repeat(3_000)}</p>`;
  expect(new AssetSubstitution().substituteAssets(html)).toBe(html.replace(MINIFIED_CSS, "[[asset-1]]"));
});

test("a data URI does not make the rule around it count as minified", () => {
  const html = `<style>h1{background:url(${createDataUri("A", 50_000)});color:red}</style>`;
  expect(new AssetSubstitution().substituteAssets(html)).toBe(
    "<style>h1{background:url([[asset-1]]);color:red}</style>",
  );
});

test("a 20 MB data URI is restored exactly", () => {
  const html = `<img src="${createDataUri("Z", 20_000_000)}">`;
  const substitution = new AssetSubstitution();
  expect(substitution.restoreAssets(substitution.substituteAssets(html)) === html).toBe(true);
});

test("any page is restored exactly, including literal text in the form of a token", () => {
  const fragments = [
    createDataUri("A"),
    createDataUri("B"),
    MINIFIED_CSS,
    "[[asset-1]]",
    "[[ASSET-2]]",
    "[[asset-",
    "2]]",
    "[",
    "$&",
    "$1",
  ];
  const delimiters = [
    "<style>",
    "</style>",
    "<script>",
    '"',
    "'",
    "url(",
    ")",
    "data:text/plain,",
    ' d="',
    "\r\n",
    "\n",
  ];
  const pages = fc.array(fc.oneof(fc.constantFrom(...fragments, ...delimiters), fc.string()), {
    maxLength: 30,
    size: "max",
  });
  const roundTripProperty = fc.property(pages, (parts) => {
    const substitution = new AssetSubstitution();
    const substitutedText = substitution.substituteAssets(parts.join(""));
    expect(substitution.findUnknownTokens(substitutedText)).toEqual([]);
    expect(substitution.restoreAssets(substitutedText)).toBe(parts.join(""));
  });
  fc.assert(roundTripProperty, { seed: 7, numRuns: 500 });
});
