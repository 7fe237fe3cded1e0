import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { createPng, MODELS, PROVIDERS } from "../fake-models";
import {
  captureError,
  createFakeModelFixture,
  createImageRequest,
  createRecordingOptions,
  createTestModels,
  createTextRequest,
} from "./support";

const fake = await createFakeModelFixture();
const image = await createPng("red");

/** Returns models with the real delays, on a clock that moves only when they sleep. */
function createClockedModels() {
  let nowMs = 0;
  const clock = {
    now: () => nowMs,
    async sleep(durationMs, signal) {
      const endsAt = nowMs + durationMs;
      do await setImmediate(undefined, { signal });
      while (fake.inFlight > 0);
      nowMs = Math.max(nowMs, endsAt);
    },
  };
  return { clock, models: createTestModels(fake.getEnv(...PROVIDERS), { backoffMs: 500, clock }) };
}

const buildRejection = (message, { status = 429, headers = {}, metadata = undefined } = {}) => ({
  raw: { status, headers, body: { error: { message, metadata } } },
});

function drawImages(models, model, count, options = createRecordingOptions()) {
  return Promise.all(Array.from({ length: count }, () => models.generateImage(createImageRequest(model), options)));
}

test.each([
  ["no delay", () => buildRejection("Rate limit reached.")],
  ["Retry-After", () => buildRejection("Rate limit reached.", { headers: { "Retry-After": "12" } })],
  ["a delay in its message", () => buildRejection("Limit 5, Used 5, Requested 1. Please try again in 12s.")],
])("a limit of 5 images a minute that gives %s finishes 20 of 20", async (_, buildReply) => {
  const { clock, models } = createClockedModels();
  const acceptedTimes = [];
  fake.setScript(() => {
    if (acceptedTimes.filter((time) => time > clock.now() - 60_000).length >= 5) return buildReply();
    acceptedTimes.push(clock.now());
    return image;
  });
  const waits = [];
  const options = { ...createRecordingOptions(), onWait: (isWaiting) => waits.push(isWaiting) };
  expect(await drawImages(models, MODELS.openai.image, 20, options)).toHaveLength(20);
  expect(acceptedTimes).toHaveLength(20);
  // Three minutes is the least that the limit allows.
  expect(acceptedTimes.at(-1)).toBeGreaterThanOrEqual(180_000);
  expect(acceptedTimes.at(-1)).toBeLessThan(240_000);
  expect(waits.filter(Boolean).length).toBeGreaterThanOrEqual(15);
  expect(waits.filter(Boolean).length).toBe(waits.length / 2);
});

test("OpenRouter's budget of three calls in flight finishes 20 of 20", async () => {
  const metadata = { limit_source: "openrouter_in_flight_budget" };
  let runningCount = 0;
  fake.setScript(async () => {
    if (runningCount >= 3)
      return buildRejection("Insufficient credits.", { status: 402, headers: { "Retry-After": "1" }, metadata });
    runningCount++;
    await new Promise((resolve) => setTimeout(resolve, 20));
    runningCount--;
    return image;
  });
  expect(await drawImages(createClockedModels().models, MODELS.openrouter.image, 20)).toHaveLength(20);
});

test("a model that waits for its rate limit does not delay another model", async () => {
  const models = createTestModels(fake.getEnv("openai"));
  fake.setScript(({ kind }) => (kind === "text" ? "Done" : { fail: "rate-limit", retryAfterMs: 60_000 }));
  const options = createRecordingOptions();
  const imagesError = captureError(drawImages(models, MODELS.openai.image, 20, options));
  await fake.waitForCalls(16);
  expect((await models.generateText(createTextRequest(MODELS.openai.code), createRecordingOptions())).text).toBe(
    "Done",
  );
  options.abort();
  expect((await imagesError).name).toBe("AbortError");
});

test("a limit that never passes fails every call within a few minutes", async () => {
  const { clock, models } = createClockedModels();
  fake.setScript(() => buildRejection("Rate limit reached."));
  const calls = Array.from({ length: 20 }, () => captureError(drawImages(models, MODELS.openai.image, 1)));
  expect(new Set((await Promise.all(calls)).map(({ code }) => code))).toEqual(new Set(["rate-limit"]));
  expect(clock.now()).toBe(122_000);
});

test("OpenRouter's X-RateLimit-Reset sets the delay", async () => {
  const { clock, models } = createClockedModels();
  const headers = { "X-RateLimit-Reset": String(Date.now() + 60_000) };
  fake.setScript(({ index }) => (index === 0 ? buildRejection("Rate limit exceeded", { headers }) : image));
  await drawImages(models, MODELS.openrouter.image, 1);
  expect(clock.now()).toBeGreaterThan(30_000);
});

test.each([
  [
    "a request above the whole limit",
    "openai",
    buildRejection("Limit 5, Requested 10."),
    /This one request needs more/,
  ],
  [
    "a daily limit",
    "openrouter",
    buildRejection("Rate limit exceeded", { headers: { "X-RateLimit-Reset": String(Date.now() + 5 * 3_600_000) } }),
    /Wait 5 hours/,
  ],
  ["a spent key limit", "openrouter", buildRejection("Key limit exceeded", { status: 403 }), /raise the key’s limit/],
  [
    "a model with no free tier",
    "gemini",
    buildRejection("Quota exceeded for GenerateRequestsPerDay-FreeTier, limit: 0"),
    /no free tier\. Turn on billing/,
  ],
])("%s fails at once, with its remedy", async (_, provider, reply, messagePattern) => {
  fake.setScript(() => reply);
  const error = await captureError(drawImages(createClockedModels().models, MODELS[provider].image, 1));
  expect(error.message).toMatch(messagePattern);
  expect(fake.calls).toHaveLength(1);
});
