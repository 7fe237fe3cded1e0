import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MODELS } from "../fake-models";
import { createIterationFixture, createPageHtml, isCodeCall } from "../iteration/support";
import { expectAccessible } from "../support/axe";
import { buildWorkflowFile } from "../support/build-workflow";
import { dropFiles, openWorkflow } from "../support/canvas";
import { createTempDirectory, startStudio } from "../support/studio";
import { expectInView, getButton, getCard, waitForReview } from "./support";

const fixture = createIterationFixture();

test("without an API key a dropped page is fixed by the built-in model, and a connected model can continue the chain", async () => {
  const studio = await startStudio({ BURNISH_AUDIT: "automatic" });
  const htmlPath = join(createTempDirectory(), "faint.html");
  writeFileSync(htmlPath, createPageHtml("Faint", { body: '<p style="color:#ccc">Hard to read</p>' }));
  const { page, id } = await openWorkflow(studio, undefined, { expectedErrors: /ERR_(CONNECTION|INCOMPLETE|EMPTY)/ });
  await dropFiles(page, [htmlPath]);
  const originalCard = getCard(page, "Original");
  await originalCard.getByText("1 problem").waitFor();
  await originalCard.getByText("No AI is involved").waitFor();
  await expectInView(page, originalCard);
  expect(await page.getByLabel("What should change?").count()).toBe(0);
  await getButton(originalCard, "Iterate").click();
  const card = getCard(page, "Card 1");
  await card.getByText("1 fixed").waitFor();
  await expectAccessible(page);
  await getButton(card, "Connect a model").click();
  await page.getByRole("dialog", { name: "Settings" }).waitFor();

  await studio.restart(fixture.fake.getEnv());
  await page.reload();
  await card.getByRole("button", { name: /^Go on with/ }).click();
  await card.getByLabel("What should change?").fill("Warmer");
  await getButton(card, "Iterate").click();
  await waitForReview(page, "Card 2");
  const [{ iterations }] = await studio.get(`/workflows/${id}/chains`);
  expect(iterations.map(({ settings }) => settings.code_model)).toEqual(["builtin:fix", MODELS.openai.code]);
});

test("pasted code shows its Original at no cost, and a goal typed just before Iterate reaches the model", async () => {
  const { page } = await openWorkflow(fixture.studio, undefined, {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await page.evaluate((html) => navigator.clipboard.writeText(html), createPageHtml("Pasted"));
  await page.mouse.click(300, 200);
  await page.keyboard.press("ControlOrMeta+v");
  await getCard(page, "Original").getByText("Not checked").waitFor();
  expect(fixture.fake.calls).toEqual([]);

  await getCard(page, "Original").getByLabel("What should change?").fill("A bigger headline");
  await page.getByRole("region", { name: "Canvas" }).getByLabel("Goal").fill("Sell tea");
  await getButton(getCard(page, "Original"), "Iterate").click();
  await waitForReview(page, "Card 1");
  expect(fixture.fake.calls.find(isCodeCall).text).toMatch(/Sell tea.*A bigger headline|A bigger headline.*Sell tea/s);
});

test("a node with only a goal shows a placeholder card that generates the first page", async () => {
  const { page } = await openWorkflow(fixture.studio, buildWorkflowFile({ page: "iterate" }));
  await page.getByLabel("Goal").fill("A page for a ferry");
  await getButton(getCard(page, "New page"), "Write it").click();
  await getCard(page, "Card 1").getByText("first page").waitFor();
  await waitForReview(page, "Card 1");
  expect(fixture.fake.calls[0].text).toContain("A page for a ferry");

  await getButton(page, "Fold the cards away").click();
  await getCard(page, "Card 1").waitFor({ state: "detached" });
  await getButton(page, "Go to Card 1").click();
  await getCard(page, "Card 1").waitFor();
});

test("inside a Fan-out, only the cards of the selected item are shown below the node", async () => {
  const nodes = {
    ideas: ["input-list", { items: ["Ferries", "Trams"] }],
    fan: "fanout",
    page: ["iterate", { overall_goal: "A page about {{input}}" }],
  };
  const { page } = await openWorkflow(fixture.studio, buildWorkflowFile(nodes, "ideas > fan", "fan.each > page.input"));
  await getCard(page, "New page").getByText("A page about Ferries").waitFor();
  await expectInView(page, getCard(page, "New page"));
  await getButton(page, "Show the cards of item 1").click();
  await getCard(page, "New page").getByText("A page about Trams").waitFor();
  await expectAccessible(page);
});
