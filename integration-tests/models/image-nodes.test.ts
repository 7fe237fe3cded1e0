import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { createStudioFixture, getOutput, getStep } from "../engine/support";
import { createPng, MODELS } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";

const fixture = createStudioFixture("openai", "gemini", "openrouter");

const uploadImage = async (bytes) => (await fixture.studio.upload("picture.png", await bytes)).asset;
const createImageInput = async (...files) => ["input-image", { assets: await Promise.all(files.map(uploadImage)) }];

/** Returns a PNG that is white on the left and transparent on the right, like the output of the mask brush. */
async function createLeftHalfMask(width, height) {
  return sharp(await createPng("white", width / 2, height))
    .extend({ right: width / 2, background: "#0000" })
    .png()
    .toBuffer();
}

async function getPixelColor(image, left, top) {
  const bytes = await fixture.studio.get(`/assets/${image.asset}`);
  return [...(await sharp(bytes).extract({ left, top, width: 1, height: 1 }).ensureAlpha().raw().toBuffer())];
}

describe("Generate image", () => {
  async function runGenerateNode(data, reply) {
    fixture.fake.setScript(() => reply);
    return getStep(
      await fixture.studio.run(buildWorkflowFile({ draw: ["generate-image", { prompt: "A lighthouse", ...data }] })),
      "draw",
    );
  }

  test("stores the generated image unmodified, with its prompt and model", async () => {
    const generatedPng = await createPng("teal");
    const { outputs, details } = await runGenerateNode({}, generatedPng);
    expect(await fixture.studio.get(`/assets/${outputs.output.asset}`)).toEqual(generatedPng);
    expect(details).toEqual({ prompt: "A lighthouse", model: MODELS.openai.image, flags: [] });
  });

  test("sends reference images and labels them as references", async () => {
    const files = [await createPng("red"), await createPng("blue")];
    await fixture.studio.run(
      buildWorkflowFile(
        { refs: await createImageInput(...files), draw: ["generate-image", { prompt: "A lighthouse" }] },
        "refs > draw.references",
      ),
    );
    expect(fixture.fake.calls).toMatchObject([{ images: files, text: expect.stringContaining("references") }]);
  });

  test("crops an image whose aspect ratio is within the tolerance", async () => {
    const { outputs, details } = await runGenerateNode({ aspect: "16:9" }, await createPng("teal", 344, 189));
    expect([outputs.output.width, outputs.output.height, details.flags]).toEqual([336, 189, []]);
  });

  test("stores and flags an image that does not match the settings", async () => {
    const { outputs, details } = await runGenerateNode({ aspect: "16:9", transparent: true }, await createPng("teal"));
    expect(outputs.output).toMatchObject({ width: 64, height: 64 });
    expect(details.flags).toEqual([expect.stringContaining("not 16:9"), expect.stringContaining("transparent")]);
  });

  test("fails if the reply is not a valid image", async () => {
    const { error } = await runGenerateNode({}, Buffer.from("not a picture"));
    expect(error).toMatchObject({ code: "bad-reply", message: expect.stringContaining("not a valid image") });
  });
});

describe("Edit image", () => {
  async function runEditNode(source, data, wiredMask = undefined) {
    fixture.fake.setScript(() => createPng("blue", 300, 200));
    const nodes = { photo: await createImageInput(source), edit: ["edit-image", { prompt: "At night", ...data }] };
    if (!wiredMask) return fixture.studio.run(buildWorkflowFile(nodes, "photo > edit.image"));
    return fixture.studio.run(
      buildWorkflowFile(
        { ...nodes, mask: await createImageInput(wiredMask) },
        "photo > edit.image",
        "mask > edit.mask",
      ),
    );
  }

  test.each(["openai", "gemini", "openrouter"])(
    "with %s, changes nothing outside the mask, at the original's size",
    async (provider) => {
      const run = await runEditNode(createPng("#c83214", 2100, 1400), {
        model: MODELS[provider].image,
        mask: await uploadImage(createLeftHalfMask(600, 400)),
      });
      const image = getOutput(run, "edit");
      expect(image).toMatchObject({ width: 2100, height: 1400 });
      expect([await getPixelColor(image, 100, 100), await getPixelColor(image, 1100, 100)]).toEqual([
        [0, 0, 255, 255],
        [200, 50, 20, 255],
      ]);
    },
  );

  test("prefers a wired mask to the brushed mask, and blends by its gray values", async () => {
    const run = await runEditNode(
      createPng("red", 300, 200),
      { mask: await uploadImage(createLeftHalfMask(300, 200)) },
      createPng("#808080", 300, 200),
    );
    expect(await getPixelColor(getOutput(run, "edit"), 290, 10)).toEqual([127, 0, 128, 255]);
  });

  test.each([
    ["a mask with a different aspect ratio", () => createLeftHalfMask(200, 200), /not the shape of the image/],
    ["an empty mask", () => createPng("black", 300, 200), /marks nothing/],
  ])("rejects %s before any model call", async (_, createMask, messagePattern) => {
    const run = await runEditNode(createPng("red", 300, 200), {}, createMask());
    expect(getStep(run, "edit").error.message).toMatch(messagePattern);
    expect(fixture.fake.calls).toEqual([]);
  });

  test("unsupported settings are rejected before the run starts", async () => {
    const createSource = () => createPng("red", 300, 200);
    await expect(runEditNode(createSource(), { aspect: "1:1" }, createLeftHalfMask(300, 200))).rejects.toThrow(
      /422.*keeps the image’s shape/,
    );
    await expect(runEditNode(createSource(), { transparent: true, model: MODELS.gemini.image })).rejects.toThrow(
      /422.*transparent/,
    );
  });

  test("flags an edit that loses the transparent background", async () => {
    const run = await runEditNode(createLeftHalfMask(300, 200), {});
    expect(getStep(run, "edit").details.flags).toEqual([expect.stringContaining("To keep it transparent")]);
  });
});
