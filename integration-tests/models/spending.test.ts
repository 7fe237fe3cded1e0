import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Budget } from "../../server/jobs/budget";
import { Journal } from "../../server/jobs/journal";
import { withUsageTracking } from "../../server/jobs/metering";
import { Database } from "../../server/storage/database";
import { addSpend, costToSpend, NO_SPEND } from "../../src/core/models";
import { createPng, MODELS, UNPRICED_MODEL } from "../fake-models";
import { createTempDirectory } from "../support/studio";
import {
  captureError,
  createFakeModelFixture,
  createImageRequest,
  createRecordingOptions,
  createTestModels,
  createTextRequest,
  toEncodedPng,
} from "./support";

const fake = await createFakeModelFixture();
const models = createTestModels(fake.getEnv("openai", "gemini", "local"));
const request = createTextRequest(MODELS.openai.code);

describe("a budget", () => {
  function createBudget(cap) {
    const pauses = [];
    const budget = new Budget(models, { calls: 200, dollars: 10, ...cap }, { onPause: (limit) => pauses.push(limit) });
    let spend = NO_SPEND;
    const client = withUsageTracking(budget.client, ({ cost }) => {
      spend = addSpend(spend, costToSpend(cost));
    });
    return { budget, client, pauses, getSpend: () => spend };
  }

  test("blocks a call that would exceed the cap until the limit is raised", async () => {
    const { budget, client, pauses } = createBudget({ calls: 2 });
    const calls = Array.from({ length: 5 }, () => client.generateText(request, createRecordingOptions()));
    await Promise.all(calls.slice(0, 2));
    expect(fake.calls).toHaveLength(2);
    budget.raiseSpendLimit();
    await Promise.all(calls.slice(0, 4));
    expect(fake.calls).toHaveLength(4);
    budget.raiseSpendLimit();
    await Promise.all(calls);
    expect(pauses.map((cap) => cap?.calls)).toEqual([2, 4, undefined]);
  });

  test("counts an unpriced call as $0.10 against the cap, and reports it as unpriced", async () => {
    const { client, pauses, getSpend } = createBudget({ dollars: 0.3 });
    const options = createRecordingOptions();
    const calls = Array.from({ length: 4 }, () => client.generateImage(createImageRequest(UNPRICED_MODEL), options));
    await Promise.all(calls.slice(0, 3));
    options.abort();
    expect((await captureError(calls[3])).name).toBe("AbortError");
    expect(getSpend()).toEqual({ calls: 3, cost: 0, unpriced: 3 });
    expect(pauses.map((cap) => cap?.dollars)).toEqual([0.3, undefined]);
  });

  test("resumes automatically when a call costs less than its reservation", async () => {
    const { client } = createBudget({ dollars: models.estimateMaxCost(request) * 1.5 });
    await Promise.all([
      client.generateText(request, createRecordingOptions()),
      client.generateText(request, createRecordingOptions()),
    ]);
    expect([fake.calls.length, fake.maxInFlight]).toEqual([2, 1]);
  });

  test("counts billed failed attempts, but not rejected requests", async () => {
    const { client, getSpend } = createBudget({});
    const failures = ["overloaded", "close-midway", "blocked", "quota"];
    fake.setScript(({ index }) => ({ fail: failures[index], usage: { input: 1000, output: 400 } }));
    const options = createRecordingOptions();
    await captureError(client.generateText(request, options));
    await captureError(client.generateText(request, options));
    expect(getSpend()).toEqual({ calls: 2, cost: 0.006, unpriced: 1 });
    expect(options.failedAttemptUsages).toHaveLength(2);
  });

  test("does not apply the cap to a local server", async () => {
    const { client, pauses } = createBudget({ calls: 1 });
    await Promise.all(
      [1, 2, 3].map(() => client.generateText(createTextRequest(MODELS.local.code), createRecordingOptions())),
    );
    expect(pauses).toEqual([]);
  });
});

describe("the journal", () => {
  function openJournal({ full: isFull = false } = {}) {
    const db = new Database(join(createTempDirectory(), "test.db"));
    onTestFinished(() => db.close());
    db.run("INSERT INTO workflows (id, revision, name, updated_at, document) VALUES ('w', 1, 'Work', 0, '{}')");
    if (isFull) db.get("PRAGMA max_page_count = 1");
    return new Journal(db);
  }

  test("replays recorded replies, including those of identical requests, without new calls", async () => {
    const journal = openJournal();
    const makeCalls = async (client) => [
      await client.generateText(request, createRecordingOptions()),
      await client.generateText(request, createRecordingOptions()),
      await client.generateImage(createImageRequest(MODELS.openai.image), createRecordingOptions()),
    ];
    const firstReplies = await makeCalls(journal.wrapClient(models, "step", "w"));
    expect(firstReplies[0].text).not.toBe(firstReplies[1].text);
    expect(await makeCalls(journal.wrapClient(models, "step", "w"))).toEqual(firstReplies);
    expect(fake.calls).toHaveLength(3);
  });

  test("has no entry for another scope, another image or a cleared scope", async () => {
    const journal = openJournal();
    const sendImage = async (scope, color) => {
      await journal
        .wrapClient(models, scope, "w")
        .generateText(
          { ...request, parts: [{ image: toEncodedPng(await createPng(color)) }] },
          createRecordingOptions(),
        );
      return fake.calls.length;
    };
    expect([
      await sendImage("a", "red"),
      await sendImage("a", "red"),
      await sendImage("b", "red"),
      await sendImage("a", "blue"),
    ]).toEqual([1, 1, 2, 3]);
    journal.clearScope("a");
    expect([await sendImage("a", "red"), await sendImage("b", "red")]).toEqual([4, 4]);
  });

  test("keeps a reply in memory if the database is full", async () => {
    const journal = openJournal({ full: true });
    fake.setScript(() => "long ".repeat(50_000));
    const sendRequest = () => journal.wrapClient(models, "step", "w").generateText(request, createRecordingOptions());
    expect(await sendRequest()).toEqual(await sendRequest());
    expect(fake.calls).toHaveLength(1);
    journal.clearScope("step");
    await sendRequest();
    expect(fake.calls).toHaveLength(2);
  });

  test("does not record a failed call", async () => {
    const journal = openJournal();
    fake.setScript(({ index }) => (index === 0 ? { fail: "refusal" } : "Gladly"));
    await captureError(journal.wrapClient(models, "step", "w").generateText(request, createRecordingOptions()));
    expect((await journal.wrapClient(models, "step", "w").generateText(request, createRecordingOptions())).text).toBe(
      "Gladly",
    );
  });
});
