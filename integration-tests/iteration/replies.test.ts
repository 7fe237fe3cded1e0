import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import sharp from "sharp";
import { beforeAll, expect, test } from "vitest";
import { createPng, MODELS } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import {
  createEditBlock,
  createIterationFixture,
  createPageHtml,
  createReplyScript,
  isCodeCall,
  isReviewCall,
} from "./support";

const fixture = createIterationFixture("openai", "local");
const LONG_HTML = createPageHtml("Quay", { long: true });
const RENAME_REPLY = `Summary: Renamed it.\n\n${createEditBlock("<h1>Quay</h1>", "<h1>Harbour</h1>")}`;
const getCodeCalls = () => fixture.fake.calls.filter(isCodeCall);
const scriptCodeReplies = (...code) => fixture.fake.setScript(createReplyScript({ code }));

let root;
beforeAll(async () => {
  scriptCodeReplies(LONG_HTML);
  root = await fixture.createChain(undefined);
  fixture.fake.reset();
});

test("a failed edit is requested again with the reason, and the last attempt requests the full document", async () => {
  scriptCodeReplies(
    createEditBlock("<p>Note", "<p>Hint"),
    createEditBlock("<h2>", "<h3>"),
    createPageHtml("Whole", { long: true }),
  );
  const { html_output, artifacts } = await fixture.iterate(root);
  const [first, second, third] = getCodeCalls();
  expect([first, second, third].map(({ system }) => system.includes("SEARCH"))).toEqual([true, true, false]);
  expect(second.text).toContain("Edit 1 matches more than one place");
  expect(third.text).toContain("Edit 1 matches nothing");
  expect(html_output).toBe(createPageHtml("Whole", { long: true }));
  expect(artifacts.calls.map(({ purpose, rejected }) => [purpose, rejected !== undefined]).slice(1)).toEqual([
    ["code", true],
    ["repair", true],
    ["repair", false],
  ]);
});

test("three bad replies fail with the cause and the replies, count toward the spend, and are not replayed", async () => {
  const initialChain = await fixture.getChain(root);
  const truncatedHtml = LONG_HTML.replace(/<p>Note 9.*/s, "<div cla");
  scriptCodeReplies({ text: truncatedHtml, finish: "length" }, truncatedHtml, "I can't help with that.", "NO CHANGE");
  const { status, body } = await fixture.tryIterate(root);
  expect([status, body.error.message]).toEqual([502, expect.stringContaining("I can't help with that")]);
  const { failure, spend, iterations } = await fixture.getChain(root);
  expect(failure.calls.map((call) => call.reply)).toEqual([truncatedHtml, truncatedHtml, "I can't help with that."]);
  expect(spend.calls).toBe(initialChain.spend.calls + 3);
  expect(iterations).toEqual(initialChain.iterations);

  expect(await fixture.iterate(root)).toMatchObject({
    html_output: LONG_HTML,
    artifacts: { change: { kind: "none" } },
  });
  expect((await fixture.getChain(root)).failure).toBeNull();
});

test("a reply that removes most of the page is requested again, unless that was the request", async () => {
  const menuHtml = "<html><body><nav>Home</nav></body></html>";
  const elidedHtml = LONG_HTML.replace(/<p>Note 20.*<\/p>/s, "<!-- rest unchanged -->");
  const code = [menuHtml, elidedHtml, "NO CHANGE", `Summary: Kept the menu.\n${menuHtml}`];
  fixture.fake.setScript(
    createReplyScript({ code, other: ({ text }) => (text.includes("Menü") ? "ASKED 1-9: Nur das Menü" : "NONE") }),
  );
  expect((await fixture.iterate(root, { request: "A sticky menu" })).html_output).toBe(LONG_HTML);
  expect(getCodeCalls()[1].text).toContain("Removed the section “Quay”");
  expect(getCodeCalls()[2].text).toContain("stands in for content");

  const { html_output, artifacts } = await fixture.iterate(root, { request: "Nur das Menü" });
  expect(html_output).toBe(menuHtml);
  expect(artifacts.content_changes).toContain("Removed the section “Quay”.");
});

test.each([
  ["close-midway", /ended|closed|broke|cut/i],
  ["error-in-200", /quota|credit/i],
  ["empty", /no answer|empty|nothing/i],
])("a provider's failure (%s) is shown with its cause, and makes no card", async (fail, cause) => {
  const expectedIds = await fixture.getActiveCardIds(root);
  scriptCodeReplies({ text: RENAME_REPLY, fail });
  expect((await fixture.tryIterate(root)).body.error.message).toMatch(cause);
  expect(await fixture.getActiveCardIds(root)).toEqual(expectedIds);
});

test("a quota error is not retried", async () => {
  scriptCodeReplies({ fail: "quota" });
  expect((await fixture.tryIterate(root)).body.error.code).toBe("quota");
  expect(getCodeCalls()).toHaveLength(1);
});

test("a page that renders blank is requested again with its error, and a new error is flagged", async () => {
  const blankPageEdit = createEditBlock("<main>", "<script>drawAll()</script><main hidden>");
  scriptCodeReplies(blankPageEdit, createEditBlock("</main>", "</main><script>later()</script>"));
  const { artifacts } = await fixture.iterate(root);
  expect(getCodeCalls()[1].text).toMatch(/renders blank\.\n.*drawAll is not defined/);
  expect(artifacts.new_findings).toEqual([{ kind: "error", message: expect.stringContaining("later is not defined") }]);
});

test("a photo, a minified library, braces and CRLF are preserved byte for byte by an edit", async () => {
  const noise = sharp(randomBytes(720 * 720 * 3), { raw: { width: 720, height: 720, channels: 3 } });
  const photo = `<img alt="Beans" width="300" src="data:image/png;base64,${(await noise.png().toBuffer()).toString("base64")}">`;
  const templateSyntax = "<p>{overall_goal} {{name}} $& $1</p>";
  const head = `<link rel="stylesheet" href="https://cdn.example/site.css"><script>early()</script>
<style>\n${".unused{color:red}".repeat(2_000)}\n</style>`;
  const html = createPageHtml("Quay", { long: true, head, body: photo + templateSyntax }).replaceAll("\n", "\r\n");
  scriptCodeReplies(`Summary: Renamed it.\n${createEditBlock("<main>\n<h1>Quay</h1>", "<main>\n<h1>$& {{x}}</h1>")}`);

  const card = await fixture.createChain(html, {
    code_template: "a{color:red} {html_input} {findings}",
    vision_template: "{html_input} {findings}",
  });
  expect(html.length).toBeGreaterThan(2_000_000);
  expect(card.html_output === html.replace("<h1>Quay", () => "<h1>$& {{x}}")).toBe(true);
  expect(card.artifacts).toMatchObject({ summary: "Renamed it.", change: { kind: "edits", edits: 1 }, warnings: [] });
  expect(card.artifacts.console_logs).toContainEqual(expect.stringContaining("early is not defined"));
  for (const { text } of fixture.fake.calls) {
    expect(text.length).toBeLessThan(6_000);
    expect(text).toContain(templateSyntax);
    expect(text).toMatch(/no fault of the page: keep those links.*cdn\.example\/site\.css/);
  }
  expect(getCodeCalls()[0].text).toContain("a{color:red} <!doctype html>");
});

test("a request and its comments are sent only to the code model, even from a template that omits them", async () => {
  scriptCodeReplies("NO CHANGE");
  const comments = [{ text: "On two lines", selector: "main > h1", element: "<h1>Quay</h1>" }];
  const context = [{ name: "Brand", content: "Warm, plain, open." }];
  await fixture.iterate(root, { request: "Add prices", comments, context, code_template: "{html_input}" });
  const [review, code] = fixture.fake.calls;
  expect(code.system).toContain("change nothing else");
  expect(code.text).toMatch(/Add prices.*main > h1.*<h1>Quay<\/h1>.*On two lines/s);
  expect(review.text).not.toContain("Add prices");
  for (const { text } of [review, code]) expect(text).toContain("\n\n---\n\nContext:\n## Brand\nWarm, plain, open.");
});

test("an attached image is placed by its token, and a reference is sent to both models without a token", async () => {
  const logo = await createPng("red");
  const [logoUpload, referenceUpload] = [
    await fixture.studio.upload("logo.png", logo),
    await fixture.studio.upload("look.png", await createPng("blue")),
  ];
  scriptCodeReplies(({ text }) =>
    createEditBlock("<h1>", `<img alt="Logo" src="${/“logo.png”.*?(\[\[asset-\d+\]\])/.exec(text)[1]}"><h1>`),
  );
  const images = [
    { asset: logoUpload.asset, name: "logo.png" },
    { asset: referenceUpload.asset, name: "look.png", use: "follow" },
  ];
  const { html_output, page_output } = await fixture.iterate(root, { images });
  expect(html_output).toContain('src="images/logo.png"');
  expect(await fixture.studio.get(`/assets/${page_output}/files`)).toContainEqual({
    path: "images/logo.png",
    asset: logoUpload.asset,
    bytes: logo.length,
  });
  // Two screenshots precede the two attachments.
  expect(getCodeCalls()[0].images).toHaveLength(4);
  expect(getCodeCalls()[0].text).not.toContain("[[asset-2]]");
  expect(fixture.fake.calls.find(isReviewCall).text).toContain("reference “look.png”");
});

test("a code model that reads only text gets the vision model's description of an image, and the card has a warning", async () => {
  const { asset } = await fixture.studio.upload("logo.png", await createPng("red"));
  const code = createEditBlock("<h1>", '<img alt="Logo" src="[[asset-1]]"><h1>');
  fixture.fake.setScript(createReplyScript({ code, other: () => "A red square." }));
  const settings = { code_model: MODELS.local.code, images: [{ asset, name: "logo.png" }] };
  const { html_output, artifacts } = await fixture.iterate(root, settings);
  expect(html_output).toContain("images/logo.png");
  expect(getCodeCalls()).toMatchObject([{ images: [], text: expect.stringContaining("A red square.") }]);
  expect(artifacts.warnings).toEqual([expect.stringContaining("reads only text")]);
  expect(artifacts.calls.map(({ purpose }) => purpose)).toEqual(["vision", "vision", "code"]);
});

test("a job's id returns its card once it is stored, or its error if it failed", async () => {
  const startIteration = async () =>
    `/iterations/${(await fixture.studio.post(`/iterations/${root.id}/iterate`, {})).id}`;
  scriptCodeReplies(RENAME_REPLY, { fail: "quota" });
  const release = fixture.fake.holdReplies();
  const succeededPath = await startIteration();
  expect((await fixture.studio.call("GET", succeededPath)).body.error.message).toContain("still being made");
  release();
  expect((await fixture.studio.get(`${succeededPath}?wait=true`)).html_output).toContain("Harbour");
  const failedPath = await startIteration();
  for (const query of ["?wait=true", ""])
    expect((await fixture.studio.call("GET", failedPath + query)).body.error.code).toBe("quota");
});

test("an empty critique fails the step before any code is paid for", async () => {
  fixture.fake.setScript(createReplyScript({ review: " " }));
  expect((await fixture.tryIterate(root, { overall_goal: "Another" })).body.error.code).toBe("bad-reply");
  expect(getCodeCalls()).toEqual([]);
  scriptCodeReplies("NO CHANGE");
  expect((await fixture.tryIterate(root, { overall_goal: "Another" })).status).toBe(200);
});

test("the workflow's font is named to the model, embedded once the page uses it, and rendered for a Vision node", async () => {
  const file = createRequire(import.meta.url).resolve("@fontsource-variable/inter/files/inter-latin-wght-normal.woff2");
  const bytes = readFileSync(file);
  const font = { asset: await fixture.studio.services.assets.put(bytes, "woff2"), family: "House Grotesk" };
  const path = `/workflows/${(await fixture.getChain(root)).workflowId}`;
  await fixture.studio.put(path, { ...(await fixture.studio.get(path)), fonts: [font] });
  scriptCodeReplies(createEditBlock("color: #123;", 'font-family: "House Grotesk";'));
  const { page_output, settings } = await fixture.iterate(root);
  expect(getCodeCalls()[0].text).toContain('"House Grotesk", weight 400');
  expect(await fixture.studio.get(`/assets/${page_output}/files`)).toContainEqual({
    path: "fonts/house-grotesk.woff2",
    asset: font.asset,
    bytes: bytes.length,
  });
  expect(settings.fonts).toMatchObject([font]);

  const { asset } = await fixture.studio.upload(
    "named.html",
    createPageHtml("Quay", { head: "<style>h1{font-family:House Grotesk}</style>" }),
  );
  const visionWorkflow = buildWorkflowFile(
    { page: ["input-page", { asset }], look: ["vision", { prompt: "Which face?" }] },
    "page > look.images",
  );
  for (const fonts of [[], [font]]) await fixture.studio.run({ ...visionWorkflow, fonts });
  const [imageWithoutFont, imageWithFont] = fixture.fake.calls.slice(-2).map(({ images }) => images[0]);
  expect(imageWithFont.equals(imageWithoutFont)).toBe(false);
});

test("a code reply that release 0.1.0 left in the journal is used without a call", async () => {
  scriptCodeReplies("NO CHANGE");
  const card = await fixture.createChain(createPageHtml("Quay", { long: true }));
  // Release 0.1.0 computed this key for the same page, goal, request and critique.
  const key = "c0e4ed8e37928b4523c00d970584b83521fd56c3c5056297fb0094bf46f0d6ef:1";
  const usage = { inputTokens: 1, outputTokens: 1, cost: 0 };
  const reply = JSON.stringify({ text: createEditBlock("<h1>Quay", "<h1>Harbour"), finish: "stop", usage });
  const scope = `chain ${card.chain_id} from ${card.id} take 0`;
  const { workflowId } = await fixture.getChain(card);
  fixture.studio.services.db.run("INSERT INTO journal VALUES (?, ?, ?, ?, NULL)", workflowId, scope, key, reply);
  fixture.fake.reset();
  const { html_output } = await fixture.iterate(card, { request: "Rename it" });
  expect([html_output.includes("<h1>Harbour"), fixture.fake.calls]).toEqual([true, []]);
});
