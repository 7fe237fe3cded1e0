import { readFile } from "node:fs/promises";
import { unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { createCopiesNode, createListNode, createWriteNode } from "../engine/support";
import { MODELS } from "../fake-models";
import { expectAccessible } from "../support/axe";
import { buildWorkflowFile } from "../support/build-workflow";
import { createBrowserFixture, createJudgedLogoWorkflow, createLogoScript, expectText, getAssetId } from "./support";

const fixture = createBrowserFixture();

test("a run shows each branch's progress and failure in its node, and Retry calls the model for that item only", async () => {
  fixture.fake.setScript(createLogoScript({ refusedColor: "olive" }));
  const releaseCalls = fixture.fake.holdReplies(({ text }) => text.includes("teal"));
  const { page, getNode, runButton, selectNode } = await fixture.open(createJudgedLogoWorkflow());
  await expectText(runButton, /about 6 calls/);
  const initialBounds = await getNode("draw").boundingBox();

  await runButton.click();
  await expectText(getNode("all"), /2 \/ 4/);
  await expectText(getNode("fan"), /×4\s+prompts/);
  await expectText(getNode("concepts"), /2\s+tomato[\s\S]*Brand principles/);
  await expectText(getNode("look"), /queued/);
  releaseCalls();

  await expectText(getNode("save"), /logo\.png/);
  await expectText(getNode("router"), /winner 2/);
  await page.getByRole("button", { name: "Timeline" }).click();
  await expectText(
    page.getByRole("region", { name: "Last run" }),
    /6 calls[\s\S]*1 branch failed[\s\S]*image 1\s+failed/,
  );
  const { width, height } = await getNode("draw").boundingBox();
  expect({ width, height }).toEqual({ width: initialBounds.width, height: initialBounds.height });
  await expectAccessible(page);

  fixture.fake.reset();
  fixture.fake.setScript(createLogoScript());
  await getNode("draw").getByRole("button", { name: "Retry item 1" }).click();
  await expectText(getNode("all"), /4 \/ 4/);
  await expectText(runButton, /up to date/);
  expect(fixture.fake.calls.filter(({ kind }) => kind === "generate").map(({ text }) => text)).toEqual([
    expect.stringContaining("olive"),
  ]);

  fixture.fake.reset();
  await selectNode("refine");
  await page.keyboard.press("Alt+Enter");
  expect(await fixture.fake.waitForCalls(1)).toMatchObject([{ kind: "edit" }]);
  await expectText(runButton, /up to date/);
});

test("a click on a score overrides the Judge, and marks downstream nodes as changed without a model call", async () => {
  fixture.fake.setScript(createLogoScript());
  const { getNode, runButton } = await fixture.open(createJudgedLogoWorkflow(), { run: true });
  const callCount = fixture.fake.calls.length;
  const firstScoreRow = getNode("look").getByRole("button", { name: "Candidate 0 scores 71" });

  await firstScoreRow.click();
  await expectText(getNode("router"), /your pick: 0/);
  expect(await getAssetId(getNode("router"))).toBe(await getAssetId(firstScoreRow));
  await expectText(getNode("refine"), /changed/);
  await expectText(runButton, /· 1 call/);

  await getNode("look").getByRole("button", { name: "Candidate 2 scores 88" }).click();
  await expectText(getNode("router"), /winner 2/);
  await expectText(runButton, /up to date/);
  expect(fixture.fake.calls).toHaveLength(callCount);
});

test("a model's text streams into its node, a double click starts one run, and Stop cancels it", async () => {
  fixture.fake.setScript(() => ({ text: `Ember and oak. ${"And more. ".repeat(2000)}`, charsPerSecond: 100 }));
  const { page, getNode, runButton } = await fixture.open(buildWorkflowFile({ a: createWriteNode("A name") }));
  await runButton.dblclick();
  await expectText(getNode("a"), /Ember and oak/);
  await page.getByRole("button", { name: "Stop", exact: true }).click();
  await expectText(page.getByRole("region", { name: "Last run" }), /Stopped/);
  await expect.poll(() => fixture.fake.calls.map(({ aborted }) => aborted)).toEqual([true]);
});

test("a run that cannot start shows the node that has the problem", async () => {
  const { page, getNode, inspector, runButton } = await fixture.open(
    buildWorkflowFile({ a: createWriteNode("{{nowhere.output}}") }),
    {
      expectedErrors: /422/,
    },
  );
  await expectText(getNode("a"), /refers to an unknown name/);
  await expectText(inspector, /To fix before running/);
  await runButton.click();
  await page.getByText(/^Not run\. Write:/).waitFor();
  await inspector.getByLabel("Prompt").waitFor();
  expect(fixture.fake.calls).toEqual([]);
});

test("a run pauses at the spending cap, and its files download as one zip", async () => {
  const preferences = await fixture.studio.get("/preferences");
  await fixture.studio.put("/preferences", { ...preferences, cap: { calls: 4, dollars: 10 } });
  onTestFinished(() => fixture.studio.put("/preferences", preferences));
  const { page, getNode, runButton } = await fixture.open(
    buildWorkflowFile(
      { fan: createCopiesNode(6), draw: ["generate-image", { prompt: "A fox" }], save: ["save", { name: "fox" }] },
      "fan > draw > save",
    ),
  );
  await runButton.click();
  await expectText(page.getByRole("alert"), /past the spending cap/);
  await fixture.fake.waitForCalls(4);
  expect(fixture.fake.calls).toHaveLength(4);
  await page.getByRole("button", { name: "Go on" }).click();

  const downloadPromise = page.waitForEvent("download");
  await getNode("save").getByRole("button", { name: "Download 6 files" }).click();
  expect(Object.keys(unzipSync(await readFile(await (await downloadPromise).path())))).toHaveLength(6);
  await getNode("draw").getByRole("button", { name: "Next page" }).click();
  await expectText(getNode("draw"), /4\s+5\s+2 \/ 2/);
});

test("a Pick waits for the chooser, and the run continues with the chosen candidate", async () => {
  fixture.fake.setScript(createLogoScript());
  const { page, getNode, runButton } = await fixture.open(
    buildWorkflowFile(
      {
        items: createListNode("navy", "tomato", "teal"),
        fan: "fanout",
        draw: "generate-image",
        all: "collect",
        pick: "pick",
        save: "save",
      },
      "items > fan > draw > all > pick > save",
    ),
  );
  await runButton.click();
  await getNode("pick").getByRole("button", { name: "Choose from 3…" }).click();
  const secondCandidate = page.getByRole("dialog").getByRole("listitem").nth(1);
  const expectedAssetId = await getAssetId(secondCandidate);
  await expectAccessible(page);
  await secondCandidate.getByRole("button", { name: "Choose 1" }).click();
  await expectText(getNode("save"), /\.png/);
  expect(await getAssetId(getNode("pick"))).toBe(expectedAssetId);

  await page.getByRole("button", { name: "History", exact: true }).click();
  await page.getByRole("tabpanel", { name: "Runs" }).getByText("just now").click();
  await expectText(page.getByRole("tabpanel", { name: "Runs" }), /Done[\s\S]*3 calls[\s\S]*Generate image 2/);
  await expectAccessible(page);
});

test("a delayed results response does not overwrite newer events", async () => {
  const releaseCalls = fixture.fake.holdReplies();
  fixture.fake.setScript(() => "Ember and oak");
  const { workflow, page, getNode } = await fixture.open(buildWorkflowFile({ a: createWriteNode("A name") }));
  const run = await workflow.start();
  await expectText(getNode("a"), /Writing/);

  const interceptedRequests = [];
  await page.route("**/results", async (route) => interceptedRequests.push({ route, response: await route.fetch() }));
  fixture.studio.services.events.emit({ type: "results", workflowId: workflow.id });
  await expect.poll(() => interceptedRequests.length).toBe(1);
  releaseCalls();
  await workflow.wait(run);
  await expectText(page.getByRole("region", { name: "Last run" }), /^Last run/);

  await interceptedRequests[0].route.fulfill({ response: interceptedRequests[0].response });
  // The client sends the next request only after it has applied the delayed response.
  await expect.poll(() => interceptedRequests.length).toBe(2);
  expect(await getNode("a").innerText()).toMatch(/^(?!.*Writing).*Ember and oak/s);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a node whose model is not connected offers to connect one before anything runs", async () => {
  const { page, getNode, runButton } = await fixture.open(
    buildWorkflowFile({ a: createWriteNode("A name", { model: MODELS.gemini.code }) }),
  );
  await expectText(runButton, /1 problem to fix/);
  await getNode("a").getByRole("button", { name: "Connect a model…" }).click();
  await page.getByRole("dialog", { name: "Settings" }).waitFor();
});
