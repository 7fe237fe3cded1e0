import { expect, test } from "vitest";
import { createApiClient } from "../../src/core/api/client";
import { startStudio } from "../support/studio";

const createPageHtml = (heading) => `<!doctype html><html lang="en"><title>Menu</title><h1>${heading}</h1>`;

test("a chain's Original can be reviewed and edited by hand, without an API key", async () => {
  const studio = await startStudio();
  const api = createApiClient({ origin: studio.url, unreachableMessage: "The test server did not respond." });
  const body = { html: createPageHtml("Tea"), settings: { overall_goal: "Readable" } };
  const { chain_id: chainId } = await api.createChain({ body, wait: true });

  expect(await api.reviewOriginal({ chainId, wait: true })).toMatchObject({ model: "builtin:audit" });
  expect(await api.cancelOriginalReview({ chainId })).toMatchObject({ id: chainId, reviewing: [] });
  expect(await api.editOriginal({ chainId, body: { html: createPageHtml("Cake") }, wait: true })).toMatchObject({
    parent_id: null,
    html_output: expect.stringContaining("Cake"),
  });
});
