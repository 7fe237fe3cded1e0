import { beforeAll, expect, test } from "vitest";
import { sharp } from "../../server/storage/assets/sharp";
import { createPng } from "../fake-models";
import { createSitePage, readSiteFile, uploadSite } from "./site-support";
import {
  createCritique,
  createEditBlock,
  createIterationFixture,
  createPageHtml,
  createReplyScript,
  isCodeCall,
  isReviewCall,
} from "./support";

const fixture = createIterationFixture("openai", "local");

const SITE_CSS = `@import "vendor/grid.min.css";
h1 { color: #123456; margin: 0 }
.post { color: #123456; border-color: #12345678 }
footer { background: url(../images/quay.png); padding: 8px }
@media (max-width: 600px) {
  .post { margin: 0 }
  main h1 { font-size: 20px }
}
main.is-ready { opacity: 1 }
`.replaceAll("\n", "\r\n");
const FILES = {
  "index.html": createSitePage("Home", { body: '<p class="row">Open daily</p><script src="js/site.js"></script>' }),
  "about.html": createSitePage("About", { body: '<p class="post">Write to <a href="mailto:a@quay.test">us</a></p>' }),
  "css/site.css": SITE_CSS,
  "css/vendor/grid.min.css": `${".column{float:left}".repeat(2_000)}.row{display:flex;gap:4px}.wide{gap:4px}`,
  "js/site.js":
    'document.body.addEventListener("click", () => document.querySelector("main").classList.add("is-ready"));\n',
  "images/quay.png": "",
  "config.php": "<?php $password = 'beans';",
};

const createFileEdit = (path, search, replace) => `${path}\n${createEditBlock(search, replace)}`;
const getCodeCalls = () => fixture.fake.calls.filter(isCodeCall);
const readOutput = (card, path) => readSiteFile(fixture.studio, card.page_output, path);

let root;
beforeAll(async () => {
  fixture.fake.setScript(createReplyScript({ code: "NO CHANGE" }));
  root = await fixture.studio.post("/chains?wait=true", { page: await uploadSite(fixture.studio, FILES) });
  fixture.fake.reset();
});

function iterateWithReplies(code, settings = {}, parent = root) {
  fixture.fake.setScript(createReplyScript({ code }));
  return fixture.iterate(parent, settings);
}

test("the prompt has the applicable rules under their paths, the other files and screenshots", async () => {
  await iterateWithReplies("NO CHANGE", { code_template: "Page: {html_input}" });
  const [{ text, images }] = getCodeCalls();
  expect(text).toContain(
    '<stylesheet path="css/vendor/grid.min.css" note="a library">\n/*…*/\n.row{display:flex;gap:4px}\n/*…*/\n',
  );
  expect(text).toMatch(
    /path="css\/site.css">.*h1 \{ color: #123456; margin: 0 \}.*max-width: 600px.*main\.is-ready.*Page: <!doctype/s,
  );
  expect(text).toMatch(/about\.html.*js\/: site\.js/s);
  expect(text).not.toMatch(/\.post|\.column|config\.php/);
  expect(images).toHaveLength(2);
});

test("an edit needs to be unique only in what was shown, and changes no other byte", async () => {
  const card = await iterateWithReplies(
    [
      "Summary: Recoloured it.",
      createFileEdit("**css/site.css**", "#123456", "#654321"),
      createEditBlock("gap:4px", "gap:8px"),
      createFileEdit("css/print.css", "", "h1 { color: black }"),
    ].join("\n"),
  );
  expect(await readOutput(card, "css/site.css")).toBe(SITE_CSS.replace("#123456", "#654321"));
  expect(await readOutput(card, "css/vendor/grid.min.css")).toBe(
    FILES["css/vendor/grid.min.css"].replace("4px", "8px"),
  );
  expect(await readOutput(card, "css/print.css")).toBe("h1 { color: black }\n");
  expect(card.artifacts).toMatchObject({
    summary: "Recoloured it.",
    changed_files: ["css/print.css", "css/site.css", "css/vendor/grid.min.css"],
  });
});

test("SEARCH ALL replaces a whole value in the omitted rules too, except where another edit covers it", async () => {
  const card = await iterateWithReplies(
    `${createFileEdit("css/site.css", "#123456", "teal").replace("SEARCH", "SEARCH ALL")}\n${createEditBlock("h1 { color: #123456", "h1 { color: navy")}`,
  );
  expect(await readOutput(card, "css/site.css")).toBe(SITE_CSS.replace("#123456", "navy").replace("#123456;", "teal;"));
});

test("a path holds for the blocks below it, unless one matches only in another file", async () => {
  const card = await iterateWithReplies(
    [
      createFileEdit("css/site.css", "8px", "9px"),
      createEditBlock("footer", "aside"),
      createEditBlock("#123456", "teal").replace("SEARCH", "SEARCH ALL"),
      createEditBlock("<h1>Home", "<h1>Welcome"),
    ].join("\n"),
  );
  expect(await readOutput(card, "css/site.css")).toBe(
    SITE_CSS.replace("8px", "9px")
      .replace("footer", "aside")
      .replace(/#123456\b/g, "teal"),
  );
  expect(card.html_output).toBe(FILES["index.html"].replace("<h1>Home", "<h1>Welcome"));
});

test.each([
  ["spans omitted rules", createEditBlock("margin: 0 }\nfooter {", "}\nfooter {"), "reaches across"],
  ["quotes the omission marker", createEditBlock("0 }\n/*…*/\nfooter", "0 }\nfooter"), "reaches across"],
  ["edits an omitted rule", createFileEdit("css/site.css", "#12345678", "red"), "matches nothing in css/site.css"],
  ["matches in two files", createEditBlock("footer", "aside"), "matches in index.html and in css/site.css"],
  ["drops a brace", createEditBlock("padding: 8px }", "padding: 8px"), "unpaired"],
  ["creates a file outside the site", createFileEdit("css/../../a.css", "", "a {}"), "cannot be created"],
  ["creates a hidden file", createFileEdit(".github/a.js", "", "a()"), "cannot be created"],
  ["creates a file that exists in another case", createFileEdit("CSS/site.css", "", "a {}"), "letter case"],
  ["overwrites a file", createFileEdit("about.html", "", "<p>Gone</p>"), "which exists"],
  ["edits a private file", createFileEdit("config.php", "beans", "tea"), "not a file that you can edit"],
  ["gives a document for another page", `about.html\n${FILES["about.html"]}`, "replaces only index.html"],
  [
    "drops a background image",
    createEditBlock("url(../images/quay.png)", "none"),
    "background image (images/quay.png)",
  ],
  ["drops a handler from a script", createFileEdit("js/site.js", '"click"', '"scroll"'), "click handler"],
  [
    "drops another page's link",
    createFileEdit("about.html", '<a href="mailto:a@quay.test">us</a>', "us"),
    "In about.html: Removed the link",
  ],
])("a reply that %s is rejected", async (_, reply, reason) => {
  const { artifacts, page_output } = await iterateWithReplies([reply, "NO CHANGE"]);
  expect(artifacts.calls.find(({ purpose }) => purpose === "code").rejected).toContain(reason);
  expect(page_output).toBe(root.page_output);
});

test("the model can ask once for files, and never gets a private one", async () => {
  const card = await iterateWithReplies([
    "READ js/site.js\nREAD css/site.css containing .post\nREAD config.php",
    "READ about.html",
    createEditBlock("#12345678", "red"),
  ]);
  const [, second, third] = getCodeCalls();
  expect(second.text).toContain(`<file path="js/site.js">\n${FILES["js/site.js"]}`);
  expect(second.text).toContain("config.php is not a text file of the site");
  expect(third.text).toContain("only once");
  expect(third.text).not.toMatch(/mailto|password/);
  expect(await readOutput(card, "css/site.css")).toBe(SITE_CSS.replace("#12345678", "red"));
});

test("a whole document changes only the page", async () => {
  const html = FILES["index.html"].replace("<h1>Home", "<h1>Welcome");
  const { html_output, artifacts } = await iterateWithReplies(html);
  expect([html_output, artifacts.changed_files]).toEqual([html, ["index.html"]]);
});

test("an attached image becomes a named file, with a URL that is relative to the stylesheet", async () => {
  const { asset } = await fixture.studio.upload("Blue Boat.png", await createPng("blue"));
  const reply = ({ text }) => createEditBlock("opacity: 1", `background: url(${/address is (\S+),/.exec(text)[1]})`);
  const card = await iterateWithReplies(reply, { images: [{ asset, name: "Blue Boat.png" }] });
  expect(await readOutput(card, "css/site.css")).toContain("url(../images/blue-boat.png)");
  expect(card.artifacts).toMatchObject({ warnings: [], changed_files: ["css/site.css", "images/blue-boat.png"] });
  await iterateWithReplies("NO CHANGE", {}, card);
  expect(getCodeCalls().at(-1).text).toContain("is in use as images/blue-boat.png");
});

test("a comment brings its element's box, winning rules and crop, and later steps get the request", async () => {
  const comments = [{ text: "Larger", selector: "h1", width: "phone" }];
  const card = await iterateWithReplies("Summary: It is large.\nNO CHANGE", { comments });
  const [{ text, images }] = getCodeCalls();
  expect(text).toContain("- main h1 { font-size: 20px } (css/site.css, @media (max-width: 600px))");
  const [, height] = /comment 1 is 374 × (\d+) px at x 8, y 8/.exec(text);
  expect(await sharp(images.at(-1)).metadata()).toMatchObject({ width: 390, height: Number(height) + 32 });
  await iterateWithReplies("NO CHANGE", {}, card);
  expect(getCodeCalls().at(-1).text).toContain("- “(on h1) Larger” Result: It is large.");
});

test("a text-only model is sent screenshots once in a chain, and none is described", async () => {
  const card = await iterateWithReplies("NO CHANGE", { code_model: "local:coder:14b" });
  const child = await iterateWithReplies("NO CHANGE", {}, card);
  expect(fixture.fake.rejectionMessages).toHaveLength(1);
  expect(fixture.fake.calls).toMatchObject([{ images: [] }, { images: [] }]);
  expect([card.artifacts.warnings, child.artifacts.warnings]).toEqual([[], []]);
});

test("the rules of a minified style element are shown and edited in place", async () => {
  const css = `${".unused{top:0}".repeat(1_000)}main{top:0}`;
  const html = createPageHtml("Quay", { head: `<style>${css}</style>` });
  fixture.fake.setScript(createReplyScript({ code: createEditBlock("top:0", "top:1px") }));
  const { html_output } = await fixture.createChain(html);
  expect(html_output).toBe(html.replace("main{top:0", "main{top:1px"));
  expect(getCodeCalls()[0].text).not.toContain(".unused");
});

test("a review says whether the card's request was met, and the next step reuses it without that line", async () => {
  const card = await iterateWithReplies(createEditBlock("#123456", "red"), { request: "Make the heading green" });
  fixture.fake.reset();
  const review = `**Request: not met.** The heading is red.\n\n${createCritique(60)}`;
  fixture.fake.setScript(createReplyScript({ review, code: "NO CHANGE" }));
  await fixture.studio.post(`/iterations/${card.id}/review?wait=true`, {});
  expect((await fixture.getChain(card)).iterations.at(-1).review.request_check).toEqual({
    request: "Make the heading green",
    verdict: "not-met",
    reason: "The heading is red.",
  });
  const { artifacts } = await fixture.iterate(card, { request: "Something else" });
  expect(artifacts.vision_output).toMatch(/^Plain but honest/);
  expect(fixture.fake.calls.filter(isReviewCall)).toMatchObject([
    { text: expect.stringMatching(/heading green.*BEFORE/s) },
  ]);
});
