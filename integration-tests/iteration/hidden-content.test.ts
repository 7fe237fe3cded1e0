import { beforeAll, expect, test } from "vitest";
import { createEditBlock, createIterationFixture, createPageHtml, createReplyScript, isCodeCall } from "./support";

const fixture = createIterationFixture("openai");
const TOURS_HTML = "<section><h2>Roastery tours</h2><p>Watch the drum turn on <b>any Friday</b>.</p></section>";
const PAGE_HTML = createPageHtml("Quay", { body: `${TOURS_HTML}<p hidden>Thank you for your order.</p>` });
const RECOLOR_EDIT = createEditBlock("#123", "#000");

const createStyleEdit = (css) => createEditBlock("</head>", `<style>${css}</style></head>`);
const scriptReplies = (code) => fixture.fake.setScript(createReplyScript({ code, other: () => "NONE" }));

let root;
beforeAll(async () => {
  scriptReplies("NO CHANGE");
  root = await fixture.createChain(PAGE_HTML);
  fixture.fake.reset();
});

test.each([
  ["display: none", createStyleEdit("section { display: none }")],
  ["visibility: hidden", createStyleEdit("section { visibility: hidden }")],
  ["the hidden attribute", createEditBlock("<section>", "<section hidden>")],
])("a reply that hides a section with %s is rejected, and the repair prompt names it", async (_, reply) => {
  scriptReplies([reply, RECOLOR_EDIT]);
  const card = await fixture.iterate(root, { request: "Darken the heading" });
  expect(card.html_output).toBe(PAGE_HTML.replace("#123", "#000"));
  expect(fixture.fake.calls.filter(isCodeCall)[1].text).toContain("Hid the text “Roastery tours”");
});

test.each([
  ["hides it only on a phone", createStyleEdit("@media (max-width: 600px) { section { display: none } }")],
  ["uses display: contents", createStyleEdit("section, p { display: contents }")],
  [
    "folds it into a disclosure",
    createEditBlock(TOURS_HTML, `<details><summary>More</summary>${TOURS_HTML}</details>`),
  ],
  ["adds hidden text", createEditBlock("<section>", "<p hidden>Close the menu</p><section>")],
])("a reply that %s is accepted without a content check", async (_, reply) => {
  scriptReplies(reply);
  const { artifacts } = await fixture.iterate(root, { request: "Tidy the layout" });
  expect(artifacts.calls.map(({ purpose }) => purpose)).toEqual(["vision", "code"]);
});

test("hiding a section on request is accepted, and listed on the card", async () => {
  scriptReplies(createStyleEdit("section { display: none }"));
  const { artifacts } = await fixture.iterate(root, { request: "Remove the tours section" });
  expect(artifacts.content_changes).toEqual([expect.stringContaining("Hid the text “Roastery tours”")]);
});
