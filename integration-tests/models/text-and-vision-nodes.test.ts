import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { createListNode, createStudioFixture, createWriteNode, getOutput, getStep } from "../engine/support";
import { createJudgeReply, createPng, MODELS } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";

const fixture = createStudioFixture("openai", "gemini", "openrouter", "anthropic");

const createSvg = (shapes) =>
  Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256">${shapes}</svg>`);
const createCircleSvg = (foreground, background, cx = 128, r = 80) =>
  createSvg(
    `<rect width="256" height="256" fill="${background}"/><circle cx="${cx}" cy="128" r="${r}" fill="${foreground}"/>`,
  );
const buildPageHtml = (body) =>
  `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Page</title><main><h1>Harbour</h1>${body}</main></html>`;

async function createImageInput(...files) {
  const values = await Promise.all(files.map((bytes, index) => fixture.studio.upload(`${index}.png`, bytes)));
  return ["input-image", { assets: values.map(({ asset }) => asset) }];
}

/** Runs `reader` on a list of two pages, built from `bodies`. */
async function runOnPages(reader, ...bodies) {
  const [a, b] = await Promise.all(
    bodies.map(async (body) => [
      "input-page",
      { asset: (await fixture.studio.upload("page.html", buildPageHtml(body))).asset },
    ]),
  );
  return fixture.studio.run(
    buildWorkflowFile({ a, b, all: "collect", reader }, "a > all.in[0]", "b > all.in[1]", "all > reader.images"),
  );
}

/** Runs `reader` on a list of three generated images, the first of which fails. */
function runWithFailedItem(reader, reply) {
  fixture.fake.setScript(({ kind, text }) =>
    kind === "vision" ? reply : text.includes("wave") ? { fail: "refusal" } : undefined,
  );
  const nodes = {
    ideas: createListNode("wave", "match", "drop"),
    fan: "fanout",
    draw: "generate-image",
    all: "collect",
    reader,
  };
  return fixture.studio.run(
    buildWorkflowFile(nodes, "ideas > fan", "fan.each > draw.input", "draw > all.each", "all > reader.images"),
  );
}

describe("Write", () => {
  const ideas = createWriteNode("Two ideas", { outputSchema: { ideas: ["string"] } });

  test("returns the text and records the prompt and the model", async () => {
    fixture.fake.setScript(() => "\nRoasted on the quay\n");
    const run = await fixture.studio.run(buildWorkflowFile({ line: createWriteNode("A tagline") }));
    expect(getOutput(run, "line")).toBe("Roasted on the quay");
    expect(getStep(run, "line").details).toMatchObject({
      model: MODELS.openai.code,
      prompt: expect.stringContaining("A tagline"),
    });
  });

  test("extracts JSON from a code fence surrounded by prose", async () => {
    fixture.fake.setScript(() => 'Here you are:\n```json\n{"ideas": ["a ``` b"]}\n```\nEnjoy!');
    expect(getOutput(await fixture.studio.run(buildWorkflowFile({ ideas })), "ideas")).toEqual({ ideas: ["a ``` b"] });
  });

  test("sends the validation error to the model in one repair attempt", async () => {
    fixture.fake.setScript(({ index }) => ({ json: { ideas: index === 0 ? "one" : ["one"] } }));
    expect(getOutput(await fixture.studio.run(buildWorkflowFile({ ideas })), "ideas")).toEqual({ ideas: ["one"] });
    expect(fixture.fake.calls[1].text).toMatch(/Two ideas.*"ideas":"one".*ideas: .*expected array/s);
  });

  test.each([
    ["data that is still invalid after the repair", ideas, { json: { thoughts: [] } }, /did not give the fields/, 2],
    [
      "a truncated reply",
      createWriteNode("An essay"),
      { text: "It began", finish: "length" },
      /reached its output token limit/,
      1,
    ],
    [
      "truncated data that is valid JSON",
      ideas,
      { json: { ideas: [] }, finish: "length" },
      /reached its output token limit/,
      1,
    ],
    ["an empty answer", createWriteNode("A word"), " ", /empty answer/, 1],
  ])("fails on %s, and counts the calls", async (_, node, reply, messagePattern, callCount) => {
    fixture.fake.setScript(() => reply);
    const run = await fixture.studio.run(buildWorkflowFile({ node }));
    expect(getStep(run, "node")).toMatchObject({
      status: "failed",
      error: { message: expect.stringMatching(messagePattern) },
    });
    expect([fixture.fake.calls.length, run.spend.calls]).toEqual([callCount, callCount]);
  });

  test("makes no call for an empty list", async () => {
    const run = await fixture.studio.run(
      buildWorkflowFile({ none: createListNode(), sum: createWriteNode("Sum up: {{input}}") }, "none > sum.input"),
    );
    expect(getStep(run, "sum")).toMatchObject({
      status: "skipped",
      error: { message: expect.stringContaining("empty") },
    });
    expect(fixture.fake.calls).toEqual([]);
  });
});

describe("Vision", () => {
  test("labels each item with its original index, and omits failed items", async () => {
    await runWithFailedItem(["vision", { prompt: "Which?" }], "The drop");
    const { parts } = fixture.fake.calls.at(-1);
    const getGeneratedImage = (idea) => fixture.fake.calls.find(({ text }) => text === idea).reply;
    expect(parts.map((part) => part.text ?? part.image)).toEqual([
      'Image 1, made for "match":',
      getGeneratedImage("match"),
      'Image 2, made for "drop":',
      getGeneratedImage("drop"),
      "Which?",
    ]);
  });

  test("flattens transparent images onto a contrasting background", async () => {
    const logos = await createImageInput(
      ...["black", "white"].map((foreground) => createSvg(`<circle cx="128" cy="128" r="60" fill="${foreground}"/>`)),
    );
    await fixture.studio.run(
      buildWorkflowFile({ logos, reader: ["vision", { prompt: "Describe" }] }, "logos > reader.images"),
    );
    const [call] = fixture.fake.calls;
    const corners = await Promise.all(call.images.map(async (bytes) => (await sharp(bytes).raw().toBuffer())[0]));
    expect(corners).toEqual([255, 26]);
    expect(call.text).toMatch(/shown here as white.*shown here as near-black/s);
  });

  test("sends screenshots of pages, with their failed requests", async () => {
    await runOnPages(
      ["vision", { prompt: "Compare" }],
      "<p>Plain</p>",
      '<link rel="stylesheet" href="https://cdn.example/look.css">',
    );
    const [{ text, images: screenshots }] = fixture.fake.calls;
    expect(screenshots).toHaveLength(4);
    expect(text).toMatch(/Image 0:\nDesktop.*Phone.*Image 1:\nDesktop.*not of design.*cdn\.example/s);
    expect(text).not.toContain("<p>");
  });

  test("rejects the built-in audit as its model", async () => {
    const reader = ["vision", { prompt: "Which?", model: "builtin:audit" }];
    const { id } = await fixture.studio.post(
      "/workflows",
      buildWorkflowFile({ logo: await createImageInput(await createPng("red")), reader }, "logo > reader.images"),
    );
    const { body } = await fixture.studio.call("POST", `/workflows/${id}/runs`);
    expect(body.problems).toMatchObject([{ nodeId: "reader", message: expect.stringContaining("needs an AI model") }]);
  });
});

describe("Judge", () => {
  test.each([MODELS.openai.vision, MODELS.gemini.vision])(
    "with %s, ranks by score and preserves the indexes",
    async (model) => {
      const run = await runWithFailedItem(["judge", { model }], createJudgeReply([null, 61, 88]));
      expect(getOutput(run, "reader")).toEqual({
        winner: 2,
        ranking: [2, 1],
        scores: [null, 61, 88],
        score: 88,
        reasoning: "Candidate 2 is the strongest.",
        refinement: "Refinement 2",
        reasons: [null, "Reason 1", "Reason 2"],
        refinements: [null, "Refinement 1", "Refinement 2"],
      });
    },
  );

  test("breaks a tie with the winner that the model chose", async () => {
    const run = await runWithFailedItem("judge", { json: { ...createJudgeReply([null, 80, 80]).json, winner: 2 } });
    expect(getOutput(run, "reader").ranking).toEqual([2, 1]);
  });

  test.each([
    ["renumbers the candidates", createJudgeReply([61, 88]).json],
    ["leaves one unscored", createJudgeReply([null, 61]).json],
    ["scores out of range", createJudgeReply([null, 61, 880]).json],
    ["picks a winner that contradicts its scores", { ...createJudgeReply([null, 61, 88]).json, winner: 1 }],
  ])("fails when the model twice %s", async (_, json) => {
    const run = await runWithFailedItem("judge", { json });
    expect(getStep(run, "reader")).toMatchObject({ status: "failed", error: { code: "bad-reply" } });
    expect(fixture.fake.calls.filter(({ kind }) => kind === "vision")).toHaveLength(2);
  });

  test("scores a single image, and never its references", async () => {
    fixture.fake.setScript(() => createJudgeReply([72]));
    const [logo, refs] = [
      await createImageInput(await createPng("red")),
      await createImageInput(await createPng("blue"), await createPng("green")),
    ];
    const reader = ["judge", { model: MODELS.gemini.vision }];
    const run = await fixture.studio.run(
      buildWorkflowFile({ logo, refs, reader }, "logo > reader.images", "refs > reader.references"),
    );
    expect(getOutput(run, "reader")).toMatchObject({ winner: 0, ranking: [0], score: 72 });
    expect(fixture.fake.calls[0].images).toHaveLength(3);
    expect(Object.keys(fixture.fake.calls[0].schema.properties)).toEqual(["candidate_0", "reasoning"]);
  });

  test("rejects more than 64 candidates", async () => {
    const [type, { assets }] = await createImageInput(await createPng("red"));
    const run = await fixture.studio.run(
      buildWorkflowFile(
        { many: [type, { assets: Array(65).fill(assets[0]) }], reader: "judge" },
        "many > reader.images",
      ),
    );
    expect(getStep(run, "reader").error).toMatchObject({
      code: "limit",
      message: expect.stringContaining("at most 64"),
    });
    expect(fixture.fake.calls).toEqual([]);
  });
});

describe("Judge with no AI", () => {
  const reader = ["judge", { model: "builtin:audit" }];
  const runJudge = async (...files) =>
    fixture.studio.run(buildWorkflowFile({ logos: await createImageInput(...files), reader }, "logos > reader.images"));
  const stripedSvg = createSvg(
    `<rect width="256" height="256" fill="white"/>${Array.from({ length: 16 }, (_, index) => `<rect x="${index * 16 + 6}" width="4" height="256"/>`).join("")}`,
  );

  test.each([
    ["low-contrast", createCircleSvg("#ccc", "white"), /contrast 1\.6:1/],
    ["misaligned", createCircleSvg("black", "white", 44, 40), /33% off centre/],
    ["finely detailed", stripedSvg, /\b0% of its form holds at 16 px/],
    ["blank", createSvg('<rect width="256" height="256" fill="red"/>'), /nothing stands out/],
  ])(
    "ranks a bold, centered logo above a %s one, and reports the measurements",
    async (_, weakerImage, reasonPattern) => {
      const data = getOutput(await runJudge(weakerImage, createCircleSvg("black", "white")), "reader");
      expect(data).toMatchObject({ ranking: [1, 0], reasoning: expect.stringContaining("No AI is involved") });
      expect(data.reasons).toEqual([expect.stringMatching(reasonPattern), expect.stringContaining("contrast 21.0:1")]);
      expect(fixture.fake.calls).toEqual([]);
    },
  );

  test("flags a tie for the highest score", async () => {
    const run = await runJudge(createCircleSvg("black", "white"), createCircleSvg("black", "white"));
    expect(getStep(run, "reader").details.flags).toEqual([expect.stringContaining("measure the same")]);
  });

  test("ranks pages by their findings", async () => {
    const data = getOutput(await runOnPages(reader, '<p style="color:#ccc">Faint</p>', "<p>Clear</p>"), "reader");
    expect(data).toMatchObject({ winner: 1, scores: [95, 100], reasons: ["1 finding: 1 contrast.", "No findings."] });
  });
});

describe.each([MODELS.anthropic.vision, "openrouter:anthropic/claude-sonnet-5.6"])("a Judge with %s", (model) => {
  test.each([
    [2, "in the request", true],
    [64, "in the prompt, because its grammar is too large", false],
  ])("ranks %i images with the schema %s", async (imageCount, _, isEnforced) => {
    const scores = Array.from({ length: imageCount }, (_item, index) => index);
    const files = await Promise.all(scores.map((r) => createPng({ r, g: 0, b: 0 }, 8, 8)));
    fixture.fake.setScript(() => createJudgeReply(scores));
    const nodes = { images: await createImageInput(...files), judge: ["judge", { model, prompt: "The reddest" }] };
    const run = await fixture.studio.run(buildWorkflowFile(nodes, "images > judge.images"));
    expect(getOutput(run, "judge")).toMatchObject({ winner: imageCount - 1, scores });
    const summaries = fixture.fake.calls.map(({ images, schema, text }) => [
      images.length,
      schema !== undefined,
      text.includes(`"candidate_${imageCount - 1}"`),
    ]);
    expect([summaries, run.spend.calls]).toEqual([[[imageCount, isEnforced, !isEnforced]], 1]);
  });
});
