import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createLineField, createModelField } from "../../src/core/workflow/fields";
import { defineNode } from "../../src/core/workflow/node-definition";
import { nodeRegistry } from "../../src/nodes";
import { createStudioFixture, createWorkflowClient, getStep } from "../engine/support";
import { MODELS } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";

const fixture = createStudioFixture();
const currentDefinition = nodeRegistry.get("text");
const MODEL = MODELS.openai.code;
const OLD_DATA = { prompt: "A slogan", model: MODEL };
const NEW_DATA = { prompt: "A slogan", models: [MODEL] };

const MIGRATIONS = [
  {
    upgrade: { model: (model) => ({ writer: model }) },
    downgrade: ({ prompt, writer, ...otherParams }) => ({ prompt, model: writer, ...otherParams }),
  },
  {
    upgrade: { writer: (model) => ({ models: [model] }) },
    downgrade: ({ prompt, models, ...otherParams }) => ({
      prompt,
      writer: models.length === 1 ? models[0] : models,
      ...otherParams,
    }),
  },
  { upgrade: {}, downgrade: ({ tone, ...otherParams }) => (tone === "" ? otherParams : { ...otherParams, tone }) },
];

/** Simulates a later release, in which the Write node has a list `models` in place of `model`, and a new `tone`. */
function installNextDefinition(migrations = MIGRATIONS) {
  const { prompt, outputSchema } = currentDefinition.params.shape;
  const params = z.object({
    prompt,
    models: z.array(createModelField("text")).default([]),
    outputSchema,
    tone: createLineField("Tone"),
  });
  const definition = defineNode({
    ...currentDefinition,
    params,
    migrations,
    getPlannedCalls: ({ models }) => models.map((model) => ({ role: "text", model })),
  });
  nodeRegistry.set("text", definition);
  onTestFinished(() => void nodeRegistry.set("text", currentDefinition));
}

const buildFile = (data) => buildWorkflowFile({ slogan: ["text", data] });

test("a stored workflow, a version and a removed node are read with migrated data", async () => {
  const { studio } = fixture;
  const workflow = await fixture.create(buildWorkflowFile({ slogan: ["text", OLD_DATA], other: ["text", OLD_DATA] }));
  await workflow.change(({ nodes }) => nodes.pop());
  installNextDefinition();

  const [version] = await studio.get(`${workflow.url}/versions`);
  const [removal] = await studio.get(`${workflow.url}/removed-nodes`);
  const documents = [
    await studio.get(workflow.url),
    await studio.get(`${workflow.url}/versions/${version.id}`),
    removal,
  ];
  expect(documents.map(({ nodes }) => nodes[0].data)).toEqual([NEW_DATA, NEW_DATA, NEW_DATA]);
});

test("a workflow file is migrated once, however often it is saved, exported and imported", async () => {
  const { studio } = fixture;
  installNextDefinition();
  const workflow = await fixture.create(buildFile(OLD_DATA));
  await workflow.change(() => {});
  const { nodes } = await studio.post("/workflow-files", await studio.get(`${workflow.url}/export`));
  expect(nodes[0].data).toEqual(NEW_DATA);
});

test("a file that sets both an obsolete key and its replacement is rejected", async () => {
  installNextDefinition();
  const { body } = await fixture.studio.call("POST", "/workflows", buildFile({ ...NEW_DATA, writer: MODEL }));
  expect(body.error.message).toContain("no setting “writer”");
});

test("a paid result is reused after a migration, also by a duplicate, until a new parameter is set", async () => {
  const { studio, fake } = fixture;
  const workflow = await fixture.create(buildFile(OLD_DATA));
  const { outputs } = getStep(await workflow.run(), "slogan");
  installNextDefinition();

  expect(getStep(await workflow.run(), "slogan")).toMatchObject({ cached: true, outputs });
  const duplicate = createWorkflowClient(studio, await studio.post(`${workflow.url}/duplicate`));
  expect(getStep(await duplicate.run(), "slogan")).toMatchObject({ cached: true, outputs });
  expect(fake.calls).toHaveLength(1);

  await workflow.set("slogan", { tone: "dry" });
  expect((await workflow.estimate()).spend.calls).toBe(1);
});

test("without `downgrade`, the same migration would repeat the paid call", async () => {
  const workflow = await fixture.create(buildFile(OLD_DATA));
  await workflow.run();
  installNextDefinition(MIGRATIONS.map(({ upgrade }) => ({ upgrade, downgrade: (params) => params })));
  expect((await workflow.estimate()).spend.calls).toBe(1);
});
