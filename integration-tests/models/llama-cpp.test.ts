import { expect, test } from "vitest";
import { MODELS } from "../fake-models";
import { formatEvent } from "../fake-models/respond";
import {
  captureError,
  createFakeModelFixture,
  createRecordingOptions,
  createTestModels,
  createTextRequest,
} from "./support";

const fake = await createFakeModelFixture();

test("the connection test rejects a wrong key, although the model list needs none", async () => {
  const models = createTestModels({ ...fake.getEnv("router"), BURNISH_LOCAL_KEY: "wrong" });
  expect(await captureError(models.testConnection("local"))).toMatchObject({ code: "bad-key" });
});

test("calls that overflow their shared context together are sent one at a time from then on", async () => {
  const models = createTestModels(fake.getEnv("local"));
  const error = { code: 500, message: "Context size has been exceeded.", type: "server_error" };
  fake.setScript(async ({ index }) => {
    if (index >= 2) return { text: "Done", delayMs: 10 };
    await fake.waitForCalls(2);
    return { raw: { stream: formatEvent({ choices: [{ delta: { content: "Half" } }] }) + formatEvent({ error }) } };
  });
  const sendCalls = async () => {
    const calls = [0, 1].map(() => models.generateText(createTextRequest(MODELS.local.code), createRecordingOptions()));
    return (await Promise.all(calls)).map(({ text }) => text);
  };
  expect(await sendCalls()).toEqual(["Done", "Done"]);
  fake.maxInFlight = 0;
  await sendCalls();
  expect(fake.maxInFlight).toBe(1);
});
