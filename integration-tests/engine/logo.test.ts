import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { createJudgeReply, createPng } from "../fake-models";
import { createLogoWorkflow } from "../support/logo-workflow";
import { createStudioFixture, getStep } from "./support";

/** Returns the logo workflow with one generator node for each branch. */
function createNumberedBranchWorkflow() {
  const { nodes, edges, ...otherFields } = createLogoWorkflow();
  const drawNode = nodes.find(({ id }) => id === "draw");
  const branchIndexes = [0, 1, 2];
  return {
    ...otherFields,
    nodes: [
      ...nodes.filter((node) => node !== drawNode),
      ...branchIndexes.map((index) => ({ ...drawNode, id: `draw${index}` })),
    ],
    edges: [
      ...edges.filter(({ source, target }) => source !== "draw" && target !== "draw"),
      ...branchIndexes.flatMap((index) => [
        { source: "fan", sourceHandle: `out[${index}]`, target: `draw${index}`, targetHandle: "input" },
        { source: `draw${index}`, target: "all", targetHandle: `in[${index}]` },
      ]),
    ],
  };
}

async function getMeanColor(bytes) {
  return [...(await sharp(bytes).removeAlpha().resize(1, 1).raw().toBuffer())].map((channel) =>
    Math.round(channel / 255),
  );
}

describe.each(["openai", "gemini"])("with the %s protocol", (provider) => {
  const fixture = createStudioFixture(provider);

  test.each([
    ["with one generator for all branches", createLogoWorkflow],
    ["with a generator for each branch", createNumberedBranchWorkflow],
  ])("the logo workflow %s refines and saves the winner although a branch failed", async (_, createWorkflow) => {
    fixture.fake.setScript(({ kind, text }) => {
      if (kind === "text") return { json: { prompts: ["red", "lime", "blue"] } };
      if (kind === "vision") return { json: { winner: 1, reasoning: "Warm.", refinement: "Thicken the line" } };
      if (kind === "edit") return createPng("yellow");
      const [, color] = /A flat logo: (\w+)/.exec(text);
      return color === "red" ? { fail: "refusal" } : createPng(color);
    });
    const run = await fixture.studio.run(createWorkflow());

    expect([run.status, fixture.fake.rejectionMessages]).toEqual(["done", []]);
    expect(getStep(run, "all").outputs.output.items.map((item) => item?.type)).toEqual([undefined, "image", "image"]);
    const editCall = fixture.fake.calls.find(({ kind }) => kind === "edit");
    expect(editCall.text).toContain("Apply: Thicken the line");
    expect(await getMeanColor(editCall.images[0])).toEqual([0, 1, 0]);
    const [file] = getStep(run, "save").details.files;
    expect(await getMeanColor(readFileSync(join(fixture.studio.dir, file.path)))).toEqual([1, 1, 0]);

    expect(fixture.fake.calls).toHaveLength(6);
    for (const call of fixture.fake.calls) {
      expect(call.text.split(/Context:\s+## Brand principles\s+Warm, plain, open/)).toHaveLength(2);
      expect(call.provider).toBe(provider);
    }
    const { cover } = (await fixture.studio.get("/workflows")).find(({ id }) => id === run.workflowId);
    expect(cover).toBe(getStep(run, "refine").outputs.output.asset);
  });

  test("the manual's example runs as written", async () => {
    const manual = readFileSync(new URL("../../docs/reference/workflow-file.md", import.meta.url), "utf8");
    fixture.fake.setScript(({ kind }) => (kind === "vision" ? createJudgeReply([40, 90, 60]) : undefined));
    const run = await fixture.studio.run(JSON.parse(/```json([^`]+)```/.exec(manual)[1]));
    expect([run.status, getStep(run, "save").details.files.length]).toEqual(["done", 1]);
  });
});
