import { describe, expect, onTestFinished, test, vi } from "vitest";
import { loadAdapter } from "../../server/models/adapters";
import { MODELS, PROVIDERS } from "../fake-models";
import { formatEvent } from "../fake-models/respond";
import { IMAGE_FAILURES, TEXT_FAILURES } from "../fake-models/vendor-failures";
import {
  captureError,
  createFakeModelFixture,
  createImageRequest,
  createRecordingOptions,
  createTestModels,
  createTextRequest,
} from "./support";

const fake = await createFakeModelFixture();
const models = createTestModels(fake.getEnv(...PROVIDERS));

/** The expected error code and message pattern for each cause. */
const EXPECTED_ERRORS = {
  "bad-key": ["bad-key", /did not accept the key/],
  quota: ["quota", /credit or quota is used up/],
  "rate-limit": ["rate-limit", /more calls than your account allows/],
  overloaded: ["overloaded", /overloaded or down/],
  refused: ["refused", /declined this request/],
  "too-long": ["bad-request", /prompt is too long/],
  "small-context": ["bad-request", /prompt is too long.*larger context on its server/],
  "too-large": ["bad-request", /images are too large/],
  "no-model": ["bad-request", /has no model/],
  "no-vision": ["bad-request", /reads only text/],
  other: ["bad-request", /rejected the request.*It said/],
  empty: ["bad-reply", /empty answer/],
  "maybe-small-context": ["bad-reply", /empty answer.*may not fit its context/],
  "no-image": ["bad-reply", /without an image/],
};

describe.each([
  ["text", TEXT_FAILURES, ({ code }) => models.generateText(createTextRequest(code), createRecordingOptions())],
  [
    "an image",
    IMAGE_FAILURES,
    ({ image }) => models.generateImage(createImageRequest(image), createRecordingOptions()),
  ],
])("a request for %s", (_, failures, sendCall) => {
  const rows = Object.entries(failures).flatMap(([provider, providerRows]) =>
    providerRows.map((row) => [provider, ...row]),
  );

  test.each(rows)("%s returns the expected error for %s", async (provider, _, raw, cause, attemptCount) => {
    fake.setScript(() => ({ raw }));
    const [code, messagePattern] = EXPECTED_ERRORS[cause];
    expect(await captureError(sendCall(MODELS[provider]))).toMatchObject({
      code,
      message: expect.stringMatching(messagePattern),
    });
    expect(fake.requests.filter(({ path }) => path !== "/api/version")).toHaveLength(attemptCount);
  });
});

test.each(["openrouter", "local"])(
  "an SSE comment from %s is reported as a keep-alive, not as progress",
  async (provider) => {
    fake.setScript(() => ({ raw: { stream: ": still here\n\n", open: true } }));
    const { signal, abort } = createRecordingOptions();
    onTestFinished(abort);
    const attempt = { signal, reportKeepAlive: vi.fn(), reportProgress: vi.fn() };
    const adapter = await loadAdapter(models.providers.getConnection(provider));
    adapter.generateText(createTextRequest(MODELS[provider].code.replace(`${provider}:`, "")), attempt).catch(() => {});
    await expect.poll(() => attempt.reportKeepAlive).toHaveBeenCalled();
    expect(attempt.reportProgress).not.toHaveBeenCalled();
  },
);

test.each(["reasoning", "reasoning_content"])("a local model's %s field is excluded from the reply", async (field) => {
  const stream = formatEvent({ choices: [{ delta: { [field]: "Hm.", content: "Yes" }, finish_reason: "stop" }] });
  fake.setScript(() => ({ raw: { stream } }));
  expect((await models.generateText(createTextRequest(MODELS.local.code), createRecordingOptions())).text).toBe("Yes");
});

test("OpenRouter requests disable context compression and require schema support", async () => {
  const schema = { type: "object", properties: {}, additionalProperties: false };
  await models.generateText({ ...createTextRequest(MODELS.openrouter.code), schema }, createRecordingOptions());
  expect(fake.calls[0].body).toMatchObject({
    plugins: [{ id: "context-compression", enabled: false }],
    provider: { require_parameters: true },
  });
});

test("keys of any format are redacted from a provider's error message", async () => {
  const key = "studio.secret/42";
  const message = `No route for ${key}, which stands for sk-upstream-0123456789`;
  fake.setScript(() => ({ raw: { status: 400, body: { error: { message } } } }));
  const gatewayModels = createTestModels({ ...fake.getEnv("local"), BURNISH_LOCAL_KEY: key });
  const error = await captureError(
    gatewayModels.generateText(createTextRequest(MODELS.local.code), createRecordingOptions()),
  );
  expect(error.message).toContain("It said: “No route for [key], which stands for [key]”");
});
