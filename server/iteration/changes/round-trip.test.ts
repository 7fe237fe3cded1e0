import { parse as parseStylesheet } from "css-tree";
import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { createTempDirectory } from "../../../integration-tests/support/studio";
import { Site } from "../../sites/site";
import { AssetStore } from "../../storage/assets/asset-store";
import { resolveWorkspace } from "../../storage/workspace";
import { ChangeAdder } from "./add-changes";
import { applyOperations } from "./diff/apply-operations";
import { diffTrees } from "./diff/diff-trees";
import { removeEdits } from "./diff/site-diff";
import { splitChanges } from "./split-changes";
import { parseCss } from "./syntax/parse-css";
import { parseHtml } from "./syntax/parse-html";

const SEED = 20_270_108;

let assets;
beforeEach(() => {
  assets = new AssetStore(resolveWorkspace(createTempDirectory()));
});

const WORDS = ["clay", "tea", "wheel", "kiln", "glaze", "é &amp; ü", "quay"];
const DECLARATIONS = [
  "color:red",
  "color:#036",
  "margin:0",
  "margin-top:4px",
  "--gap:8px",
  "gap:var(--gap)",
  'content:"};"',
];
const SELECTORS = ["p", ".a", ".b:hover", "div>span", "h2,.c"];
const ATTRIBUTES = ["", "", ' class="a"', " class='b c'", ' id="x" class="a"', ' style="color:red"', ' title="a>b"'];
const TAGS = ["div", "section", "span", "article", "b"];

/** Returns a function that draws from a list. A version differs from its parent where `mutations` overrides a draw. */
function createDraw(seed, mutations) {
  return (key, options) => {
    let state = seed;
    for (const character of key) state = Math.imul(state ^ character.charCodeAt(0), 16_777_619) ^ (state >>> 13);
    const mutation = mutations.find((value) => value % 23 === (state >>> 8) % 23) ?? 0;
    return options[((state >>> 0) + mutation) % options.length];
  };
}

function buildList(draw, key, buildItem) {
  const ids = draw(`${key} order`, ["0", "01", "012", "102", "12", "0123", "2013"]);
  return [...ids].map((id) => buildItem(`${key}${id}`));
}

function buildCss(draw, key, isMinified) {
  const rules = buildList(draw, key, (id) => {
    const declarations = buildList(draw, `${id}d`, (declarationId) => draw(declarationId, DECLARATIONS));
    const block = isMinified ? `{${declarations.join(";")}}` : ` {\n  ${declarations.join(";\n  ")};\n}\n`;
    const rule = draw(`${id}c`, ["", "", "/* } */"]) + draw(`${id}s`, SELECTORS) + block;
    return draw(`${id}m`, [false, false, true]) ? `@media (max-width:500px){${rule}}` : rule;
  });
  return rules.join("");
}

function buildMarkup(draw, key, depth, separator) {
  const items = buildList(draw, key, (id) => {
    if (depth === 0) return draw(id, [...WORDS, "<br>", "<!-- <i> -->", '<img src="a.png">']);
    const tag = draw(`${id}t`, TAGS);
    const element = `<${tag}${draw(`${id}a`, ATTRIBUTES)}>${buildMarkup(draw, id, depth - 1, separator)}</${tag}>`;
    return draw(`${id}w`, [false, false, false, true]) ? `<aside>${element}</aside>` : element;
  });
  return items.join(depth === 0 ? " " : separator);
}

function buildFiles(seed, { mutations, isMinified, hasScript }) {
  const draw = createDraw(seed, mutations);
  const head = `<link rel="stylesheet" href="site.css"><style>${buildCss(draw, "inline", isMinified)}</style>`;
  const body =
    buildMarkup(draw, "body", 2, isMinified ? "" : "\r\n") + (hasScript ? '<script src="a.js"></script>' : "");
  return {
    "index.html": `<!doctype html><html><head>${head}</head><body>${body}</body></html>`,
    "site.css": buildCss(draw, "sheet", isMinified),
    ...(hasScript && { "a.js": "run();" }),
  };
}

const versionArbitrary = fc.record({
  mutations: fc.array(fc.integer({ min: 1, max: 500 }), { maxLength: 4 }),
  isMinified: fc.boolean(),
  hasScript: fc.boolean(),
});

/** Checks with parsers that the product does not use for changes. */
async function expectSoundSite(site) {
  const html = await site.readText("index.html");
  const inlineStyles = Array.from(html.matchAll(/<style>(.*?)<\/style>/gs), ([, css]) => css);
  for (const css of [await site.readText("site.css"), ...inlineStyles]) {
    parseStylesheet(css, { onParseError: (error) => expect.fail(`${error.message} in ${css}`) });
    const blocks = css.replace(/"};"|\/\* } \*\//g, "").match(/(?<=\{)[^{}]*(?=\})/g) ?? [];
    expect(blocks.flatMap((block) => block.split(";")).filter((text) => text.split(":").length > 2)).toEqual([]);
    expect(css.replace(/"};"|\/\* } \*\/|[^}]/g, "").length).toBe(css.replace(/[^{]/g, "").length);
  }
  const openTags = [];
  for (const [, slash, tag] of html.replace(/<!--.*?-->/g, "").matchAll(/<(\/?)(\w+)/g))
    if (slash) expect(openTags.pop()).toBe(tag);
    else if (!/^(br|img|link)$/.test(tag)) openTags.push(tag);
  expect(openTags).toEqual([]);
  expect(site.files.has("a.js")).toBe(html.includes('src="a.js"'));
}

test("keeping all changes gives the child and keeping none the parent, and any subset is sound, also on another take", async () => {
  const versions = fc.tuple(versionArbitrary, versionArbitrary, versionArbitrary);
  const property = fc.asyncProperty(fc.nat(), versions, fc.nat(), async (seed, options, mask) => {
    const [parent, child, other] = await Promise.all(
      options.map((version) => Site.create(assets, "index.html", buildFiles(seed, version))),
    );
    const changeSet = await splitChanges(parent, child, "index.html");
    const { changes, context } = changeSet;
    const revertChanges = (list) =>
      removeEdits(
        context.diff,
        list.flatMap(({ edits }) => edits),
      );

    expect((await new ChangeAdder(changeSet, parent).addChanges(changes)).site.listChangedPaths(child)).toEqual([]);
    expect((await revertChanges(changes)).listChangedPaths(parent)).toEqual([]);
    // A file with all of its edits is copied, so the edits themselves are applied here.
    for (const { before, after, edits } of context.diff.files.values())
      if (before)
        expect(
          applyOperations(
            before.root,
            edits.flatMap(({ operations }) => operations),
          ),
        ).toBe(after.text);

    await expectSoundSite(await revertChanges(changes.filter((_, index) => (mask >> index) & 1)));
    const adder = new ChangeAdder(changeSet, other);
    const availableChanges = [];
    const omittedPartIds = [];
    for (const change of changes) {
      const { status, conflictingParts = [] } = await adder.getOutcome(change);
      if (status !== "available" && status !== "partial") continue;
      availableChanges.push(change);
      omittedPartIds.push(...conflictingParts.map(({ id }) => id));
    }
    await expectSoundSite((await adder.addChanges(availableChanges, omittedPartIds)).site);
  });
  await fc.assert(property, { seed: SEED, numRuns: 60 });
});

const FRAGMENTS = [
  ..."<>/{};:\"'= \n&a",
  "<p>",
  "</p>",
  "<li>",
  "<div ",
  "</div >",
  "</br>",
  "<svg>",
  "<path/>",
  "<pre>",
  "<style>",
  "</style>",
  "<script>",
  "<!--",
  "-->",
  "<!x>",
  "/*",
  "*/",
  "url(",
  "@media ",
  "b:c",
];

test.each([
  ["HTML", parseHtml],
  ["CSS", parseCss],
])("the edits between any two malformed %s texts turn one into the other", async (_, parse) => {
  const textArbitrary = fc
    .array(fc.constantFrom(...FRAGMENTS), { maxLength: 24, size: "max" })
    .map((parts) => parts.join(""));
  const property = fc.asyncProperty(textArbitrary, textArbitrary, textArbitrary, async (shared, first, second) => {
    const [before, after] = [await parse(shared + first), await parse(shared + second)];
    const { edits } = await diffTrees("file", before, after);
    expect(applyOperations(before, [])).toBe(shared + first);
    expect(
      applyOperations(
        before,
        edits.flatMap(({ operations }) => operations),
      ),
    ).toBe(shared + second);
  });
  await fc.assert(property, { seed: SEED, numRuns: 1_000 });
});
