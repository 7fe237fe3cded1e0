import { afterAll, beforeAll, expect, test } from "vitest";
import { uploadSite } from "../sites/support";
import { openStudio } from "../support/studio";
import { patchFiles } from "./patch-support";

let studio;
beforeAll(async () => {
  studio = await openStudio();
});
afterAll(() => studio.close());

const createPage = (body) => `<!doctype html>
<html>
<head>
  <meta charset="utf-8">
  <link rel="stylesheet" href="css/site.css">
</head>
<body>
${body}
</body>
</html>
`;

const SITE = {
  "index.html": createPage(`<header id="top">
  <h1>Lowtide pottery</h1>
</header>
<p class="intro">Small classes</p>
<a class="button" href="#a">Book a wheel</a>
<a class="button" href="#b">Gift cards</a>
<p class="note" style="color: gray">Open Sundays</p>`),
  "about.html": createPage(`<header id="top"><h1>About</h1></header><a class="button" href="#">Visit</a>`),
  "css/base.css": ".note {\n\tmargin-top: 4px;\n}\n",
  "css/site.css": `@import "base.css";

:root {
\t--ink: #223;
\t--button-fill: #b5451b;
}

body {
\tcolor: var(--ink);
}

#top h1 {
\tfont-size: 48px;
}

.intro {
\tpadding: 0 2em;
\tborder: 1px solid #ccc;
}

.button {
\tbackground: var(--button-fill);
\tcolor: var(--ink);
\tfont-weight: 700 !important;
}

.button:hover {
\tcolor: white;
}

@media (max-width: 600px) {
\t#top h1 {
\t\tfont-size: 32px;
\t}
}
`,
};

const createStyle = (selector, property, value, scope, options = {}) => ({
  type: "style",
  selector,
  property,
  value,
  scope,
  ...options,
});

test("a rule patch edits the winning declarations, and a variable that nothing else uses", async () => {
  const { outcomes, changes, results } = await patchFiles(studio, SITE, [
    createStyle(".button", "background-color", "teal", "rule"),
    createStyle(".button", "color", "#fff", "rule"),
    createStyle(".button", "color", "gold", "rule", { state: "hover" }),
    createStyle("h1", "font-size", "40px", "rule"),
    createStyle(".note", "margin-top", "9px", "rule"),
  ]);
  expect(outcomes).toEqual(Array(5).fill("applied"));
  expect(changes).toEqual({
    "css/base.css": ["- margin-top: 4px;", "+ margin-top: 9px;"],
    "css/site.css": [
      ...["- --button-fill: #b5451b;", "+ --button-fill: teal;", "- font-size: 48px;", "+ font-size: 40px;"],
      ...["- color: var(--ink);", "+ color: #fff;", "- color: white;", "+ color: gold;"],
      ...["- font-size: 32px;", "+ font-size: 40px;"],
    ],
  });
  expect(results[0]).toMatchObject({
    summary: "Set the fill of “Book a wheel” and 1 other like it to teal.",
    locations: [{ path: "css/site.css", line: 5, selector: ":root", variable: "--button-fill" }],
  });
});

test("an element patch edits a rule or attribute that only its element has, within a shorthand if it can", async () => {
  const { changes } = await patchFiles(studio, SITE, [
    createStyle(".intro", "border-color", "red", "element"),
    createStyle(".intro", "padding-top", "6px", "element"),
    createStyle(".intro", "padding-bottom", "6px", "element"),
    createStyle(".intro", "color", "navy", "element"),
    createStyle(".note", "color", "black", "element"),
  ]);
  expect(changes).toEqual({
    "index.html": [
      '- <p class="note" style="color: gray">Open Sundays</p>',
      '+ <p class="note" style="color: black">Open Sundays</p>',
    ],
    "css/site.css": [
      "- padding: 0 2em;",
      "- border: 1px solid #ccc;",
      "+ padding: 6px 2em;",
      "+ border: 1px solid red;",
      "+ color: navy;",
    ],
  });
});

test("an element of a shared rule gets one class and one rule, which later patches reuse", async () => {
  const selector = "a:nth-of-type(2)";
  const { files, outcomes } = await patchFiles(studio, SITE, [
    createStyle(selector, "color", "red", "element"),
    createStyle(selector, "color", "blue", "element"),
    createStyle(selector, "font-weight", "400", "element"),
    createStyle(selector, "font-weight", "500", "element"),
    createStyle(selector, "color", "pink", "element", { state: "hover" }),
    createStyle(selector, "color", "lime", "element", { maxWidth: 500 }),
    createStyle(selector, "padding-left", "3px", "element", { maxWidth: 500 }),
    createStyle(selector, "color", "tan", "element", { state: "dark" }),
  ]);
  expect(outcomes).toEqual(Array(8).fill("applied"));
  expect(files["index.html"]).toBe(
    SITE["index.html"].replace('"button" href="#b"', '"button gift-cards-link" href="#b"'),
  );
  expect(files["css/site.css"].replace(SITE["css/site.css"], "")).toBe(`
.gift-cards-link {
\tcolor: blue;
\tfont-weight: 500 !important;
}

.gift-cards-link:hover {
\tcolor: pink;
}

@media (max-width: 500px) {
\t.gift-cards-link {
\t\tcolor: lime;
\t\tpadding-left: 3px;
\t}
}

@media (prefers-color-scheme: dark) {
\t.gift-cards-link {
\t\tcolor: tan;
\t}
}
`);
});

test("an element patch leaves a rule that another page uses, and overrides its media rules too", async () => {
  const { changes } = await patchFiles(studio, SITE, [createStyle("h1", "font-size", "60px", "element")]);
  expect(changes).toEqual({
    "index.html": ["- <h1>Lowtide pottery</h1>", '+ <h1 class="lowtide-pottery-heading">Lowtide pottery</h1>'],
    "css/site.css": ["+ #top .lowtide-pottery-heading {", "+ font-size: 60px;", "+ }"],
  });
});

test("an element patch does not change a copy that a script made of the element", async () => {
  const html = `<!doctype html>\n<title>A</title>\n<h3><a>Tile</a></h3>\n<script>document.body.append(document.querySelector("a").cloneNode(true))</script>`;
  const { changes } = await patchFiles(studio, { "index.html": html }, [
    createStyle("h3 a", "color", "red", "element"),
  ]);
  expect(changes["index.html"]).toEqual(["+ <style>", "+ h3 > a {", "+ color: red;", "+ }", "+ </style>"]);
});

test("patches follow layers and nesting, and keep a minified sheet, its stray text and CRLF line endings", async () => {
  const files = {
    "index.html": `<!doctype html>\r\n<link rel=stylesheet href=a.css>\r\n<style>\r\n  @layer first, second;\r\n  @layer second { h2 { color: blue !important } }\r\n  @layer first { h2 { color: red !important } }\r\n  .card {\r\n    & > b { color: green }\r\n  }\r\n</style>\r\n<h2>Title</h2>\r\n<div class=card><b>One</b><b>Two</b></div><i>A</i><i>B</i>`,
    "a.css": "i{margin:0;color:red}*/",
  };
  const result = await patchFiles(studio, files, [
    createStyle("h2", "color", "teal", "rule"),
    createStyle("b", "color", "olive", "rule"),
    createStyle("i", "font-size", "20px", "rule"),
    createStyle("i", "color", "gray", "rule", { maxWidth: 400 }),
  ]);
  expect(result.files).toEqual({
    "index.html": files["index.html"].replace("red !", "teal !").replace("green", "olive"),
    "a.css": "i{margin:0;color:red;font-size:20px}@media (max-width: 400px){i{color:gray}}*/",
  });
});

test("a value stays a value, and what cannot show is refused without a change", async () => {
  const files = {
    "index.html": `<!doctype html><style>p { color: red } b { animation: tint 1s forwards } @keyframes tint { to { color: blue } }</style>
<p>A</p><b>B</b><i>C</i><script>document.querySelector("i").style.color = "green"</script>`,
  };
  const { outcomes, files: newFiles } = await patchFiles(studio, files, [
    createStyle("p", "color", "red } body { display: none", "rule"),
    createStyle("p", "color", "12px", "rule"),
    createStyle("p", "colour", "red", "rule"),
    createStyle("u", "color", "red", "rule"),
    createStyle("i", "color", "red", "element"),
    createStyle("b", "color", "red", "element"),
    createStyle("p", "font-family", '"</style><h1>"', "rule"),
  ]);
  expect(outcomes).toEqual(["invalid", "invalid", "invalid", "not-found", "unmapped", "unverified", "applied"]);
  expect(newFiles["index.html"]).toBe(files["index.html"].replace("red", 'red; font-family: "\\3c /style>\\3c h1>"'));
});

test("a refused patch does not change the width at which the next one is read", async () => {
  const html = `<style>i { color: red } p { color: red } @media (max-width: 600px) { i { color: blue } .narrow { color: blue } }</style>
<i>A</i><p class="narrow">B</p><p>C</p><script>document.querySelector("i").style.color = "green"</script>`;
  const { results } = await patchFiles(studio, { "index.html": html }, [
    createStyle("i", "color", "tan", "element"),
    createStyle("p", "color", "tan", "rule"),
  ]);
  expect(results).toMatchObject([{ code: "unmapped" }, { summary: expect.stringContaining("and 1 other like it") }]);
});

test("a layout keeps its variables, and a page without styles gets a style element", async () => {
  const layout = "<style>h1 { color: {{color}}; margin: 0 }</style><h1>{{title}}</h1>";
  const { files } = await patchFiles(studio, { "index.html": layout }, [
    createStyle("h1", "margin", "4px", "element"),
    createStyle("h1", "color", "{{ink}}", "element"),
  ]);
  expect(files["index.html"]).toBe(layout.replace("{{color}}", "{{ink}}").replace(": 0", ": 4px"));

  const html = "<!doctype html>\n<title>A</title>\n<p>First</p>\n<p>Second</p>\n";
  const { changes } = await patchFiles(studio, { "index.html": html }, [createStyle("p", "color", "red", "rule")]);
  expect(changes["index.html"]).toEqual(["+ <style>", "+ p {", "+ color: red;", "+ }", "+ </style>"]);
});

test("an inspection gives the source of an element and of each winning declaration", async () => {
  const { asset } = await uploadSite(studio, SITE);
  const button = await studio.post(`/assets/${asset}/inspect`, { selector: ".button", state: "hover" });
  expect(SITE["index.html"].slice(button.source.from, button.source.to)).toBe(
    '<a class="button" href="#a">Book a wheel</a>',
  );
  expect(button).toMatchObject({ source: { line: 12 }, text: "Book a wheel", textRefusal: null, markupRefusal: null });
  expect(button.properties.color.winner).toMatchObject({ selector: ".button:hover", source: { line: 28 } });
  expect(button.properties["background-color"]).toMatchObject({
    value: "rgb(181, 69, 27)",
    winner: { declaration: "background: var(--button-fill)", variable: "--button-fill" },
    group: { selector: ".button", elementCount: 2, pageCount: 2, source: { path: "css/site.css", line: 21 } },
    isExclusive: false,
  });

  const { properties } = await studio.post(`/assets/${asset}/inspect`, { selector: "h1", width: 400 });
  expect(properties["font-size"].winner).toMatchObject({ media: "(max-width: 600px)", source: { line: 33 } });
  expect(properties.color.winner).toMatchObject({ selector: "body", isInherited: true });
});
