import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { createEditBlock, createIterationFixture, createReplyScript, isCodeCall } from "../iteration/support";
import { expectAccessible } from "../support/axe";
import { openPage } from "../support/browser";
import { waitForCanvas } from "../support/canvas";
import {
  createSiteChain,
  createSitePage,
  getLiveHeading,
  getPageRow,
  getPageViewPath,
  openSite,
  SITE_FILES,
} from "./site-support";
import { clickInLivePage, getButton, getCard, waitForReview } from "./support";

const fixture = createIterationFixture();
const SMALL_WINDOW = { viewport: { width: 1280, height: 720 } };

const getIterateButton = (page) => page.getByRole("button", { name: /^Iterate/ });
const waitForTitle = (page, name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
const createHeadingEdit = (oldText, newText) => createEditBlock(`<h1>${oldText}</h1>`, `<h1>${newText}</h1>`);

async function addComment(page, headingName, text) {
  await getButton(page, "Comment").click();
  await clickInLivePage(page, getLiveHeading(page, headingName));
  await page.getByLabel("Comment 1", { exact: true }).waitFor();
  await page.keyboard.type(text);
  await getButton(page, "Browse").click();
}

async function downloadFile(page, menuName, itemName) {
  const downloadPromise = page.waitForEvent("download");
  await getButton(page, menuName).click();
  await page.getByRole("menuitem", { name: itemName }).click();
  return readFileSync(await (await downloadPromise).path());
}

test("Iterate continues with the page that a link led to, and the view survives Undo, a reload and Back", async () => {
  fixture.fake.setScript(createReplyScript({ code: createHeadingEdit("Find us", "Come by") }));
  const chain = await createSiteChain(fixture.studio);
  const page = await openPage(`${fixture.studio.url}/w/${chain.workflowId}`, SMALL_WINDOW);
  await getCard(page, "Original").waitFor();
  await waitForCanvas(page);
  await page.getByText(/^2 pages · 3 files/).waitFor();
  await getCard(page, "Original").getByRole("img").dblclick();
  await addComment(page, "Welcome", "Warmer");
  await clickInLivePage(page, page.frameLocator("iframe").getByRole("link", { name: "Visit" }));
  await expect.poll(() => getPageRow(page, "Find us").getAttribute("aria-current")).toBe("page");
  await addComment(page, "Find us", "Shorter");
  await expectAccessible(page);
  await getIterateButton(page).click();

  await getLiveHeading(page, "Come by").waitFor();
  await waitForTitle(page, "Card 1");
  const [card] = (await fixture.studio.get(`/chains/${chain.id}`)).iterations;
  expect(card).toMatchObject({
    path: "visit/index.html",
    settings: { comments: [{ text: "Shorter", selector: "h1" }] },
  });
  await getPageRow(page, "Find us").getByLabel("Changed by this card").waitFor();
  await page
    .getByText(/^Score \d+/)
    .first()
    .waitFor({ state: "attached" });

  await page.keyboard.press("ControlOrMeta+z");
  await waitForTitle(page, "Original");
  await getLiveHeading(page, "Find us").waitFor();
  await getButton(page, "Redo").click();
  await waitForTitle(page, "Card 1");
  expect(page.url()).toBe(`${fixture.studio.url}${getPageViewPath(chain, card.id)}?page=visit%2Findex.html`);
  await page.reload();
  await getLiveHeading(page, "Come by").waitFor();

  await getPageRow(page, "Find us").press("ArrowUp");
  await page.keyboard.press("Enter");
  expect(await page.getByLabel("Comment 1", { exact: true }).inputValue()).toBe("Warmer");
  await clickInLivePage(page, getLiveHeading(page, "Welcome"));
  await page.keyboard.press("Escape");
  await getCard(page, "Card 1").getByText("visit/index.html").waitFor();
  expect(page.url()).toBe(`${fixture.studio.url}/w/${chain.workflowId}`);
  await page.goBack();
  await getLiveHeading(page, "Welcome").waitFor();
});

test("an edit to shared CSS reports the page that it breaks, and can be compared and downloaded", async () => {
  const { page } = await openSite(fixture.studio);
  await getButton(page, "More for Original").click();
  await page.getByRole("menuitem", { name: "Edit the HTML" }).click();
  async function appendToLine(hasText, text) {
    await page.locator(".cm-line", { hasText }).click();
    await page.keyboard.press("End");
    await page.keyboard.insertText(text);
  }
  await appendToLine("<h1>", "<p>Since 1990</p>");
  await page.getByLabel("File", { exact: true }).selectOption("css/site.css");
  await appendToLine(".note", " p.note { font-size: 8px; }");
  await page.getByRole("button", { name: /^Save as card/ }).click();
  await page.getByRole("heading", { level: 1, name: "Card 1" }).waitFor();
  await getButton(page, "Browse").click();

  await getPageRow(page, "Find us").getByText("1 new problem").click();
  await page.getByRole("tab", { name: "Problems" }).click();
  await getButton(page, "Check now").click();
  await page.getByRole("heading", { name: "New in this card" }).waitFor();
  await expectAccessible(page);
  await page.getByTitle("Show the changes to css/site.css").first().click();
  const dialog = page.getByRole("dialog");
  await expect
    .poll(() => dialog.locator('[data-sign="+"]').allInnerTexts())
    .toEqual([expect.stringContaining("8px"), expect.stringContaining("Since 1990")]);
  await getButton(dialog, "Changed pixels").click();
  expect(await dialog.getByLabel("Page", { exact: true }).inputValue()).toBe("visit/index.html");
  await dialog.getByText("% of the pixels changed").waitFor();
  await page.keyboard.press("Escape");

  const listZip = (bytes) => Object.keys(unzipSync(bytes)).sort();
  expect(listZip(await downloadFile(page, "Download", "Download zip"))).toEqual(Object.keys(SITE_FILES).sort());
  expect(listZip(await downloadFile(page, "Download", "Download changed files"))).toEqual([
    "css/site.css",
    "index.html",
  ]);
  expect(String(await downloadFile(page, "Download", "Download HTML"))).toMatch(/8px.*<h1>Find us/s);
  await getButton(page, "Canvas").click();
  await getCard(page, "Card 1").getByRole("button", { name: "Also changed visit 1 new problem" }).waitFor();
  expect(String(await downloadFile(page, "Export", "Download patch"))).toContain("+++ b/css/site.css");
  await page.getByText("add --directory=dist").waitFor();
  expect(fixture.fake.calls.filter(isCodeCall)).toEqual([]);
});

test("a request that is sent while a step runs waits for it, survives its failure, and has its own Undo", async () => {
  const code = [{ fail: "bad-request" }, createHeadingEdit("Welcome", "First"), createHeadingEdit("First", "Second")];
  fixture.fake.setScript(createReplyScript({ code }));
  const releaseReplies = fixture.fake.holdReplies(isCodeCall);
  const { page, getChain } = await openSite(fixture.studio, SITE_FILES, SMALL_WINDOW);
  const requestField = page.getByRole("textbox", { name: /^What should change/ });
  await requestField.fill("Say first");
  await page.keyboard.press("ControlOrMeta+Enter");
  await page.getByRole("textbox", { name: "What should change next?" }).fill("Say second");
  await page.keyboard.press("ControlOrMeta+Enter");
  await page.getByRole("status").getByText("Next: “Say second”").waitFor();
  await requestField.fill("Not sent yet");
  await expectAccessible(page);
  releaseReplies();

  const failure = page.getByRole("region", { name: "Failed step" });
  await failure.getByText("Not started: “Say second”").waitFor();
  await expectAccessible(page);
  await getButton(failure, "Try again").click();
  await getLiveHeading(page, "Second").waitFor();
  await expect.poll(() => requestField.inputValue()).toBe("Not sent yet");
  expect((await getChain()).iterations.map(({ settings }) => settings.request)).toEqual(["Say first", "Say second"]);

  await expect.poll(async () => (await getChain()).reviewing).toEqual([]);
  await getButton(page, "Undo").click();
  await getLiveHeading(page, "First").waitFor();
  await getButton(page, "Undo").click();
  await getLiveHeading(page, "Welcome").waitFor();
});

test("a pending card shows its new picture, and text that is typed on it continues on the finished card", async () => {
  fixture.fake.setScript(createReplyScript({ code: createHeadingEdit("Welcome", "First") }));
  const releaseReplies = fixture.fake.holdReplies(isCodeCall);
  const chain = await createSiteChain(fixture.studio);
  const page = await openPage(`${fixture.studio.url}/w/${chain.workflowId}`);
  await getButton(getCard(page, "Original"), "Iterate").click();
  await getCard(page, "Card 1, in progress").getByRole("textbox").fill("Larger");
  const imageRequestPromise = page.waitForRequest(/\/api\/assets\/\w+\.jpg$/);
  releaseReplies();
  await imageRequestPromise;
  await waitForReview(page, "Card 1");
  await page.keyboard.type(" type");
  expect(await getCard(page, "Card 1").getByRole("textbox").inputValue()).toBe("Larger type");
});

test("Apply to all pages lists the free pages before it starts, and makes one card", async () => {
  const { page, chain, getChain } = await openSite(fixture.studio);
  const html = SITE_FILES["index.html"].replace("<b>Quay Coffee</b>", "<b>Lowtide</b>");
  await fixture.studio.post(`/chains/${chain.id}/edit?wait=true`, { html });
  await getButton(page, "Apply to all pages…").click();
  await page.getByRole("list", { name: "Copied with no model call" }).getByText("visit/index.html").waitFor();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Apply to 1 page · free" }).click();
  await waitForTitle(page, "Card 2");
  await getPageRow(page, "Find us").click();
  await getLiveHeading(page, "Find us").waitFor();
  await page.frameLocator("iframe").getByText("Lowtide").waitFor();
  await expect.poll(async () => (await getChain()).reviewing).toEqual([]);
  expect(fixture.fake.calls.filter(isCodeCall)).toEqual([]);
});

test("a page among 200 can be found, and the URL of an unknown card opens the last one", async () => {
  const posts = Array.from({ length: 198 }, (_, index) => [
    `posts/${index}.html`,
    createSitePage(`&lt;i>Post ${index}`),
  ]);
  const { page, chain } = await openSite(fixture.studio, { ...SITE_FILES, ...Object.fromEntries(posts) }, SMALL_WINDOW);
  await page.getByRole("heading", { name: "Pages 200" }).waitFor();
  await page.getByLabel("Find a page").fill("post 150");
  await getPageRow(page, "<i>Post 150").click();
  await getLiveHeading(page, "<i>Post 150").waitFor();

  await page.goto(`${fixture.studio.url}${getPageViewPath(chain, "unknown")}`);
  await page.getByText("That card was set aside").waitFor();
  await getLiveHeading(page, "Welcome").waitFor();
});
