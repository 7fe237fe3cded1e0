import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { generateOpenApiDocument } from "../../scripts/api-docs/openapi";
import { updateApiReference } from "../../scripts/api-docs/reference";
import { createApiClient, getApiUrl } from "../../src/core/api/client";
import { ENDPOINTS_BY_SECTION, endpoints } from "../../src/core/api/endpoints";
import { openStudio } from "../support/studio";
import { findMismatch } from "./find-mismatch";

const studio = await openStudio();
afterAll(() => studio.close());

const api = createApiClient({ origin: studio.url, unreachableMessage: "The test server did not respond." });
const WORKFLOW_FILE = { nodes: [{ id: "a/b ?#", type: "input-text", data: { text: "Hello" } }], edges: [] };

describe("the endpoint table", () => {
  test("has each endpoint in exactly one section", () => {
    expect(Object.values(ENDPOINTS_BY_SECTION).flatMap(Object.keys).sort()).toEqual(Object.keys(endpoints).sort());
  });

  test("declares exactly the parameters that each path contains", () => {
    for (const { path, params = {} } of Object.values(endpoints))
      expect(Object.keys(params), path).toEqual(path.match(/(?<=:)\w+/g) ?? []);
  });

  test("has no two inputs of one endpoint with the same name", () => {
    for (const { path, params = {}, query = {} } of Object.values(endpoints)) {
      const names = [...Object.keys(params), ...Object.keys(query), "body", "wait"];
      expect(names, path).toEqual([...new Set(names)]);
    }
  });
});

describe("the documentation", () => {
  test("docs/reference/api.md is current; `npm run docs` rewrites it", () => {
    const markdown = readFileSync("docs/reference/api.md", "utf8").replaceAll("\r\n", "\n");
    expect(markdown).toBe(updateApiReference(markdown));
  });

  test("docs/reference/openapi.json is current and is served; `npm run docs` rewrites it", async () => {
    expect(await api.getOpenApiDocument()).toEqual(JSON.parse(generateOpenApiDocument()));
  });

  test("every $ref in the OpenAPI document resolves", () => {
    const json = generateOpenApiDocument();
    const document = JSON.parse(json);
    const refs = [...json.matchAll(/"\$ref":"#\/([^"]*)"/g)].map(([, ref]) => ref);
    expect(refs).toContain("components/schemas/Run");
    expect(refs.filter((ref) => !ref.split("/").reduce((parent, key) => parent?.[key], document))).toEqual([]);
  });
});

describe("the client", () => {
  test("encodes path and query parameters, and omits undefined ones", () => {
    expect(getApiUrl("exportPage", { assetId: "a/b", format: undefined, name: "x & y" })).toBe(
      "/api/assets/a%2Fb/export?name=x%20%26%20y",
    );
  });

  test("waits for a long-running endpoint, and reaches a node whose id has reserved characters", async () => {
    const { id: workflowId } = await api.createWorkflow({ body: WORKFLOW_FILE });
    expect((await api.startRun({ workflowId, wait: true })).status).toBe("done");
    expect(await api.listNodeHistory({ workflowId, nodeId: "a/b ?#", limit: 1 })).toHaveLength(1);
  });

  test("rejects with the server's error code and details", async () => {
    const workflow = await api.createWorkflow({ body: WORKFLOW_FILE });
    await expect(
      api.saveWorkflow({ workflowId: workflow.id, body: { ...workflow, revision: 0 } }),
    ).rejects.toMatchObject({ code: "conflict", details: { current: workflow } });
  });
});

describe("response validation", () => {
  test("the server publishes each JSON response with its schema", async () => {
    const messages = [];
    const recordMessage = (message) => messages.push(message);
    subscribe("burnish:json-response", recordMessage);
    onTestFinished(() => unsubscribe("burnish:json-response", recordMessage));
    const body = await api.getHealth();
    expect(messages).toEqual([{ request: "GET /api/health", body, schema: endpoints.getHealth.response }]);
  });

  test.each([
    ["a wrong type", { autoReview: 1, cap: { calls: 1, dollars: 1 } }, "autoReview"],
    ["an undeclared key", { autoReview: true, cap: { calls: 1, dollars: 1, euros: 1 } }, "body.cap.euros"],
    ["a missing key that has a default", { autoReview: true, cap: { calls: 1 } }, "body.cap.dollars"],
  ])("a response with %s is a mismatch", (_, body, expected) => {
    expect(findMismatch(endpoints.getPreferences.response, body)).toContain(expected);
  });
});
