import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import sharp from "sharp";
import { beforeAll, expect, test } from "vitest";
import { createSiteChain, getPageRow, getPageViewPath } from "../cards/site-support";
import { createPage, SITE_CSS } from "../changes/support";
import { editFiles } from "../iteration/site-support";
import { createIterationFixture } from "../iteration/support";
import { expectAccessible } from "../support/axe";
import { openPage } from "../support/browser";
import { dropFiles } from "../support/canvas";
import { createTempDirectory } from "../support/studio";

const MARKUP_TEXT = '</script><!--<img src=x onerror="alert(1)">';
const PHONE_OPTIONS = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true, offline: true };

/** The boxes have fixed positions, which differ between the two widths. */
const CSS = `${SITE_CSS}
body { height: 2400px; }
header { position: fixed; inset: 0 0 auto; height: 20px; }
main { padding-top: 100px; }
#hours, #map { position: absolute; left: 0; top: 1500px; width: 300px; height: 100px; margin: 0; }
#map { top: 1700px; }
@media (max-width: 600px) { #hours { top: 1700px; } #map { top: 1500px; } }
`;
const VISIT_HTML = createPage("Find us", '<p id="hours">Open daily</p>\n<p id="map">On the north quay</p>');
const SITE_FILES = {
  "index.html": createPage(MARKUP_TEXT.replaceAll("<", "&lt;")),
  "visit.html": VISIT_HTML,
  "site.css": CSS,
};

const fixture = createIterationFixture();
let chain;
let card;

beforeAll(async () => {
  chain = await createSiteChain(fixture.studio, SITE_FILES);
  card = await editFiles(fixture.studio, chain, { "site.css": CSS.replace("40px", "48px") });
});

function createFeedback(fields = {}) {
  const comments = [{ path: "visit.html", device: "desktop", x: 50, y: 1550, text: "Add Sunday" }];
  const header = { format: "burnish-feedback", version: 1, chainId: chain.id, page: card.page_output };
  return { ...header, name: "", approved: false, savedAt: "2027-01-01T10:00:00Z", comments, ...fields };
}

const postFeedback = (feedback, chainId = chain.id, to = card.id) =>
  fixture.studio.call("POST", `/chains/${chainId}/feedback?to=${to}`, feedback);

async function saveDownload(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  const path = join(createTempDirectory(), download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

test("a client comments and approves offline on a phone, and the dropped feedback reaches the model", async () => {
  const { studio, fake } = fixture;
  const page = await openPage(studio.url + getPageViewPath(chain, card.id));
  const reviewPath = await saveDownload(page, page.getByRole("button", { name: "Share for review" }));

  const client = await openPage(pathToFileURL(reviewPath).href, PHONE_OPTIONS);
  const getButton = (name) => client.getByRole("button", { name, exact: true });
  expect(await client.locator("h1").textContent()).toBe(`${MARKUP_TEXT} | Lowtide`);
  await client.getByText("Headline is 48 px, was 40").waitFor();
  expect(await client.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

  await getButton("Find us").tap();
  for (const [device, width, text] of [
    ["Phone", 390, MARKUP_TEXT],
    ["Desktop", 1280, "Add Sunday"],
  ]) {
    await getButton(device).tap();
    await getButton("After").tap();
    const image = client.locator("#after");
    const scale = (await image.boundingBox()).width / width;
    await image.tap({ position: { x: 150 * scale, y: 1550 * scale } });
    await client.getByRole("textbox", { name: "Comment" }).fill(text);
  }
  await getButton("Compare").tap();
  await client.locator("#divider b").scrollIntoViewIfNeeded();
  const knob = await client.locator("#divider b").boundingBox();
  const session = await client.context().newCDPSession(client);
  for (const [type, offset] of [["touchStart", 20], ["touchMove", 60], ["touchMove", 120], ["touchEnd"]]) {
    const touchPoints = offset ? [{ x: knob.x + offset, y: knob.y + 20 }] : [];
    await session.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await expect
    .poll(async () => Number(await client.getByRole("slider").getAttribute("aria-valuenow")))
    .toBeGreaterThan(70);

  await client.reload();
  await getButton(`1 ${MARKUP_TEXT} Find us · Phone`).waitFor();
  await getButton("Approve").tap();
  await client.getByLabel("Your name").fill("<b>Client</b>");
  const feedbackPath = await saveDownload(client, getButton("Save feedback file"));
  await getButton("Close").tap();
  await expectAccessible(client);

  const getComments = () =>
    page
      .getByRole("textbox", { name: /^Comment \d/ })
      .evaluateAll((fields) => fields.map((field) => [field.parentElement.title, field.value]));
  const approval = page.getByTitle("Approved by <b>Client</b>").filter({ visible: true }).last();
  const expectedComments = [
    ["#map", MARKUP_TEXT],
    ["#hours", "Add Sunday"],
  ];
  const studioSession = await page.context().newCDPSession(page);
  const dragEvent = { x: 800, y: 400, data: { items: [], files: [feedbackPath], dragOperationsMask: 1 } };
  await page.frameLocator("iframe").getByRole("heading").waitFor();
  await studioSession.send("Input.dispatchDragEvent", { type: "dragEnter", ...dragEvent });
  await page.getByText("Drop to add your client’s feedback").waitFor();
  await dropFiles(page, [feedbackPath], { x: dragEvent.x, y: dragEvent.y });
  await page.getByText("<b>Client</b> approved Card 1. Added 2 comments on visit.html.").waitFor();
  await expect.poll(getComments).toEqual(expectedComments);
  await approval.waitFor();
  await page.locator("[data-toast]").getByRole("button", { name: "Undo" }).click();
  await expect.poll(getComments).toEqual([]);
  expect(await approval.count()).toBe(0);
  await page.getByRole("button", { name: /^Redo/ }).click();
  await page.getByRole("textbox", { name: "Comment 2" }).fill("Add Sunday, 10 to 4");
  const readStoredText = async () => (await fixture.getChain(card)).feedback[0]?.comments[1].text;
  await expect.poll(readStoredText).toBe("Add Sunday, 10 to 4");
  await page.getByRole("button", { name: "Remove comment 1" }).dblclick();
  await expect.poll(getComments).toHaveLength(1);
  await page.getByRole("button", { name: /^Undo/ }).first().click();
  await expect.poll(async () => (await fixture.getChain(card)).feedback[0].comments[0].removed).toBe(false);
  await expect.poll(getComments).toHaveLength(2);
  // Without its storage, this is another browser.
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await approval.waitFor();
  await getPageRow(page, "Find us").waitFor();
  await dropFiles(page, [feedbackPath], { x: 100, y: 600 });
  await page.getByText("Card 1 already has this feedback.").waitFor();

  await page
    .getByRole("button", { name: /^Iterate/ })
    .last()
    .click();
  await expect.poll(async () => (await fixture.getChain(card)).iterations.length).toBe(2);
  const { path, settings } = (await fixture.getChain(card)).iterations[1];
  expect(path).toBe("visit.html");
  expect(settings.comments).toMatchObject([
    { selector: "#map", width: "phone", text: MARKUP_TEXT },
    { selector: "#hours", width: "desktop", text: "Add Sunday, 10 to 4" },
  ]);
  expect(fake.calls.some(({ text }) => text?.includes("Add Sunday, 10 to 4"))).toBe(true);
  await page.getByRole("heading", { level: 1, name: "Card 2" }).waitFor();
  expect(await getComments()).toEqual([]);
});

test("the file has no goal, request, card name or model", async () => {
  const root = await fixture.createChain(createPage("Pottery"), { overall_goal: "Confidential goal" });
  const child = await fixture.iterate(root, { request: "Confidential request" });
  await fixture.patch(`/iterations/${child.id}`, { name: "Confidential name" });
  const html = String(await fixture.studio.get(`/chains/${root.chain_id}/review-file`));
  expect(html).toContain(child.page_output);
  const text = html.replace(/base64,[^"]+/g, "");
  for (const secret of ["Confidential", "<script src", ...child.artifacts.calls.map(({ model }) => model)])
    expect(text).not.toContain(secret);

  const { body: otherCard } = await fixture.studio.call("GET", `/chains/${chain.id}/review-file?to=${child.id}`);
  expect(otherCard.error.message).toMatch(/Invalid "to": card .* is not in chain/);
  const otherChain = await postFeedback(createFeedback(), root.chain_id, child.id);
  expect([otherChain.status, otherChain.body.error.message]).toEqual([409, expect.stringContaining("another chain")]);
});

test("a damaged feedback file, or one with an unknown key, is refused", async () => {
  const truncated = await postFeedback(Buffer.from(JSON.stringify(createFeedback()).slice(0, -9)));
  expect(truncated.body.error.message).toContain("not valid JSON");
  expect((await postFeedback(createFeedback({ aproved: true }))).body.error.message).toContain("“aproved”");
  expect((await postFeedback({ nodes: [] })).body.error.message).toContain("not a feedback file");
});

test("a file that is sent twice at once is stored once, and a duplicate of the workflow has it", async () => {
  const { studio } = fixture;
  const feedback = createFeedback({ name: "Twice", approved: true });
  feedback.comments[0].x = 70;
  const responses = await Promise.all([postFeedback(feedback), postFeedback(feedback)]);
  const records = responses.flatMap(({ body }) => body.feedback ?? []);
  expect(records).toHaveLength(1);
  const duplicate = await studio.post(`/workflows/${chain.workflowId}/duplicate`);
  await fixture.patch(`/chains/${chain.id}/feedback/${records[0].id}`, { active: false });
  const [copiedChain] = await studio.get(`/workflows/${duplicate.id}/chains`);
  expect(copiedChain.feedback.at(-1)).toMatchObject({
    name: "Twice",
    approved: true,
    comments: [{ selector: "#hours" }],
  });
});

test("on another version, comments follow their elements on request, and the approval does not", async () => {
  const { studio } = fixture;
  const laterCard = await editFiles(studio, card, {
    "visit.html": VISIT_HTML.replace(/<p id="map".*/, ""),
    "site.css": CSS.replace("top: 1500px; width", "top: 900px; width"),
  });
  const feedback = createFeedback({ approved: true });
  feedback.comments.push({ ...feedback.comments[0], y: 1750, text: "Which quay?" });
  const { body: moveResult } = await postFeedback(feedback, chain.id, laterCard.id);
  expect(moveResult).toMatchObject({
    unmatchedCount: 1,
    feedback: {
      comments: [
        { selector: "#hours", y: 950 },
        { selector: "#map", text: "Which quay?" },
      ],
    },
  });
  await fixture.patch(`/chains/${chain.id}/feedback/${moveResult.feedback.id}`, { active: false });

  const feedbackPath = join(createTempDirectory(), "feedback.json");
  writeFileSync(feedbackPath, JSON.stringify(feedback));
  const page = await openPage(studio.url + getPageViewPath(chain, laterCard.id));
  await page.getByRole("button", { name: "Compare" }).click();
  await page.getByRole("dialog").getByText("Dark", { exact: true }).click();
  const image = sharp(readFileSync(await saveDownload(page, page.getByRole("button", { name: "Download image" }))));
  expect(await image.metadata()).toMatchObject({ width: 2 * 1280 + 120, height: 2400 + 152 });
  expect([...(await image.extract({ left: 0, top: 0, width: 1, height: 1 }).removeAlpha().raw().toBuffer())]).toEqual([
    19, 19, 22,
  ]);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Canvas" }).click();
  const getCard = (name) => page.getByRole("article", { name });
  await page.keyboard.press("Shift+1");
  await getCard("Card 2").hover();
  const box = await getCard("Card 2").boundingBox();
  await dropFiles(page, [feedbackPath], { x: box.x + box.width / 2, y: box.y + box.height / 2 });
  await page.getByText("This feedback is about Card 1, not Card 2").waitFor();
  await page.getByRole("button", { name: "Move its comments here" }).click();
  await page.getByText("Card 2 no longer has the element of 1 of them.").waitFor();
  expect(
    await page
      .getByRole("textbox", { name: /^Comment \d/ })
      .last()
      .inputValue(),
  ).toBe("Which quay?");
  await page.getByRole("button", { name: "Canvas" }).click();
  await getCard("Card 1").getByText("Approved").waitFor();
  expect(await getCard("Card 2").getByText("Approved").count()).toBe(0);

  await getCard("Card 1").hover();
  await page.getByRole("button", { name: "More for Card 1" }).first().click();
  const menuItem = page.getByRole("menuitem", { name: "Add client feedback…" });
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), menuItem.click()]);
  await chooser.setFiles(feedbackPath);
  await page.getByText("Card 1 already has this feedback.").waitFor();
});
