import { afterAll, beforeAll, expect, test } from "vitest";
import { flattenValue } from "../../src/core/values";
import { getFieldHints } from "../../src/core/workflow/fields";
import { nodeRegistry } from "../../src/nodes";
import { createPng } from "../fake-models";
import { startFakeFal } from "../fake-models/fal";
import { createListNode, createStudioFixture, createWriteNode, getStep } from "./support";

const fixture = createStudioFixture();
const fakeFal = await startFakeFal();
afterAll(fakeFal.close);
const OUTPUT_SCHEMA = { winner: "number", score: "number", refinement: "string" };
let imageAssets;
let pageAsset;

beforeAll(async () => {
  await fixture.studio.put("/providers/fal", { key: fakeFal.env.FAL_KEY, address: fakeFal.url });
  const svg =
    '<svg xmlns="http://www.w3.org/2000/svg" width="96" height="64"><circle cx="48" cy="32" r="20" fill="#c33"/></svg>';
  imageAssets = [
    await fixture.studio.upload("dot.svg", svg),
    await fixture.studio.upload("red.png", await createPng("red")),
  ];
  pageAsset = await fixture.studio.upload(
    "card.html",
    "<!doctype html><title>Card</title><h1>Card</h1><p>{{input}}</p>",
  );
});

/** Returns a node whose output is compatible with the port. */
function createSourceNode({ types, cardinality }, needsList, needsRaster = false) {
  if (cardinality === "list" || needsList)
    return types.includes("image") ? ["input-image", { assets: imageAssets }] : createListNode("a", "b");
  if (types.includes("image")) return ["input-image", { assets: [imageAssets[needsRaster ? 1 : 0]] }];
  if (types.includes("page")) return ["input-page", { asset: pageAsset }];
  return types.includes("text")
    ? ["input-text", { text: "Hello" }]
    : createWriteNode("Rate it", { outputSchema: OUTPUT_SCHEMA });
}

/** Returns a value for each required parameter whose default is empty. */
function createRequiredParams(definition) {
  const defaults = definition.params.parse({});
  const valuesByWidget = { images: [imageAssets[0]], page: pageAsset, items: ["a"] };
  const entries = getFieldHints(definition.params).map(([name, { widget, templateMode }]) => {
    const needsText = templateMode === "prompt" || (widget === "text" && defaults[name] === "");
    return [name, needsText ? defaults[name] || "Hello" : valuesByWidget[widget]];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Builds a runnable workflow around one node of `definition`, derived only from its ports and parameters. */
function buildWorkflowFor(definition) {
  const nodes = [];
  const edges = [];
  const addNode = (id, [type, data = {}]) => nodes.push({ id, type, data });
  const addWire = (source, target, targetHandle = undefined) => edges.push({ source, target, targetHandle });

  const data = createRequiredParams(definition);
  const params = definition.params.parse(data);
  const openedScope = definition.getOutputPorts(params, {}, new Set()).find((port) => port.opensScope)?.opensScope;
  const ports = definition.getInputPorts(params, new Set()).filter((port) => !port.secondary || !port.optional);
  addNode("subject", [definition.type, data]);
  for (const port of ports) {
    const needsList = openedScope === "items" || port.closesScope === "items";
    addNode(`for-${port.id}`, createSourceNode(port, needsList, definition.type === "upscale"));
    const openerType = port === ports[0] && { items: "fanout", rounds: "loop" }[port.closesScope];
    if (openerType) addNode("opener", [openerType]);
    if (openerType) addWire(`for-${port.id}`, "opener", "input");
    addWire(openerType ? "opener" : `for-${port.id}`, "subject", port.id);
  }
  if (openedScope === "rounds") {
    addNode("end", ["until"]);
    addNode("verdict", createSourceNode({ types: ["data"] }));
    addWire("subject", "end", "value");
    addWire("verdict", "end", "verdict");
  }
  return { nodes, edges };
}

test.each([...nodeRegistry.keys()])(
  "%s produces the declared output types, and is reused in a second run",
  async (type) => {
    const definition = nodeRegistry.get(type);
    const workflow = await fixture.create(buildWorkflowFor(definition));
    let run = await workflow.run({ fresh: true });
    if (definition.choice?.waits) {
      await workflow.choose("subject", 0);
      run = await workflow.wait(run);
    }
    const step = getStep(run, "subject");
    expect([run.error, step.status, step.cached, fixture.fake.rejectionMessages]).toEqual([
      undefined,
      "done",
      false,
      [],
    ]);

    const params = definition.params.parse(createRequiredParams(definition));
    for (const { id, shape } of definition
      .getOutputPorts(params, {}, new Set())
      .filter(({ mode }) => mode !== "indexed")) {
      const values = flattenValue(step.outputs[id]);
      expect(values).not.toEqual([]);
      for (const value of values) {
        expect(shape.types.map((name) => name.replace("context", "data"))).toContain(value.type);
        if (value.asset) expect((await fixture.studio.call("GET", `/assets/${value.asset}`)).status).toBe(200);
      }
    }

    const callCount = fixture.fake.calls.length;
    expect(await workflow.estimate()).toMatchObject({ outOfDate: [], spend: { calls: 0 } });
    const repeatedStep = getStep(await workflow.run(), "subject");
    expect([repeatedStep.outputs, repeatedStep.cached || definition.alwaysRuns, fixture.fake.calls.length]).toEqual([
      step.outputs,
      true,
      callCount,
    ]);
  },
);
