import { expect, test } from "vitest";
import { createPng } from "../fake-models";
import { createIterationFixture, createPageHtml, createReplyScript, isReviewCall } from "../iteration/support";
import { openPage } from "../support/browser";
import {
  clickInLivePage,
  getButton,
  getCard,
  getInspector,
  openChain,
  openHtmlEditor,
  selectCard,
  waitForReview,
} from "./support";

const fixture = createIterationFixture();
const ORIGINAL_HTML = createPageHtml("Before");

async function appendToHeading(page, text) {
  await (await openHtmlEditor(page)).click();
  await page.keyboard.press("End");
  await page.keyboard.type(text);
}

/** Attaches `file` and clicks Iterate while the upload request is paused. Resumes it once the pending card appears. */
async function iterateDuringUpload(page, file) {
  const uploadRoutePromise = new Promise((resolve) => page.route("**/api/assets?*", resolve));
  await selectCard(page, "Card 1");
  const fileChooserPromise = page.waitForEvent("filechooser");
  await getButton(page, "Attach").click();
  await (await fileChooserPromise).setFiles(file);
  const route = await uploadRoutePromise;
  await getButton(getCard(page, "Card 1"), "Iterate").click();
  await getCard(page, "Card 2, in progress").waitFor();
  await route.continue();
}

test("an unsaved HTML edit stays on its card when another workflow has the same page", async () => {
  fixture.fake.setScript(createReplyScript({ code: createPageHtml("Shared") }));
  const { page } = await openChain(fixture, ORIGINAL_HTML);
  await appendToHeading(page, "Private");
  await page.getByText("1 edit", { exact: true }).waitFor();

  const otherChain = await fixture.getChain(await fixture.createChain(ORIGINAL_HTML));
  await page.goto(`${fixture.studio.url}/w/${otherChain.workflowId}`);
  expect(await (await openHtmlEditor(page)).innerText()).toBe("<h1>Shared</h1>");
});

test("a request typed on an item of a list follows that item when the list is reordered", async () => {
  const workflow = await fixture.studio.post("/workflows", {
    nodes: [
      { id: "cities", type: "input-list", data: { items: ["Paris", "Rome"] } },
      { id: "each", type: "fanout", data: { mode: "array" } },
      { id: "page", type: "iterate", data: { overall_goal: "A guide" } },
    ],
    edges: [
      { source: "cities", target: "each" },
      { source: "each", sourceHandle: "each", target: "page", targetHandle: "input" },
    ],
  });
  const page = await openPage(`${fixture.studio.url}/w/${workflow.id}`);
  const requestField = getCard(page, "New page").getByLabel("Anything to add?");
  await requestField.fill("Show the Eiffel Tower");

  const savedWorkflow = await fixture.studio.get(`/workflows/${workflow.id}`);
  savedWorkflow.nodes[0].data.items = ["Rome", "Paris"];
  await fixture.studio.put(`/workflows/${workflow.id}`, savedWorkflow);
  await expect.poll(() => requestField.inputValue()).toBe("Rome");
  await getButton(page, "Show the cards of item 1").click();
  await expect.poll(() => requestField.inputValue()).toBe("Show the Eiffel Tower");
});

test("a manual edit keeps the instructions and the request typed on its card, and makes no call", async () => {
  const { page, getChain } = await openChain(fixture, ORIGINAL_HTML);
  fixture.fake.reset();
  await getInspector(page).getByLabel("Instructions for the code model").fill("Keep the green");
  await getCard(page, "Card 1").getByLabel("What should change?").fill("Make it warmer");
  await appendToHeading(page, "Added");
  await page.getByRole("button", { name: /^Save as card/ }).click();
  await page.getByRole("heading", { level: 1, name: "Card 2" }).waitFor();
  await getButton(page, "Canvas").click();

  const requestField = getCard(page, "Card 2").getByLabel("What should change?");
  await expect.poll(() => requestField.inputValue()).toBe("Make it warmer");
  expect((await getChain()).iterations[1].settings.code_instructions).toBe("Keep the green");
  await page.reload();
  await requestField.waitFor();
  expect(fixture.fake.calls.filter(isReviewCall)).toEqual([]);
});

test("Iterate waits for an attachment that is uploading", async () => {
  const { page, getChain } = await openChain(fixture, ORIGINAL_HTML);
  await iterateDuringUpload(page, { name: "logo.png", mimeType: "image/png", buffer: await createPng("red") });
  await waitForReview(page, "Card 2");
  expect((await getChain()).iterations[1].settings.images).toMatchObject([{ name: "logo.png" }]);
});

test("Iterate does not start when the upload that it waits for fails", async () => {
  const { page } = await openChain(fixture, ORIGINAL_HTML, 1, { expectedErrors: /api\/assets/ });
  fixture.fake.reset();
  await iterateDuringUpload(page, { name: "logo.png", mimeType: "image/png", buffer: Buffer.from([0, 1, 2]) });
  await getCard(page, "Card 2, in progress").waitFor({ state: "detached" });
  expect(fixture.fake.calls).toHaveLength(0);
});

test.each([
  ["a disabled button", "<button disabled>Sold out</button>"],
  ["a disabled button that ignores the pointer", '<button disabled style="pointer-events:none">Sold out</button>'],
])("%s can be selected for a comment", async (_, body) => {
  fixture.fake.setScript(
    createReplyScript({ code: [createPageHtml("Shop", { body }), createPageHtml("After", { body })] }),
  );
  const { page, getChain } = await openChain(fixture, ORIGINAL_HTML);
  await getButton(getInspector(page), "Add comment").click();
  await clickInLivePage(page, page.frameLocator("iframe").getByRole("button"));
  await page.getByLabel("Comment 1", { exact: true }).fill("Make it grey");
  await page.getByRole("button", { name: /^Iterate/ }).click();
  await getButton(page, "Canvas").click();
  await waitForReview(page, "Card 2");
  expect((await getChain()).iterations[1].settings.comments).toMatchObject([{ selector: "button" }]);
});
