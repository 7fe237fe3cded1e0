import { once } from "node:events";
import { createServer } from "node:https";
import { generate as generateCertificate } from "selfsigned";
import { expect, onTestFinished, test } from "vitest";
import { PROVIDER_VARIABLES } from "../../server/models/connection";
import { SERVICES } from "../../src/core/models";
import { MODELS } from "../fake-models";
import {
  captureError,
  createImageRequest,
  createRecordingOptions,
  createTestModels,
  createTextRequest,
} from "./support";

test("an untrusted certificate fails at once for every provider, with its remedy, and nothing is sent", async () => {
  const { private: key, cert } = await generateCertificate();
  const requestedUrls = [];
  const server = createServer({ key, cert }, ({ url }, response) => {
    requestedUrls.push(url);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const origin = `https://127.0.0.1:${server.address().port}`;

  for (const provider of SERVICES) {
    const variables = PROVIDER_VARIABLES[provider];
    const models = createTestModels({ [variables.key]: "fake-key", [variables.address]: origin });
    const options = createRecordingOptions();
    const call =
      provider === "fal"
        ? models.generateImage(createImageRequest("fal:fal-ai/flux-2-pro"), options)
        : models.generateText(createTextRequest(MODELS[provider].code), options);
    for (const error of [await captureError(call), await captureError(models.testConnection(provider))])
      expect(error.message, provider).toMatch(/^The certificate of https:\S+ is not trusted.+NODE_EXTRA_CA_CERTS/);
    expect([options.retryReasons, options.failedAttemptUsages], provider).toEqual([[], []]);
  }
  expect(requestedUrls).toEqual([]);
});
