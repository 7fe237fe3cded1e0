import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startServer } from "../../server/app/start-server";
import { MIGRATIONS } from "../../server/storage/migrations";
import { resolveWorkspace } from "../../server/storage/workspace";
import { createApiClient, createIsolatedEnv } from "../support/api";
import { createTempDirectory, openStudio } from "../support/studio";

const studio = await openStudio();
afterAll(() => studio.close());

const createFile = (node, rest = {}) => ({ nodes: [{ id: "a", ...node }], edges: [], ...rest });
const createContextFile = (context) => createFile({ type: "shapes" }, { context });

async function getErrorMessage(method, path, body = undefined) {
  const response = await studio.call(method, path, body);
  expect(response.status).toBe(400);
  return response.body.error.message;
}

test.each([
  ["a synonym of a node key", createFile({ type: "qr", options: { text: "x" } }), /“options” in nodes\[0\].*“data”\?/],
  ["a parameter outside data", createFile({ type: "qr", text: "x" }), /“text” in nodes\[0\].*“data.text”\?/],
  ["a misspelled parameter", createFile({ type: "shapes", data: { widht: 9 } }), /“a”.*“widht”.*“width”\?/],
  ["an unrelated parameter", createFile({ type: "shapes", data: { mood: 9 } }), /“mood”.*Valid keys: .*width/],
  ["a key in two letter cases", createFile({ type: "shapes", data: { width: 90, Width: 80 } }), /“Width”.*“width”\?/],
  ["a nested parameter", createFile({ type: "composite", data: { layers: [{ opacty: 1 }] } }), /“opacty”.*“opacity”\?/],
  ["null for a parameter with a default", createFile({ type: "shapes", data: { width: null } }), /“width” is null/],
  ["a synonym in a block", createContextFile({ blocks: { tone: { name: "T", body: "x" } } }), /“body”.*“content”\?/],
  ["a block outside blocks", createContextFile({ tone: { content: "x" } }), /“tone” in context.*“blocks.tone”\?/],
])("a workflow file with %s is rejected", async (_, file, expected) => {
  expect(await getErrorMessage("POST", "/workflows", file)).toMatch(expected);
  expect(await getErrorMessage("POST", "/workflow-files", file)).toMatch(expected);
});

test.each([
  ["PUT", "/preferences", { cap: { dollar: 1 } }, /“dollar” in cap.*“dollars”\?/],
  ["POST", "/chains", { settings: { goal: "x" } }, /“goal” in settings.*“overall_goal”\?/],
  ["POST", "/chains", { settings: { comments: [{ text: "x", selector: "p", with: "phone" }] } }, /“with”.*“width”\?/],
  ["POST", "/templates/logo-kit", { name: "Mine" }, /“name”.*Valid keys: none/],
  ["POST", "/assistant", { request: "x", modell: "y" }, /“modell”.*“model”\?/],
])("%s %s rejects the body %j", async (method, path, body, expected) => {
  expect(await getErrorMessage(method, path, body)).toMatch(expected);
});

test.each([
  ["export?fromat=zip", /“fromat”.*“format”\?/],
  ["runs?limit=1&limit=2", /“limit” is given more than once/],
  ["export?format=tar", /“format” is “tar”; expected json or zip/],
  ["runs?limit=5000", /“limit” is “5000”.*1000/],
  ["runs?wait=1", /“wait” is “1”; expected true or false/],
])("the query of %s is rejected", async (suffix, expected) => {
  const { id } = await studio.post("/workflows", createFile({ type: "shapes" }));
  expect(await getErrorMessage("GET", `/workflows/${id}/${suffix}`)).toMatch(expected);
});

test("a save rejects an unknown parameter", async () => {
  const workflow = await studio.post("/workflows", createFile({ type: "shapes" }));
  workflow.nodes[0].data.heigth = 9;
  expect(await getErrorMessage("PUT", `/workflows/${workflow.id}`, workflow)).toMatch(/“heigth”.*“height”\?/);
});

test("responses are valid as input, and a node of an unknown type keeps its data", async () => {
  const image = await studio.upload("dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>');
  const nodes = [
    { id: "image", type: "input-image", data: { assets: [image] } },
    { id: "future", type: "hologram", data: { depth: null } },
  ];
  const workflow = await studio.post("/workflows", { nodes, edges: [{ id: "e1", source: "image", target: "future" }] });
  expect((await studio.put(`/workflows/${workflow.id}`, workflow)).nodes).toEqual(nodes);
});

async function startServerIn(dir) {
  const server = await startServer({ dir, port: 0, host: "127.0.0.1", env: createIsolatedEnv(dir) });
  onTestFinished(server.close);
  return createApiClient(server.url);
}

test("a workflow that 0.1.0 stored with unknown keys and nulls still saves, copies and runs", async () => {
  const dir = createTempDirectory();
  const data = { width: 64, height: null, mood: "calm" };
  const document = {
    ...createFile({ type: "shapes", data }),
    version: 1,
    name: "Old",
    context: { blocks: {} },
    fonts: [],
    groups: [],
    notes: [],
  };
  const { database } = resolveWorkspace(dir);
  mkdirSync(dirname(database), { recursive: true });
  const sqlite = new Sqlite(database);
  MIGRATIONS[0](sqlite);
  sqlite.pragma("user_version = 1");
  sqlite
    .prepare("INSERT INTO workflows (id, revision, name, updated_at, document) VALUES ('old', 1, 'Old', 0, ?)")
    .run(JSON.stringify(document));
  sqlite.close();

  const api = await startServerIn(dir);
  const savedWorkflow = await api.put("/workflows/old", { ...(await api.get("/workflows/old")), name: "Renamed" });
  expect(savedWorkflow.nodes[0].data).toEqual(data);
  expect((await api.post("/workflows/old/runs?wait=true")).status).toBe("done");
  expect((await api.run(await api.get("/workflows/old/export"))).status).toBe("done");
});

test.each([
  [".env", "BURNISH_NETWORK=off", /“BURNISH_NETWORK” in .env.*BURNISH_PAGE_NETWORK/],
  [".env", "OPENAI_APIKEY=x", /“OPENAI_APIKEY” in .env. Did you mean “OPENAI_API_KEY”/],
  ["config/burnish/models.json", '{ "VIBES_CODE_MODLE": "x" }', /“VIBES_CODE_MODLE”.*“VIBES_CODE_MODEL”/],
])("the server does not start while %s contains %s", async (path, content, expected) => {
  const dir = createTempDirectory();
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  writeFileSync(join(dir, path), content);
  await expect(startServerIn(dir)).rejects.toThrow(expected);
});

test("another program's variables in .env are ignored", async () => {
  const dir = createTempDirectory();
  writeFileSync(join(dir, ".env"), "DATABASE_URL=x\nOPENAI_ORG_ID=y");
  await expect(startServerIn(dir)).resolves.toBeDefined();
});
