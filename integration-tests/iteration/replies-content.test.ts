import { beforeAll, expect, test } from "vitest";
import { createPng } from "../fake-models";
import {
  createCritique,
  createEditBlock,
  createIterationFixture,
  createPageHtml,
  createReplyScript,
  isCodeCall,
} from "./support";

const fixture = createIterationFixture("openai");
const FORM_HTML = '<form action="https://quay.example/order"><input name="email" aria-label="Email"></form>';
const SCRIPT_HTML =
  '<script>document.forms[0]?.addEventListener("submit", () => navigator.sendBeacon("/sold"))</script>';
const TOURS_HTML = "<section><h2>Roastery tours</h2><p>Come and watch the drum turn on any Friday.</p></section>";
const PAGE_HTML = createPageHtml("Quay", {
  body: `<p>A bag costs €12. <a href="https://quay.example/basket">Your basket</a></p>${TOURS_HTML}${FORM_HTML}${SCRIPT_HTML}`,
});
const RECOLOR_EDIT = createEditBlock("#123", "#000");

const isCheckCall = (call) => call.system.includes("which of the changes the designer asked for");
const getCodeCalls = () => fixture.fake.calls.filter(isCodeCall);
const scriptReplies = (code, check = "NONE") => fixture.fake.setScript(createReplyScript({ code, other: () => check }));

let root;
beforeAll(async () => {
  scriptReplies("NO CHANGE");
  root = await fixture.createChain(PAGE_HTML);
  fixture.fake.reset();
});

test.each([
  ["form", FORM_HTML, "", "Removed the form"],
  ["script", SCRIPT_HTML, "", "Removed the script"],
  ["link target", "https://quay.example/basket", "#", "“Your basket” from https://quay.example/basket to #"],
  ["price", "€12", "€9", "from €12 to €9"],
  ["title", "<title>Quay Coffee</title>", "", "Removed the page title"],
  ["section", TOURS_HTML, "", "Removed the section “Roastery tours”"],
])(
  "a reply that loses the %s without a request is rejected, and the repair prompt names the loss",
  async (_, search, replacement, expected) => {
    scriptReplies([`${RECOLOR_EDIT}\n${createEditBlock(search, replacement)}`, RECOLOR_EDIT]);
    const card = await fixture.iterate(root, { request: "Darken the heading" });
    expect(card.html_output).toBe(PAGE_HTML.replace("#123", "#000"));
    expect(getCodeCalls()[1].text).toContain(expected);
  },
);

test("a plain request to delete takes one call, and the deletion is listed on the card", async () => {
  scriptReplies(createEditBlock(TOURS_HTML, ""));
  const { artifacts } = await fixture.iterate(root, { request: "Please remove the tours section." });
  expect(artifacts.content_changes).toEqual(["Removed the section “Roastery tours”."]);
  expect(artifacts.calls.map(({ purpose }) => purpose)).toEqual(["vision", "code"]);
});

test("a request in another language is confirmed by a check whose prompt excludes the reply", async () => {
  scriptReplies(
    `Summary: Trust me.\n${createEditBlock(TOURS_HTML, "")}`,
    "ASKED 1: “Führungen bieten wir nicht mehr an”",
  );
  const { artifacts } = await fixture.iterate(root, { request: "Führungen bieten wir nicht mehr an." });
  expect(artifacts.content_changes).toEqual(["Removed the section “Roastery tours”."]);
  expect(artifacts.calls.map(({ purpose }) => purpose)).toEqual(["vision", "code", "check"]);
  expect(fixture.fake.calls.find(isCheckCall).text).not.toContain("Trust me");
});

test.each([
  ["the reply quotes words that ask for something else", "NONE"],
  ["the check quotes words that the designer never wrote", "ASKED 1: “remove the form”"],
  ["the check is unreadable", "1. Yes, certainly."],
])("a loss is not approved if %s", async (_, check) => {
  scriptReplies(`CUT AS ASKED: “Remove the border from the form”\n${createEditBlock(FORM_HTML, "")}`, check);
  const { body } = await fixture.tryIterate(root, { request: "Remove the border from the form" });
  expect(body.error?.message).toContain("Removed the form");
});

test("only the unrequested changes of a reply are rejected, and no change is checked twice", async () => {
  const twoEdits = `${createEditBlock(TOURS_HTML, "")}\n${createEditBlock("€12", "€9")}`;
  scriptReplies([twoEdits, createEditBlock(TOURS_HTML, "")], "ASKED 1: “Keine Führungen”");
  const { artifacts } = await fixture.iterate(root, { request: "Keine Führungen" });
  const { rejected } = artifacts.calls.find(({ purpose }) => purpose === "code");
  expect(rejected).toContain("€12");
  expect(rejected).not.toContain("Roastery tours");
  expect(fixture.fake.calls.filter(isCheckCall)).toHaveLength(1);
});

async function runAuto(card, code) {
  let score = 70;
  fixture.fake.setScript(createReplyScript({ code, review: () => createCritique(++score), other: () => "NONE" }));
  await fixture.studio.post(`/chains/${card.chain_id}/auto?wait=true`, { rounds: 1 });
  return (await fixture.studio.get(`/chains/${card.chain_id}/cards`)).at(-1);
}

test("in Auto, a page cannot win if successive iterations have removed a section of the Original", async () => {
  const rewordedSection = "<h2>Roastery tours</h2><p>Come and watch the drum at work every week.</p>";
  scriptReplies(PAGE_HTML.replace(/<h2>.*?<\/p>/, rewordedSection));
  const card = await fixture.createChain(PAGE_HTML);
  const { verdict } = await runAuto(
    card,
    createEditBlock("Come and watch the drum at work", "Our team is hard at work"),
  );
  expect(verdict).toMatchObject({ won: false, reason: expect.stringMatching(/Original.*Roastery tours/) });
});

test("in Auto, what the designer asked for or edited by hand does not count as a loss", async () => {
  scriptReplies(createEditBlock(TOURS_HTML, ""));
  const card = await fixture.createChain(PAGE_HTML, { request: "Delete the tours section" });
  const html = card.html_output.replace("€12", "€14");
  await fixture.studio.post(`/iterations/${card.id}/edit?wait=true`, { html });
  expect((await runAuto(card, RECOLOR_EDIT)).verdict.won).toBe(true);
});

test("the output is Auto's winner, even if a card was marked as the output", async () => {
  scriptReplies("NO CHANGE");
  const card = await fixture.createChain(PAGE_HTML);
  await fixture.patch(`/chains/${card.chain_id}`, { marked: card.id });
  const winner = await runAuto(card, RECOLOR_EDIT);
  const { iterations, marked } = await fixture.getChain(card);
  expect(marked ?? iterations.at(-1).id).toBe(winner.id);
});

test("a finished take is stored while an earlier take is still running", async () => {
  scriptReplies(RECOLOR_EDIT);
  const release = fixture.fake.holdReplies((call) => isCodeCall(call) && call.text.includes("Slow take"));
  const takes = [{ request: "Slow take" }, { request: "Fast take" }];
  const job = await fixture.studio.post(`/iterations/${root.id}/iterate`, { takes });
  try {
    await expect
      .poll(() => fixture.getChain(root), { timeout: 20_000 })
      .toMatchObject({
        iterations: [{}, { settings: { request: "Fast take" } }],
        job: { takes: [{ stage: "coding" }, { result: "succeeded" }] },
      });
  } finally {
    release();
    await fixture.waitForJobEnd(job.id);
  }
  expect((await fixture.getChain(root)).iterations[1].settings.request).toBe("Fast take");
});

const PHOTO_HTML = '<img alt="Beans" src="[[asset-1]]">';

async function placePhoto() {
  const { asset } = await fixture.studio.upload("beans.png", await createPng("brown"));
  scriptReplies(createEditBlock("<h1>", `${PHOTO_HTML}<h1>`));
  const comments = [{ text: "Here", selector: "h1", element: "<h1>Quay</h1>" }];
  return fixture.iterate(root, { comments, images: [{ asset, name: "beans.png" }] });
}

test("an image attached with only a comment is to be placed unconditionally", async () => {
  await placePhoto();
  expect(getCodeCalls()[0].text).toMatch(/“beans.png”.*Put it in the page/);
  expect(getCodeCalls()[0].text).not.toContain("only if the request");
});

test.each([
  [
    "on request",
    (card) => {
      scriptReplies(createEditBlock('<img alt="Beans" src="images/beans.png">', ""));
      return fixture.iterate(card, { request: "Remove the beans image" });
    },
  ],
  ["by hand", (card) => fixture.studio.post(`/iterations/${card.id}/edit?wait=true`, { html: PAGE_HTML })],
])("a placed image that was removed %s is not offered again", async (_, removePhoto) => {
  const card = await removePhoto(await placePhoto());
  scriptReplies(RECOLOR_EDIT);
  const { artifacts } = await fixture.iterate(card);
  expect(getCodeCalls().at(-1).text).not.toContain("beans.png");
  expect(artifacts.warnings).toEqual([]);
});
