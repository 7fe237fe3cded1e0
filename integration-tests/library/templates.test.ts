import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { TEMPLATES } from "../../src/templates";
import { createJudgeReply, startFakeModels } from "../fake-models";
import { createReplyScript } from "../iteration/support";
import { openPage } from "../support/browser";
import { openStudio } from "../support/studio";

/** Scores a single image above the target, so that a Loop ends after one round. */
const replyToJudge = ({ kind, images }) =>
  kind === "vision" && images.length === 1 ? createJudgeReply([90]) : undefined;

let fake;
let studio;
beforeAll(async () => {
  fake = await startFakeModels(createReplyScript({ other: replyToJudge }));
  studio = await openStudio(fake.getEnv());
});
beforeEach(() => fake.reset());
afterAll(() => Promise.all([studio.close(), fake.close()]));

/** The files that each template saves, with the dimensions of each PNG. */
const EXPECTED_FILES = {
  "improve-my-site": ["site"],
  "pick-a-mark": ["mark.svg"],
  "improve-my-page": ["page.html"],
  "logo-kit": [
    "avatar.png 1024×1024",
    "banner.png 1500×500",
    "favicon.ico",
    "link-preview.png 1200×630",
    "logo-mono.svg",
    "logo-reversed.svg",
    "logo.svg",
    "story.png 1080×1920",
  ],
  "share-cards": [
    "A glaze made from seaweed ash.png 1200×630",
    "Handles that fit the hand.png 1200×630",
    "Thirty hours beside a wood kiln.png 1200×630",
    "Why every first bowl is too thick.png 1200×630",
  ],
  "launch-kit": [
    "before-after.png 3200×1800",
    "mockup-browser.png 3714×2476",
    "mockup-laptop-phone.png 4932×2774",
    "mockup-laptop.png 4164×2776",
    "mockup-phone.png 1637×2046",
    "share-link-preview.png 1200×630",
    "share-square.png 1080×1080",
    "share-story.png 1080×1920",
  ],
  "logo-exploration": [expect.stringMatching(/^logo.png/)],
  "refine-until": [expect.stringMatching(/^poster.png/)],
  "explore-and-pick": [expect.stringMatching(/^key-art.png/)],
  "landing-page": ["landing-page.html"],
};

async function describeFile({ path }) {
  if (!path.endsWith(".png")) return basename(path);
  const image = sharp(readFileSync(join(studio.dir, path)));
  const { width, height } = await image.metadata();
  expect((await image.stats()).isOpaque, `${path} has a background`).toBe(true);
  return `${basename(path)} ${width}×${height}`;
}

test("every template directory is listed and has a thumbnail", () => {
  const directories = readdirSync("src/templates", { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(directories.map(({ name }) => name).sort()).toEqual(TEMPLATES.map(({ id }) => id).sort());
  for (const { name } of directories) expect(readdirSync(join("src/templates", name))).toContain("thumbnail.svg");
});

test.each(TEMPLATES)(
  "$id runs to completion, and calls a model only if it is not free",
  async ({ id, name, isFree }) => {
    const workflow = await studio.post(`/templates/${id}`);
    expect(workflow.name).toBe(name);
    // A goal stays when the designer replaces the sample page.
    for (const { data } of workflow.nodes) expect(data.overall_goal ?? "").not.toMatch(/lowtide|potter|ceramic/i);
    let run = await studio.run(workflow);
    if (run.status === "waiting") {
      await studio.post(`/workflows/${run.workflowId}/nodes/pick/choose`, { index: 1 });
      run = await studio.get(`/runs/${run.id}?wait=true`);
    }

    expect(run.steps.filter((step) => step.status !== "done" || step.details?.flags?.length)).toEqual([]);
    const files = run.steps.flatMap((step) => step.details?.files ?? []);
    expect((await Promise.all(files.map(describeFile))).sort()).toEqual(EXPECTED_FILES[id]);
    expect(fake.calls.length === 0).toBe(isFree);
  },
  // Improve my page audits and fixes a page.
  240_000,
);

test("the logo kit preserves the paths of a vector logo instead of tracing it", async () => {
  const { steps } = await studio.run(await studio.post("/templates/logo-kit"));
  const [{ path }] = steps.find(({ nodeId }) => nodeId === "saveLogo").details.files;
  expect(readFileSync(join(studio.dir, path), "utf8")).toContain("M52 124a76 76 0 0 1 152 0z");
});

test("the headline of a share image is clear of the footer, and uses the width of a square", async () => {
  const page = await openPage("about:blank", { viewport: { width: 1080, height: 1080 } });
  const getBox = (selector) => page.locator(selector).boundingBox();
  await page.setContent(readFileSync("src/templates/share-cards/layout.html", "utf8"));
  const [headline, footer] = [await getBox("h1"), await getBox("footer")];
  expect(footer.y - headline.y - headline.height).toBeGreaterThan(50);
  await page.setContent(readFileSync("src/templates/launch-kit/share.html", "utf8"));
  expect((await getBox("h1")).width).toBeGreaterThan(800);
});
