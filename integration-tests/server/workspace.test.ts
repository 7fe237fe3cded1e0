import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../server/app/start-server";
import { readEnvironment } from "../../server/storage/environment";
import { resolveWorkspace } from "../../server/storage/workspace";
import { createIsolatedEnv } from "../support/api";
import { spawnStudio } from "../support/process";
import { createTempDirectory, startStudio } from "../support/studio";

const startServerIn = (dir) => startServer({ dir, port: 0, host: "127.0.0.1", env: createIsolatedEnv(dir) });

test("one process owns a workspace, and its crash leaves no stale lock", async () => {
  const dir = createTempDirectory();
  const firstServer = await spawnStudio(dir);
  onTestFinished(firstServer.kill);
  const { id } = await firstServer.post("/workflows", { name: "Saved", nodes: [], edges: [] });
  expect(await startServerIn(dir)).toBeUndefined();

  await firstServer.kill();
  const secondServer = await startServerIn(dir);
  onTestFinished(secondServer.close);
  expect(secondServer.services.workflows.get(id).name).toBe("Saved");
});

test.each([
  ["from a newer release", /newer Burnish/, (path) => new Sqlite(path).exec("PRAGMA user_version = 999").close()],
  ["that is not a SQLite file", /cannot be read/, (path) => writeFileSync(path, "Not a database. ".repeat(99))],
])("a database %s is rejected and left unchanged", async (_, message, writeDatabase) => {
  const { root, artifacts, database } = resolveWorkspace(createTempDirectory());
  mkdirSync(artifacts);
  writeDatabase(database);
  const originalBytes = readFileSync(database);
  await expect(startServerIn(root)).rejects.toThrow(message);
  expect(readFileSync(database)).toEqual(originalBytes);
});

test.each([
  ["a BOM and CRLF", Buffer.from("\ufeffOPENAI_API_KEY=sk-1\r\n\r\nVIBES_CODE_MODEL=a:b\r\n")],
  ["UTF-16", Buffer.from("\ufeffOPENAI_API_KEY=sk-1\r\nVIBES_CODE_MODEL=a:b", "utf16le")],
  ["export, quotes and comments", "# Keys\nexport OPENAI_API_KEY='sk-1'\nVIBES_CODE_MODEL=\"a:b\" # mine\n"],
  ["spaces and lower case", "  openai_api_key = sk-1  \nVibes_Code_Model= a:b\n"],
  ["a title and semicolons", "My keys\n\nOPENAI_API_KEY=sk-1;\nVIBES_CODE_MODEL=a:b;\n"],
])("a .env with %s is parsed like a plain one", (_, content) => {
  const dir = createTempDirectory();
  writeFileSync(join(dir, ".env"), content);
  expect(readEnvironment(resolveWorkspace(dir), {}).file).toEqual({ OPENAI_API_KEY: "sk-1", VIBES_CODE_MODEL: "a:b" });
});

test("closing waits for a thumbnail that is being generated", async () => {
  const studio = await startStudio();
  const { assets } = studio.services;
  const id = await assets.put(Buffer.from("any"), "png");
  await studio.post("/workflows", { nodes: [{ id: "photo", type: "input-image", data: { assets: [id] } }], edges: [] });
  void assets.deriveFile(id, "96.webp", () => sleep(100, Buffer.from("small")));
  await studio.stop();
  expect(readFileSync(assets.getDerivedPath(id, "96.webp"), "utf8")).toBe("small");
});

async function readEvents(studio, lastId, endPattern) {
  const response = await fetch(`${studio.url}/api/events`, { headers: lastId ? { "Last-Event-ID": lastId } : {} });
  let text = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (endPattern.test(text)) break;
  }
  const getFieldValues = (name) => [...text.matchAll(new RegExp(`^${name}: (.*)$`, "gm"))].map((match) => match[1]);
  return { lastId: getFieldValues("id").at(-1), events: getFieldValues("data").map((json) => JSON.parse(json)) };
}

test("a reconnected event stream resumes after its last id, or receives a reset after a restart", async () => {
  const studio = await startStudio();
  const { lastId } = await readEvents(studio, undefined, /^id: .*\n/m);
  const { id } = await studio.post("/workflows", { nodes: [], edges: [] });
  expect((await readEvents(studio, lastId, /data: .*\n/)).events).toEqual([
    { type: "workflow", workflowId: id, revision: 1, trashed: false },
  ]);

  await studio.restart();
  expect((await readEvents(studio, lastId, /data: .*\n/)).events).toEqual([{ type: "reset" }]);
});
