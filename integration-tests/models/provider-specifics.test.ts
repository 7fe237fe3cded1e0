import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import sharp from "sharp";
import { expect, test, vi } from "vitest";
import { findProxyUrl } from "../../server/storage/proxy-settings";
import { createPng, KEYS, MODELS, PROVIDERS, startFakeModels } from "../fake-models";
import { formatEvent } from "../fake-models/respond";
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
const models = createTestModels(fake.getEnv(...PROVIDERS));

test("OpenAI requests set store to false", async () => {
  await models.generateText(createTextRequest(MODELS.openai.code), createRecordingOptions());
  expect(fake.calls[0].body.store).toBe(false);
});

test("an edit on the model that OpenAI retains sets store to false, unless that field is rejected", async () => {
  const source = toEncodedPng(await createPng("red"));
  const body = { error: { message: "Unknown parameter: 'store'." } };
  fake.setScript(({ index }) => (index === 1 ? { raw: { status: 400, body } } : undefined));
  for (const model of ["gpt-image-2.6-sunburst", "gpt-image-2.6-sunburst", MODELS.openai.image])
    await models.generateImage(createImageRequest(model, { source }), createRecordingOptions());
  expect(fake.calls.map((call) => call.body.store)).toEqual(["false", "false", undefined, undefined]);
});

test("an unknown model has no reasoning effort setting and no price", async () => {
  const { usage } = await models.generateText(createTextRequest("gpt-5.5"), createRecordingOptions());
  expect([fake.calls[0].body.reasoning, usage.cost, models.estimateCost("openai:gpt-5.5", "text")]).toEqual([
    undefined,
    null,
    null,
  ]);
});

test("the Gemini SDK sends no automatic continuation request", async () => {
  fake.setScript(() => ({ finish: "continuation" }));
  expect((await models.generateText(createTextRequest(MODELS.gemini.code), createRecordingOptions())).finish).toBe(
    "length",
  );
  expect(fake.calls).toHaveLength(1);
});

test("a billed refusal reports its cost", async () => {
  fake.setScript(() => ({ fail: "blocked", usage: { input: 1000, output: 400 } }));
  const options = createRecordingOptions();
  await captureError(models.generateText(createTextRequest(MODELS.openai.code), options));
  expect(options.failedAttemptUsages).toEqual([{ inputTokens: 1000, outputTokens: 400, cost: 0.006 }]);
});

test("OpenRouter's prices come from its model list, and a variable price is null", async () => {
  const prices = Object.fromEntries(
    (await models.testConnection("openrouter")).map(({ slug, price }) => [slug, price]),
  );
  expect(prices).toMatchObject({
    [MODELS.openrouter.code]: { input: 1.5, output: 7.5 },
    "openrouter:openrouter/auto": null,
  });
  expect(models.estimateCost(MODELS.openrouter.code, "text")).toBeCloseTo(0.0075);
});

test.each([
  ["google/gemini-nano-banana-2.1", "medium", 0.0339],
  ["sample/few-options", "medium", 0.03],
  ["sample/few-options", "high", 0.06],
  ["sample/by-area", "high", 0.04194],
  ["sample/no-endpoints", "medium", null],
])("OpenRouter's %s at %s quality is estimated at %s", async (id, quality, expectedCost) => {
  await models.testConnection("openrouter");
  const cost = models.estimateCost(`openrouter:${id}`, "image", { quality, aspect: "1:1" });
  expect(cost && Number(cost.toFixed(5))).toBe(expectedCost);
});

test("the reservation for an OpenRouter edit includes the price of its input image", async () => {
  await models.testConnection("openrouter");
  const request = createImageRequest("openrouter:sample/few-options", { source: toEncodedPng(await createPng("red")) });
  expect(models.estimateMaxCost(request)).toBeCloseTo(0.033, 8);
});

test("Gemini's image model is charged its text rate for reasoning", async () => {
  // The fake reports a quarter of `output` as reasoning.
  fake.setScript(() => ({ usage: { input: 0, output: 2_000 } }));
  const { usage } = await models.generateImage(createImageRequest(MODELS.gemini.image), createRecordingOptions());
  expect(usage.cost).toBeCloseTo((1_500 * 30 + 500 * 7.5) / 1e6, 8);
});

test("OpenAI's reasoning deadline is reported as such", async () => {
  const response = { incomplete_details: { reason: "reasoning_deadline_exceeded" } };
  fake.setScript(() => ({ raw: { stream: formatEvent({ type: "response.incomplete", response }) } }));
  const error = await captureError(
    models.generateText(createTextRequest(MODELS.openai.code), createRecordingOptions()),
  );
  expect(error.message).toContain("ran out of time while it was reasoning");
});

test("a call fails if the local server truncated the prompt", async () => {
  fake.setScript(() => ({ usage: { input: 4096, output: 10 } }));
  const error = await captureError(
    models.generateText(createTextRequest(MODELS.local.code, "word ".repeat(20_000)), createRecordingOptions()),
  );
  expect(error.message).toMatch(/too long.*larger context on its server.*only 4096 tokens/);
});

test("an unreachable local server is reported, with no usage", async () => {
  const closedServer = await startFakeModels();
  await closedServer.close();
  const options = createRecordingOptions();
  const error = await captureError(
    createTestModels(closedServer.getEnv("local")).generateText(createTextRequest(MODELS.local.code), options),
  );
  expect(error.message).toBe(
    `The local server could not be reached at ${closedServer.addresses.local}. Check that it is running.`,
  );
  expect(options.failedAttemptUsages).toEqual([]);
});

test("credentials that an SDK reads from process.env are not sent to any provider", async ({ onTestFinished }) => {
  onTestFinished(() => vi.unstubAllEnvs());
  for (const name of ["OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "GOOGLE_API_KEY", "ANTHROPIC_AUTH_TOKEN"])
    vi.stubEnv(name, "ambient");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Token: ambient");
  vi.stubEnv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway-Token: ambient");
  for (const provider of PROVIDERS)
    await models.generateText(createTextRequest(MODELS[provider].code), createRecordingOptions());

  expect(JSON.stringify(fake.requests)).not.toContain("ambient");
  expect(
    fake.requests.map(({ headers }) => headers.authorization ?? headers["x-goog-api-key"] ?? headers["x-api-key"]),
  ).toEqual([
    `Bearer ${KEYS.openai}`,
    KEYS.gemini,
    `Bearer ${KEYS.openrouter}`,
    KEYS.anthropic,
    // The local server gets the probe for Ollama, then the call.
    undefined,
    undefined,
  ]);
});

test.each(["gemini", "local"])(
  "images that exceed the size limit of %s are compressed, not dropped",
  async (provider) => {
    const noiseImage = sharp(randomBytes(300 * 300 * 3), { raw: { width: 300, height: 300, channels: 3 } });
    const largePng = await noiseImage.resize(1200).png({ compressionLevel: 0 }).toBuffer();
    await models.generateText(
      { model: MODELS[provider].vision, parts: Array.from({ length: 4 }, () => ({ image: toEncodedPng(largePng) })) },
      createRecordingOptions(),
    );
    expect(fake.calls[0].parts.map(({ width }) => width)).toEqual([1200, 1200, 1200, 1200]);
    expect((await sharp(fake.calls[0].images[0]).metadata()).format).toBe("jpeg");
  },
);

test.each([
  [24, 24],
  [2048, 100],
  [333, 1000],
  [1000, 999],
])("an edit of a %i × %i image requests a size that OpenAI accepts", async (width, height) => {
  await models.generateImage(
    createImageRequest(MODELS.openai.image, { source: toEncodedPng(await createPng("red", width, height)) }),
    createRecordingOptions(),
  );
  const [requestedWidth, requestedHeight] = fake.calls[0].size;
  expect(requestedWidth / requestedHeight).toBeCloseTo(Math.min(3, width / height), 1);
});

test("a slow provider does not block the model list, and its late response updates the list", async () => {
  const slowModels = createTestModels(fake.getEnv("openai"));
  let releaseList;
  const listReleased = new Promise((resolve) => {
    releaseList = resolve;
  });
  fake.beforeList = () => listReleased;
  const listSlugs = async () => (await slowModels.listModels()).models.map(({ slug }) => slug);
  expect(await listSlugs()).toContain(MODELS.openai.code);
  expect(await listSlugs()).not.toContain("openai:gpt-5.5");

  await new Promise((resolve) => {
    slowModels.onLateList(resolve);
    releaseList();
  });
  expect(await listSlugs()).toContain("openai:gpt-5.5");
  expect(fake.requests).toHaveLength(1);
});

test.each([
  ["a temperature", { temperature: 1 }],
  ["a retired model", { model: "gpt-4-turbo" }],
  ["a schema that is not strict", { text: { format: { name: "a", schema: { type: "object", properties: {} } } } }],
  [
    "an image with no type",
    { input: [{ content: [{ type: "input_image", detail: "high", image_url: "data:;base64,AA==" }] }] },
  ],
])("the fake rejects %s", async (_, invalidFields) => {
  const sendRequest = (overrides) =>
    fetch(`${fake.addresses.openai}/responses`, {
      method: "POST",
      headers: { Authorization: `Bearer ${KEYS.openai}` },
      body: JSON.stringify({ model: "gpt-6-luna", stream: true, input: [], ...overrides }),
    });
  expect([(await sendRequest({})).ok, (await sendRequest(invalidFields)).ok]).toEqual([true, false]);
});

test("OpenAI writes only the marked prefixes to its cache, and the model reads the same text", async () => {
  const request = { ...createTextRequest(MODELS.openai.code, "library own page"), system: "System " };
  await models.generateText(request, createRecordingOptions());
  await models.generateText(request, { ...createRecordingOptions(), cacheOffsets: [7, 11] });
  const expectedCall = {
    system: "System ",
    text: "library own page",
    body: { prompt_cache_options: { mode: "explicit" } },
  };
  expect(fake.calls).toMatchObject([
    { ...expectedCall, cachedPrefixes: [] },
    { ...expectedCall, cachedPrefixes: ["System ", "System library", "System library own"] },
  ]);
});

test.each([
  ["a cache write", MODELS.openai.code, { input: 20_000, cacheWrite: 20_000, output: 1_000 }, 0.06],
  ["a cache read", MODELS.openai.code, { input: 20_000, cacheRead: 18_000, output: 1_000 }, 0.0158],
  [
    "Anthropic's cache",
    MODELS.anthropic.code,
    { input: 20_000, cacheRead: 10_000, cacheWrite: 8_000, output: 0 },
    0.026,
  ],
  ["a read of Gemini's cache", MODELS.gemini.code, { input: 20_000, cacheRead: 10_000, output: 0 }, 0.0165],
  ["a call with the vendor's own key", MODELS.openrouter.code, { input: 1, output: 1, vendorCost: 0.1 }, 0.1042],
])("the cost of %s follows the price list", async (_, model, usage, expectedCost) => {
  fake.setScript(() => ({ usage }));
  const reply = await models.generateText(createTextRequest(model), createRecordingOptions());
  expect(reply.usage.cost).toBeCloseTo(expectedCost, 8);
});

test.each([MODELS.openrouter.code, "anthropic/claude-sonnet-5.6"])(
  "%s gets its vendor's reasoning effort, and an output limit",
  async (model) => {
    await models.generateText(createTextRequest(model), createRecordingOptions());
    expect(fake.calls[0].body).toMatchObject({ reasoning: { effort: "low" }, max_tokens: expect.any(Number) });
  },
);

test.each([
  [MODELS.openrouter.image, "high", { resolution: "2K" }],
  ["openrouter:sample/few-options", "high", { quality: "high" }],
  ["openrouter:sample/few-options", "medium", {}],
])("%s gets the quality %s as the parameters that it has", async (model, quality, expectedFields) => {
  await models.generateImage(createImageRequest(model, { quality }), createRecordingOptions());
  const { model: _model, prompt: _prompt, ...fields } = fake.calls[0].body;
  expect(fields).toEqual(expectedFields);
});

test("more references than an OpenRouter model takes are refused before the call", async () => {
  const references = Array(2).fill(toEncodedPng(await createPng("red")));
  const request = createImageRequest("openrouter:sample/few-options", { references });
  const error = await captureError(models.generateImage(request, createRecordingOptions()));
  expect([error.message, fake.rejectionMessages]).toEqual([expect.stringContaining("at most 1 image"), []]);
});

test("a local server that rejects max_tokens is called without it", async () => {
  const body = { error: { message: "max_tokens=32768 cannot be greater than max_model_len=8192." } };
  fake.setScript((call) => (call.body.max_tokens ? { raw: { status: 400, body } } : "Done"));
  expect((await models.generateText(createTextRequest(MODELS.local.code), createRecordingOptions())).text).toBe("Done");
});

test("a bare Claude name goes to Anthropic, with cache marks and without the bounds that it rejects", async () => {
  const schema = { type: "object", properties: { score: { type: "number", minimum: 0, maximum: 10 } } };
  const request = { ...createTextRequest("claude-sonnet-5-6", "sheet page"), system: "System ", schema };
  await models.generateText(request, { ...createRecordingOptions(), cacheOffsets: [5] });
  expect(fake.calls).toMatchObject([{ provider: "anthropic", cachedPrefixes: ["System ", "System sheet"] }]);
  expect(fake.calls[0].schema.properties.score.description).toContain("maximum: 10");
});

test("a call goes through HTTP_PROXY, unless its host is in NO_PROXY or on this machine", async ({
  onTestFinished,
}) => {
  // The proxy connects every request to the fake, so the name is never looked up.
  const tunnelTargets = [];
  const proxy = createServer().on("connect", (request, socket) => {
    tunnelTargets.push(request.url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(Number(new URL(fake.url).port), "127.0.0.1"), socket, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close());
  for (const name of ["http_proxy", "HTTP_PROXY"]) vi.stubEnv(name, `http://127.0.0.1:${proxy.address().port}`);
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, ".direct.test");
  const proxiedModels = createTestModels({ ...fake.getEnv(), OPENAI_BASE_URL: "http://models.test/openai/v1" });
  await proxiedModels.generateImage(
    createImageRequest(MODELS.openai.image, { source: toEncodedPng(await createPng("red")) }),
    createRecordingOptions(),
  );
  await models.generateText(createTextRequest(MODELS.openai.code), createRecordingOptions());
  expect([tunnelTargets, fake.calls.length]).toEqual([["models.test:80"], 2]);
  expect(findProxyUrl("http://api.direct.test/")).toBeUndefined();
});
