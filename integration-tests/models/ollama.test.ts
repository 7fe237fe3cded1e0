import { expect, test } from "vitest";
import { z } from "zod";
import { requestData } from "../../server/models/structured-requests";
import { createPng, MODELS } from "../fake-models";
import { createPageHtml, createReplyScript, isCodeCall } from "../iteration/support";
import { startStudio } from "../support/studio";
import {
  captureError,
  createFakeModelFixture,
  createRecordingOptions,
  createTestModels,
  createTextRequest,
  toEncodedPng,
} from "./support";

const fake = await createFakeModelFixture();
const models = createTestModels(fake.getEnv("ollama"));
const { code, vision } = MODELS.local;
const image = await createPng("red");

test("Ollama reads the whole prompt and every image, in order, although they exceed its default context", async () => {
  const tiles = Array.from({ length: 8 }, (_, index) => [{ text: `Tile ${index}` }, { image: toEncodedPng(image) }]);
  const parts = [{ text: "The goal. ".repeat(2_000) }, ...tiles.flat()];
  await models.generateText({ model: vision, system: "Review it.", parts }, createRecordingOptions());
  expect(fake.calls[0].parts.map((part) => part.text ?? part.image)).toEqual(parts.map((part) => part.text ?? image));
});

test("a prompt that exceeds the model's largest context fails instead of being truncated", async () => {
  const parts = [{ text: "word ".repeat(40_000) }, { text: "Try again." }];
  const error = await captureError(models.generateText({ model: code, parts }, createRecordingOptions()));
  expect(error.message).toContain("too long for coder:14b, even with its largest context");
});

test("a prompt with more tokens than estimated is sent again with a larger context", async () => {
  const digits = "7".repeat(40_000);
  await models.generateText(
    { model: vision, parts: [{ text: digits }, { text: "Sum them." }] },
    createRecordingOptions(),
  );
  expect(fake.calls.map(({ text }) => text)).toEqual([`${digits}\nSum them.`]);
});

test("a short prompt keeps the context that the model is loaded with", async () => {
  await models.generateText(createTextRequest(vision, "word ".repeat(10_000)), createRecordingOptions());
  await models.generateText(createTextRequest(vision), createRecordingOptions());
  expect(fake.calls[1].body.options.num_ctx).toBe(fake.calls[0].body.options.num_ctx);
});

test("images are never sent to a model without vision", async () => {
  const error = await captureError(
    models.generateText({ model: code, parts: [{ image: toEncodedPng(image) }] }, createRecordingOptions()),
  );
  expect(error.message).toContain("coder:14b reads only text");
  expect(fake.calls).toEqual([]);
});

test("a code model without vision gets the vision model's description of an attached image", async () => {
  const studio = await startStudio(fake.getEnv("ollama"));
  fake.setScript(
    createReplyScript({ other: () => "A crimson square with no lettering.", code: createPageHtml("Start") }),
  );
  const { asset } = await studio.upload("reference.png", image);
  const settings = {
    code_model: code,
    vision_model: vision,
    images: [{ asset, name: "reference.png", use: "follow" }],
  };
  await studio.post("/chains?wait=true", { html: createPageHtml("Start"), settings });
  expect(fake.calls.find(isCodeCall).text).toContain("A crimson square");
});

test.each(["ollama", "local", "router"])(
  "the %s server's capabilities decide which models are offered for vision",
  async (server) => {
    const listedModels = await createTestModels(fake.getEnv(server)).testConnection("local");
    expect(Object.fromEntries(listedModels.map(({ slug, roles }) => [slug, roles.includes("vision")]))).toEqual({
      "local:coder:14b": false,
      "local:coder:32b": false,
      "local:looker:8b": true,
    });
  },
);

test("Ollama's reply is streamed without its reasoning, with its token counts", async () => {
  fake.setScript(() => ({ text: "Grüße, 世界!", thinking: "Let me see.", usage: { input: 30, output: 9 } }));
  const options = createRecordingOptions();
  const usage = { inputTokens: 30, outputTokens: 9, cost: 0 };
  expect(await models.generateText(createTextRequest(code), options)).toEqual({
    text: "Grüße, 世界!",
    finish: "stop",
    usage,
  });
  expect(options.textDeltas.length).toBeGreaterThan(1);
});

test("the JSON schema is sent to Ollama", async () => {
  await requestData(models, createTextRequest(code), z.object({ title: z.string() }), createRecordingOptions());
  expect(Object.keys(fake.calls[0].schema.properties)).toEqual(["title"]);
});

test("a reply that fills the context is reported as cut off", async () => {
  fake.setScript(() => ({ finish: "length" }));
  expect((await models.generateText(createTextRequest(code), createRecordingOptions())).finish).toBe("length");
});

test.each([
  ["close-midway", "unreachable"],
  ["cut-midway", "unreachable"],
  ["error-midway", "overloaded"],
  ["odd-finish", "bad-reply"],
  ["empty", "bad-reply"],
])("an Ollama stream that ends by %s fails as %s", async (fail, errorCode) => {
  fake.setScript(() => ({ fail }));
  expect((await captureError(models.generateText(createTextRequest(code), createRecordingOptions()))).code).toBe(
    errorCode,
  );
});

test("a call to another local server fails if it reports too few input tokens", async () => {
  fake.setScript(() => ({ usage: { input: 65, output: 10 } }));
  const reply = createTestModels(fake.getEnv("local")).generateText(
    createTextRequest(code, "word ".repeat(4_000)),
    createRecordingOptions(),
  );
  expect((await captureError(reply)).message).toContain("only 65 tokens");
});
