import { afterAll, beforeAll, expect, test } from "vitest";
import { getOutput, getStep } from "../engine/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { createLogoWorkflow } from "../support/logo-workflow";
import { openStudio } from "../support/studio";

let studio;
beforeAll(async () => {
  studio = await openStudio();
});
afterAll(() => studio.close());

test("a stale save is rejected, and both versions are retained", async () => {
  const workflow = await studio.post("/workflows", createLogoWorkflow());
  const path = `/workflows/${workflow.id}`;
  await studio.put(path, { ...workflow, name: "First tab" });
  const staleResponse = await studio.call("PUT", path, { ...workflow, name: "Second tab" });

  expect(staleResponse).toMatchObject({ status: 409, body: { error: { code: "conflict" }, current: { revision: 2 } } });
  expect((await studio.get(path)).name).toBe("First tab");
  const [conflictVersion] = await studio.get(`${path}/versions`);
  expect(conflictVersion.reason).toBe("conflict");
  expect((await studio.get(`${path}/versions/${conflictVersion.id}`)).name).toBe("Second tab");
});

test.each([
  ["a cycle", buildWorkflowFile({ a: "compose", b: "compose" }, "a > b > a"), /“a”, “b” form a cycle/],
  ["duplicate ids", { nodes: [1, 2].map(() => ({ id: "duplicate", type: "text" })), edges: [] }, /id “duplicate”/],
  ["a dangling wire", buildWorkflowFile({ a: "compose" }, "a > missing"), /“a” to “missing”/],
  ["a reserved id", buildWorkflowFile({ input: "compose" }), /id “input”/],
  ["a newer version", { version: 2, nodes: [], edges: [] }, /newer Burnish/],
  ["a misspelled key", { nodes: [], edges: [], contxt: {} }, /Did you mean “context”/],
  ["no nodes", { edges: [] }, /^nodes: /],
  [
    "2,001 nodes",
    buildWorkflowFile(Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`n${index}`, "text"]))),
    /2,000 nodes/,
  ],
  ["broken JSON", Buffer.from('{"nodes": [,'), /not valid JSON/],
  ["a trailing comma", Buffer.from('{\n"nodes": [],\n}'), /not valid JSON.* on line 3/],
])("a file with %s is rejected with the cause", async (_, file, message) => {
  const workflowsBefore = await studio.get("/workflows");
  for (const path of ["/workflows", "/workflow-files"]) {
    const { status, body } = await studio.call("POST", path, file);
    expect([400, 422]).toContain(status);
    expect(body.error.message).toMatch(message);
  }
  expect(await studio.get("/workflows")).toEqual(workflowsBefore);
});

test("a node of an unknown type is stored unchanged", async () => {
  const file = buildWorkflowFile(
    { unknown: ["hologram", { depth: [1, { deep: true }] }], save: "save" },
    "unknown.beam > save.input",
  );
  const { id } = await studio.post("/workflows", file);
  expect(await studio.get(`/workflows/${id}/export`)).toMatchObject(file);
});

test("a workflow file with a BOM, CRLF or in UTF-16 is parsed like plain UTF-8", async () => {
  const json = JSON.stringify({ ...createLogoWorkflow(), name: "Café" }, null, 2);
  const canonicalFile = await studio.post("/workflow-files", Buffer.from(json));
  const windowsJson = `\ufeff${json.replaceAll("\n", "\r\n")}`;
  for (const encoding of ["utf8", "utf16le"]) {
    expect(await studio.post("/workflow-files", Buffer.from(windowsJson, encoding))).toEqual(canonicalFile);
  }
});

test("keys, node types, settings and enum values are case-insensitive", async () => {
  const canonicalFile = JSON.stringify(createLogoWorkflow());
  const keywordPattern =
    /"(context|blocks|nodes|edges|type|data|source|targetHandle|injection|arrayProperty|mode)"(?=:)|(?<="(?:type|injection|mode)":)"[^"]+"/g;
  const uppercaseJson = canonicalFile.replace(keywordPattern, (word) => word.toUpperCase());
  expect(uppercaseJson).toContain('"TYPE":"GENERATE-IMAGE"');
  expect(await studio.post("/workflow-files", Buffer.from(uppercaseJson))).toEqual(
    await studio.post("/workflow-files", Buffer.from(canonicalFile)),
  );
});

test("nothing in a workflow is evaluated, and a template variable reads only a row's own fields", async () => {
  const code = `$\{1 + 1} <%= 1 + 1 %> ") + (1 + 1) + ("`;
  const nodes = {
    rows: ["input-list", { items: [{ code, more: {} }] }],
    fan: "fanout",
    plain: ["compose", { template: `${code} {{input.code}}` }],
    prototypeAccess: ["compose", { template: "{{input.more.constructor.name}}" }],
  };
  const run = await studio.run(buildWorkflowFile(nodes, "rows > fan > plain", "fan > prototypeAccess"));
  expect([getOutput(run, "plain"), getStep(run, "prototypeAccess").status]).toEqual([`${code} ${code}`, "failed"]);
});
