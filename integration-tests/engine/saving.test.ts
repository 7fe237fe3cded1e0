import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { buildWorkflowFile } from "../support/build-workflow";
import { createListNode, createStudioFixture, createWriteNode } from "./support";

const fixture = createStudioFixture();
const getSavedFiles = ({ steps }) => steps.flatMap(({ details }) => details?.files ?? []);
const createSaveNode = (name) => ["save", { name }];

/** Returns each file's text by name, and asserts that `run`, the canvas and the history all list these files. */
async function readSavedFiles(workflow, run) {
  const paths = getSavedFiles(run).map(({ path }) => path);
  const exportDirectory = join(fixture.studio.dir, dirname(paths[0]));
  const nodeIds = Object.keys((await fixture.studio.get(`${workflow.url}/results`)).nodes);
  const nodeResults = await Promise.all(nodeIds.map((id) => workflow.getNodeResults(id)));
  const history = (await Promise.all(nodeIds.map((id) => workflow.listHistory(id)))).flat();
  for (const files of [getSavedFiles(run), nodeResults.flatMap(getSavedFiles), getSavedFiles({ steps: history })]) {
    expect(files.map(({ path }) => basename(path)).sort()).toEqual(readdirSync(exportDirectory).sort());
    for (const { path, asset } of files) {
      expect(readFileSync(join(fixture.studio.dir, path))).toEqual(await fixture.studio.services.assets.read(asset));
    }
  }
  return Object.fromEntries(
    readdirSync(exportDirectory).map((name) => [name, readFileSync(join(exportDirectory, name), "utf8")]),
  );
}

test.each([
  [
    "items whose generated names differ only in case",
    buildWorkflowFile(
      {
        items: createListNode("a", "b"),
        fan: "fanout",
        say: createWriteNode(),
        save: createSaveNode("{{say.output}}"),
      },
      "items > fan > say > save",
    ),
    ({ text }) => (text === "a" ? "Fox" : "fox"),
    { "Fox-0.txt": "Fox", "fox-1.txt": "fox" },
  ],
  [
    "two nodes that save under one name",
    buildWorkflowFile(
      { a: createWriteNode("a"), b: createWriteNode("b"), x: createSaveNode("note"), y: createSaveNode("note") },
      "a > x",
      "b > y",
    ),
    ({ text }) => text,
    { "note.txt": "a", "note (2).txt": "b" },
  ],
])("%s get the same files whichever ends first", async (_, file, script, expected) => {
  for (const delayedPrompt of ["a", "b"]) {
    fixture.fake.setScript(script);
    const release = fixture.fake.holdReplies(({ text }) => text === delayedPrompt);
    const workflow = await fixture.create(file);
    const startedRun = await workflow.start();
    await expect
      .poll(async () => getSavedFiles(await fixture.studio.get(`/runs/${startedRun.id}`)), { interval: 5 })
      .toHaveLength(1);
    release();
    expect(await readSavedFiles(workflow, await workflow.wait(startedRun))).toEqual(expected);
  }
});

test("a name conflict with a file saved before a restart is resolved in node order", async () => {
  const nodes = {
    items: createListNode("a"),
    pick: "pick",
    x: createSaveNode("note"),
    b: createWriteNode("b"),
    y: createSaveNode("note"),
  };
  fixture.fake.setScript(() => "b");
  const workflow = await fixture.create(buildWorkflowFile(nodes, "items > pick > x", "b > y"));
  const waitingRun = await workflow.run();
  await fixture.studio.restart();
  await workflow.choose("pick", 0);
  expect(await readSavedFiles(workflow, await workflow.wait(waitingRun))).toEqual({
    "note.txt": "a",
    "note (2).txt": "b",
  });
});

test("a print file reaches a model, a download and Save as RGB, since many programs show CMYK inverted", async () => {
  const redImage = sharp({ create: { width: 40, height: 40, channels: 3, background: "rgb(190,60,45)" } });
  const image = await fixture.studio.upload(
    "print.jpg",
    await redImage.withIccProfile("cmyk").toColourspace("cmyk").jpeg().toBuffer(),
  );
  const nodes = {
    print: ["input-image", { assets: [image.asset] }],
    look: ["vision", { prompt: "Describe" }],
    save: "save",
  };
  const [{ path }] = getSavedFiles(
    await fixture.studio.run(buildWorkflowFile(nodes, "print > look.images", "print > save")),
  );
  const responses = ["", "/thumbnail", "?download=print"].map((suffix) =>
    fixture.studio.get(`/assets/${image.asset}${suffix}`),
  );
  for (const file of [
    fixture.fake.calls[0].images[0],
    join(fixture.studio.dir, path),
    ...(await Promise.all(responses)),
  ]) {
    expect((await sharp(file).metadata()).space).toBe("srgb");
    const [red, green] = await sharp(file, { ignoreIcc: true }).raw().toBuffer();
    expect(red - green).toBeGreaterThan(100);
  }
});
