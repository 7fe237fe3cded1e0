import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { MODELS } from "../fake-models";
import { createIterationFixture, createPageHtml, createReplyScript, isCodeCall, isReviewCall } from "./support";

const fixture = createIterationFixture("openai", "gemini");
const getIds = (cards) => cards.map(({ id }) => id);

describe("a chain of three cards", () => {
  const createLoggingPage = (heading) => createPageHtml(heading, { logs: true });
  const versions = [1, 2, 3].map((number) => createLoggingPage(`Version ${number}`));
  let cards;
  beforeAll(async () => {
    fixture.fake.setScript(createReplyScript({ code: versions }));
    const root = await fixture.createChain(createLoggingPage("Original"), { request: "Warmer" });
    const second = await fixture.iterate(root, { code_instructions: "Keep the green" });
    cards = [root, second, await fixture.iterate(second)];
  });

  test("links each card to its parent, whose output is its input", async () => {
    const [root, second, third] = cards;
    expect(cards.map((card) => card.parent_id)).toEqual([null, root.id, second.id]);
    expect(cards.map((card) => card.html_input)).toEqual([
      createLoggingPage("Original"),
      root.html_output,
      second.html_output,
    ]);
    expect(cards.map((card) => card.html_output)).toEqual(versions);
    expect(await fixture.getActiveCardIds(root)).toEqual(getIds(cards));
    expect(await fixture.studio.get(`/iterations/${second.id}/children`)).toEqual([third]);
    expect(await fixture.studio.get(`/iterations/${third.id}/children`)).toEqual([]);
  });

  test("has screenshots on disk, console logs and a critique for every card", () => {
    for (const { artifacts } of cards) {
      for (const name of [artifacts.screenshot_filename, artifacts.output_screenshot_filename])
        expect(readFileSync(join(fixture.studio.dir, "artifacts", name)).toString("latin1", 1, 4)).toBe("PNG");
      expect(artifacts.console_logs).toEqual(["[log] ready"]);
      expect(artifacts.vision_output).toContain("Enlarge the headline");
      expect(artifacts.calls.map((call) => call.purpose)).toEqual(["vision", "code"]);
    }
  });

  test("passes its settings to each child, except the request", () => {
    expect(cards.map(({ settings }) => [settings.code_instructions, settings.request])).toEqual([
      ["", "Warmer"],
      ["Keep the green", ""],
      ["Keep the green", ""],
    ]);
  });

  test("is shown in a workflow of its own, without page bodies", async () => {
    const chain = await fixture.getChain(cards[0]);
    const workflow = await fixture.studio.get(`/workflows/${chain.workflowId}`);
    expect(workflow.nodes.map(({ type }) => type)).toEqual(["input-page", "iterate"]);
    expect(JSON.stringify(chain)).not.toContain("<h1>");
    expect(await fixture.studio.get(`/workflows/${workflow.id}/chains`)).toEqual([chain]);
    const { cover } = (await fixture.studio.get("/workflows")).find(({ id }) => id === workflow.id);
    expect(cover).toBe(cards[2].artifacts.output_capture.desktop.asset);
  });

  test("is unchanged when an iteration from its first card fails", async () => {
    fixture.fake.setScript(() => ({ fail: "overloaded" }));
    const { status, body } = await fixture.tryIterate(cards[0]);
    expect([status, body.error.code]).toEqual([502, "overloaded"]);
    const chain = await fixture.getChain(cards[0]);
    expect(getIds(chain.iterations)).toEqual(getIds(cards));
    expect(chain.failure).toMatchObject({ ...body.error, from: cards[0].id });
  });

  test("replaces a card's child when iterated with another model, and can reactivate the old child", async () => {
    const [root, second, third] = cards;
    const newChild = await fixture.iterate(second, { code_model: MODELS.gemini.otherCode });
    expect(fixture.fake.calls.map(({ slug }) => slug)).toEqual([MODELS.gemini.otherCode]);
    expect(newChild.settings.code_model).toBe(MODELS.gemini.otherCode);
    expect(getIds(await fixture.studio.get(`/iterations/${second.id}/children`))).toEqual([newChild.id]);
    expect(await fixture.studio.get(`/iterations/${second.id}`)).toEqual(second);
    expect(await fixture.studio.get(`/iterations/${third.id}`)).toEqual(third);
    expect((await fixture.getChain(root)).iterations[2].takes).toEqual([third.id, newChild.id]);

    await fixture.studio.post(`/iterations/${third.id}/activate`);
    expect(await fixture.getActiveCardIds(root)).toEqual(getIds(cards));
  });

  test("creates a new root from the Original, and restores the old root with all of its descendants", async () => {
    const root = await fixture.studio.post(`/chains/${cards[0].chain_id}/iterate?wait=true`);
    expect(root).toMatchObject({ parent_id: null, html_input: createLoggingPage("Original") });
    expect(await fixture.getActiveCardIds(root)).toEqual([root.id]);
    await fixture.studio.post(`/iterations/${cards[0].id}/activate`);
    expect(await fixture.getActiveCardIds(root)).toEqual(getIds(cards));
  });

  test("sends only the cards that changed since a revision", async () => {
    const { id, revision } = await fixture.getChain(cards[0]);
    await fixture.patch(`/iterations/${cards[1].id}`, { name: " Bold " });
    const { iterations } = await fixture.studio.get(`/chains/${id}?since=${revision}`);
    expect(iterations).toEqual([cards[0].id, expect.objectContaining({ name: "Bold" }), cards[2].id]);
  });

  test("stores a page edited by hand as a card, with no call", async () => {
    const html = createPageHtml("By hand");
    const card = await fixture.studio.post(`/iterations/${cards[2].id}/edit?wait=true`, { html });
    expect(card).toMatchObject({ html_output: html, artifacts: { change: { kind: "by-hand" }, calls: [] } });
    expect(fixture.fake.calls).toEqual([]);
  });

  test("is unchanged after a restart", async () => {
    const expectedChain = await fixture.getChain(cards[0]);
    await fixture.studio.restart();
    expect(await fixture.getChain(cards[0])).toEqual(expectedChain);
    expect(await fixture.studio.get(`/iterations/${cards[2].id}`)).toEqual(cards[2]);
  });
});

describe("an iteration", () => {
  let root;
  beforeAll(async () => {
    root = await fixture.createChain(undefined);
  });
  const startIteration = (body = {}) => fixture.studio.post(`/iterations/${root.id}/iterate`, body);

  test("from a goal alone is one call, and has only an output screenshot", () => {
    expect(root).toMatchObject({
      html_input: "",
      artifacts: { screenshot_filename: null, change: { kind: "created" } },
    });
    expect(root.artifacts.calls.map((call) => call.purpose)).toEqual(["code"]);
  });

  test("waits for a running review instead of paying for another, whatever its request", async () => {
    const release = fixture.fake.holdReplies(isReviewCall);
    await fixture.studio.post(`/iterations/${root.id}/review`);
    await fixture.fake.waitForCalls(1);
    expect((await fixture.getChain(root)).reviewing).toEqual([root.id]);
    const { id } = await startIteration({ settings: { request: "A bigger headline" } });
    release();
    await fixture.waitForJobEnd(id);

    expect(fixture.fake.calls.filter(isReviewCall)).toHaveLength(1);
    const { artifacts } = await fixture.studio.get(`/iterations/${id}`);
    expect(artifacts.calls[0]).toMatchObject({ purpose: "vision", reused: true });
    expect(artifacts.spend.calls).toBe(1);
    const [first, second] = (await fixture.getChain(root)).iterations;
    expect(first.review).toMatchObject({ score: 60, points: ["Enlarge the headline.", "Add a button."] });
    expect(second.review).toBeNull();
  });

  test("reuses its parent's capture, so it renders only once", async () => {
    fixture.fake.setScript(
      createReplyScript({
        code: [
          createPageHtml("Dice", {
            body: "<script>console.log(crypto.getRandomValues(new Uint32Array(2)).join())</script>",
          }),
          "NO CHANGE",
        ],
      }),
    );
    const parent = await fixture.iterate(root);
    const child = await fixture.iterate(parent);
    expect(child.artifacts.console_logs).toEqual(parent.artifacts.output_capture.console_logs);
    expect(child.artifacts.console_logs[0]).toMatch(/\d+,\d+/);
  });

  test("is reviewed again if the vision prompt differs", async () => {
    await fixture.studio.post(`/iterations/${root.id}/review?wait=true`);
    await fixture.studio.post(`/iterations/${root.id}/review?wait=true`, {
      settings: { vision_instructions: "The footer" },
    });
    expect(fixture.fake.calls.map(({ text }) => text.includes("The footer"))).toEqual([true]);
  });

  test("is joined by an identical request, refuses a different request, and streams its text in batches", async () => {
    const release = fixture.fake.holdReplies();
    const lastEventId = fixture.studio.services.events.lastId;
    const [first, second] = await Promise.all([startIteration(), startIteration()]);
    expect(second.id).toBe(first.id);
    expect((await fixture.tryIterate(root, { request: "Other" })).body.error.code).toBe("busy");
    release();
    expect(await fixture.waitForJobEnd(first.id)).toMatchObject({ iterationId: first.id });

    expect(fixture.fake.calls).toHaveLength(1);
    const texts = fixture.studio.services.events.getEventsSince(lastEventId).flatMap(({ event }) => event.text ?? []);
    expect(texts.join("")).toBe(fixture.fake.calls[0].reply);
  });

  test("runs takes in parallel, activates the first to succeed, and names the one that failed", async () => {
    const models = [MODELS.openai.otherCode, MODELS.gemini.code, MODELS.openai.code];
    fixture.fake.setScript(
      createReplyScript({ code: ({ slug }) => (slug === models[0] ? { fail: "quota" } : createPageHtml(slug)) }),
    );
    const release = fixture.fake.holdReplies(({ slug }) => slug === models[1]);
    const { id } = await startIteration({
      settings: { overall_goal: "Takes" },
      takes: models.map((code_model) => ({ code_model })),
    });
    await expect.poll(() => fixture.getActiveCardIds(root), { timeout: 20_000 }).toContain(id);
    release();
    await fixture.waitForJobEnd(id);

    const { iterations, failure } = await fixture.getChain(root);
    expect(iterations[1]).toMatchObject({ id, settings: { code_model: models[2] } });
    expect((await fixture.studio.get(`/iterations/${iterations[1].takes.at(-1)}`)).html_output).toBe(
      createPageHtml(models[1]),
    );
    expect(failure).toMatchObject({ code: "quota", message: expect.stringContaining("Take 1 failed") });
    expect(fixture.fake.calls.filter(isReviewCall)).toHaveLength(1);
  });

  test.each([
    ["critique", isReviewCall],
    ["code", isCodeCall],
  ])("stops during the %s, and leaves the chain unchanged", async (goal, isStageCall) => {
    const listCardIds = () => fixture.studio.get(`/chains/${root.chain_id}/cards`).then(getIds);
    const expectedIds = [await fixture.getActiveCardIds(root), await listCardIds()];
    fixture.fake.holdReplies(isStageCall);
    const { id } = await startIteration({ settings: { overall_goal: goal } });
    const [heldCall] = await fixture.fake.waitForCalls(1, isStageCall);
    const chain = await fixture.studio.post(`/chains/${root.chain_id}/cancel`);
    expect(chain).toMatchObject({ job: null, failure: null, reviewing: [] });
    expect([getIds(chain.iterations), await listCardIds()]).toEqual(expectedIds);
    expect((await fixture.waitForJobEnd(id)).error.code).toBe("cancelled");
    await expect.poll(() => heldCall.aborted).toBe(true);
    expect(fixture.fake.calls.at(-1)).toBe(heldCall);
  });

  test.each([
    ["Stop", () => fixture.studio.services.iterationController.cancel(root.chain_id)],
    ["a restart", () => fixture.studio.restart()],
  ])(
    "resumes after %s during the render without paying again, but a later repeat makes a new call",
    async (name, interrupt) => {
      const { events } = fixture.studio.services;
      const initialCallCount = (await fixture.getChain(root)).spend.calls;
      const checkStarted = new Promise((resolve) =>
        events.subscribe(({ event }) => event.stage === "checking" && resolve()),
      );
      fixture.fake.setScript(
        createReplyScript({
          code: [createPageHtml("Paid for"), createPageHtml("Repeat")],
        }),
      );
      await startIteration({ settings: { request: name } });
      await checkStarted;
      await interrupt();
      const retry = (await fixture.getChain(root)).failure?.retry;
      expect(retry?.settings.request).toBe(name === "Stop" ? undefined : name);
      expect((await fixture.getChain(root)).spend.calls).toBe(initialCallCount + 1);

      expect((await fixture.iterate(root, { request: name })).html_output).toContain("Paid for");
      expect((await fixture.getChain(root)).spend.calls).toBe(initialCallCount + 1);
      expect((await fixture.iterate(root, { request: name })).html_output).toContain("Repeat");
    },
  );

  test("is refused without creating a workflow if it cannot start", async () => {
    const expectedWorkflows = await fixture.studio.get("/workflows");
    const getErrorMessage = async (body) => (await fixture.studio.call("POST", "/chains", body)).body.error.message;
    expect(await getErrorMessage({})).toContain("Bring a page, or type a goal");
    expect(await getErrorMessage({ settings: { overall_goal: "A shop", code_model: "builtin:fix" } })).toContain(
      "connect a model",
    );
    expect(await getErrorMessage({ html: createPageHtml("A"), settings: { code_model: "builtin:audit" } })).toContain(
      "cannot write pages",
    );
    expect(await getErrorMessage({ html: createPageHtml("A"), settings: { temperature: 1 } })).toContain("temperature");
    expect(await fixture.studio.get("/workflows")).toEqual(expectedWorkflows);
    expect((await fixture.tryIterate({ id: "nothing" })).status).toBe(404);
  });

  test("has a cost estimate, in which the built-in models are free", async () => {
    expect(await fixture.studio.get("/iteration-estimate")).toMatchObject({ calls: 2, unpriced: 0 });
    const builtinEstimate = await fixture.studio.get(
      "/iteration-estimate?code_model=builtin:fix&vision_model=builtin:audit",
    );
    expect(builtinEstimate).toEqual({ calls: 0, cost: 0, unpriced: 0 });
  });
});
