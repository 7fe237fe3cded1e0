import { afterAll, describe, expect, test } from "vitest";
// Loading an SDK blocks the event loop, which would expire the idle timeouts of the concurrent tests.
import "../../server/models/adapters/anthropic";
import "../../server/models/adapters/gemini";
import { MODELS, startFakeModels } from "../fake-models";
import { captureError, createRecordingOptions, createTestModels, createTextRequest } from "./support";

const IDLE_TIMEOUT_MS = 1_000;
/** At 20 ms per chunk, the stream lasts longer than the no-progress timeout, which is 3 × `IDLE_TIMEOUT_MS`. */
const CHUNK_COUNT = 175;

const fake = await startFakeModels(({ text }) => ({
  text: "The answer",
  prelude: { chunk: text, count: CHUNK_COUNT },
}));
afterAll(fake.close);

describe.concurrent.each(["openai", "gemini", "openrouter", "anthropic", "local", "ollama"])(
  "a call to %s",
  (server) => {
    const models = createTestModels(fake.getEnv(server), { idleTimeoutMs: IDLE_TIMEOUT_MS });
    const model = (MODELS[server] ?? MODELS.local).code;

    const streamChunks = (chunk) => models.generateText(createTextRequest(model, chunk), createRecordingOptions());

    test("times out if only keep-alives arrive", async () => {
      expect(await captureError(streamChunks("keepAlive"))).toMatchObject({ code: "timeout" });
    });

    test("continues for as long as reasoning arrives", async () => {
      expect((await streamChunks("reasoningDelta")).text).toBe("The answer");
    });
  },
);
