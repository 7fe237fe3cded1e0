import Sqlite from "better-sqlite3";
import { expect, test, vi } from "vitest";
import { Tab } from "../../server/render/browser/tab";
import { migrateChecks } from "../../server/storage/migrations/v2/checks";
import { createIterationFixture, createPageHtml } from "../iteration/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { getFindingKinds, NEVER_ABORTED_SIGNAL } from "./support";

const fixture = createIterationFixture();
const LOW_CONTRAST_HTML = '<p id="pale" style="color:#bbb">Pale</p>';
/** Exceeds the element limit of the first audit, so that audit does not cover a `LOW_CONTRAST_HTML` after it. */
const FILLER_HTML = `<div hidden>${"<i></i>".repeat(2_000)}</div>`;
const BUILTIN_SETTINGS = { code_model: "builtin:fix", vision_model: "builtin:audit" };

test("the built-ins report and fix a finding at the end of a long page, and Auto counts the fix", async () => {
  const html = createPageHtml("Start", { body: FILLER_HTML + LOW_CONTRAST_HTML });
  const chain = await fixture.studio.post("/chains?wait=true", {
    html,
    settings: BUILTIN_SETTINGS,
    auto: { rounds: 1 },
  });
  expect(chain.iterations[0].artifacts.vision_output).toContain("#pale");
  expect(chain.iterations[0].verdict).toMatchObject({ won: true, reason: "Measured findings: 0, against 1 before." });
});

test("a Judge with builtin:audit counts a finding at the end of a long page", async () => {
  const { studio } = fixture;
  const lowContrastPage = await studio.upload(
    "pale.html",
    createPageHtml("Pale", { body: FILLER_HTML + LOW_CONTRAST_HTML }),
  );
  const validPage = await studio.upload("clean.html", createPageHtml("Clean"));
  const nodes = {
    pale: ["input-page", { asset: lowContrastPage.asset }],
    clean: ["input-page", { asset: validPage.asset }],
    judge: ["judge", { model: "builtin:audit" }],
  };
  const { steps } = await studio.run(buildWorkflowFile(nodes, "pale > judge", "clean > judge"));
  expect(steps.at(-1).outputs.output.data.scores).toEqual([95, 100]);
});

test("a page that did not finish loading is not reported as clean", async () => {
  const { navigateToPage, writeDocument } = Tab.prototype;
  for (const [name, loadDocument] of Object.entries({ navigateToPage, writeDocument })) {
    vi.spyOn(Tab.prototype, name).mockImplementation(async function (...args) {
      await loadDocument.apply(this, args);
      return undefined;
    });
  }
  const { renderer } = fixture.studio.services;
  expect(getFindingKinds(await renderer.capture(createPageHtml("Start"), NEVER_ABORTED_SIGNAL))).toEqual([
    "not-checked",
  ]);
  expect(
    (await renderer.takeScreenshot(createPageHtml("Start"), { scale: 1 }, NEVER_ABORTED_SIGNAL)).problems.join(),
  ).toContain("did not finish loading");
});

test("overlapping text is found however many texts a layout has", async () => {
  const overlapHtml =
    '<div style="position:relative">A long headline<b style="position:absolute;left:0">Sale</b></div>';
  const html = createPageHtml("Start", { body: "<p>Row</p>".repeat(600) + overlapHtml });
  expect((await fixture.studio.services.renderer.checkLayout(html, {}, NEVER_ABORTED_SIGNAL)).overflowingTexts).toEqual(
    ["A long headline"],
  );
});

test("an unfinished audit that 0.1.0 stored as a note becomes a finding", () => {
  const sqlite = new Sqlite(":memory:");
  sqlite.exec("CREATE TABLE chains (id TEXT PRIMARY KEY, state); CREATE TABLE iteration_records (artifacts)");
  const completeCapture = { findings: [], notes: [] };
  const unfinishedCapture = { findings: [], notes: ["There was no time left to measure contrast and accessibility."] };
  sqlite
    .prepare("INSERT INTO iteration_records VALUES (?)")
    .run(JSON.stringify({ input_capture: completeCapture, output_capture: unfinishedCapture }));
  migrateChecks(sqlite);
  expect(JSON.parse(sqlite.prepare("SELECT artifacts FROM iteration_records").pluck().get())).toMatchObject({
    input_capture: completeCapture,
    output_capture: { findings: [{ kind: "not-checked" }], notes: [] },
  });
  sqlite.close();
});
