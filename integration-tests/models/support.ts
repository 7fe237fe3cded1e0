import { setMaxListeners } from "node:events";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach } from "vitest";
import { DEFAULT_RETRY_OPTIONS } from "../../server/models/call";
import { createModels } from "../../server/models/models";
import { startFakeModels } from "../fake-models";

/** Starts one fake server for the test file, and resets it before each test. */
export async function createFakeModelFixture() {
  const fake = await startFakeModels();
  beforeEach(fake.reset);
  afterAll(fake.close);
  return fake;
}

export function createTestModels(variables, { file = {}, ...retryOptions } = {}) {
  const configDir = join(tmpdir(), "burnish-test-no-settings");
  return createModels(
    { process: variables, file, configDir },
    { ...DEFAULT_RETRY_OPTIONS, idleTimeoutMs: 60_000, backoffMs: 1, ...retryOptions },
  );
}

/** Returns `CallOptions` that record the argument of each callback, and an `abort` function for their `signal`. */
export function createRecordingOptions() {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const recordedEvents = { textDeltas: [], retryReasons: [], failedAttemptUsages: [] };
  return {
    ...recordedEvents,
    abort: () => controller.abort(),
    signal: controller.signal,
    onText: (delta) => recordedEvents.textDeltas.push(delta),
    onRetry: (reason) => recordedEvents.retryReasons.push(reason),
    onFailedAttemptUsage: (usage) => recordedEvents.failedAttemptUsages.push(usage),
  };
}

export const createTextRequest = (model, text = "Hello") => ({ model, parts: [{ text }] });

export const createImageRequest = (model, overrides = {}) => ({
  model,
  prompt: "A lighthouse",
  references: [],
  aspect: "auto",
  quality: "auto",
  transparent: false,
  ...overrides,
});

export const toEncodedPng = (bytes) => ({ mime: "image/png", bytes });

export const captureError = (call) =>
  call.then(
    (reply) => {
      throw new Error(`The call succeeded with ${JSON.stringify(reply)}.`);
    },
    (error) => error,
  );
