import { afterAll, describe, expect, test, vi } from "vitest";
import { runAudit } from "../../server/audit/run-audit";
import { BrowserPool } from "../../server/render/browser/browser-pool";
import { createBrowserError } from "../../server/render/render-errors";
import { Site } from "../../server/sites/site";
import { AppError } from "../../src/core/errors";
import { MODELS, startFakeModels } from "../fake-models";
import { createSiteChain, createSitePage, editFiles, uploadSite } from "../iteration/site-support";
import { createEditBlock, createReplyScript, isCodeCall, isReviewCall } from "../iteration/support";
import { NEVER_ABORTED_SIGNAL } from "../pages/support";
import { writeTree } from "../sites/support";
import { createIsolatedEnv } from "../support/api";
import { runCommand } from "../support/process";
import { createTempDirectory, openStudio } from "../support/studio";

const fake = await startFakeModels(createReplyScript());
const studio = await openStudio(fake.getEnv("openai", "local"));
afterAll(async () => {
  await studio.close();
  await fake.close();
});

const HOVER_RULE = ".book:hover { background: #4a90d9; }";
const TABLET_RULE = "@media (min-width: 800px) and (max-width: 850px) { .hero { width: 1000px; } }";
/** It also changes the screenshots, so that the Original's review is not reused for the card. */
const BREAKING_REPLY = createEditBlock(HOVER_RULE, `${HOVER_RULE}\n${TABLET_RULE}\nh1 { color: navy; }`);
const CSS = `.hero { background: #cde; padding: 20px; box-sizing: border-box; }
.book { display: inline-block; padding: 12px; color: #fff; background: #123456; }
${HOVER_RULE}
@media (min-width: 1700px) { footer { background-image: url(wide.svg); } }
`;
const BODY = '<div class="hero">Pottery by the quay</div><p><a class="book" href="#book">Book</a></p>';
const FILES = {
  "index.html": createSitePage("Home", { body: BODY }).replace(' lang="en"', ""),
  "css/site.css": CSS,
  "css/wide.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
  "notes.txt": "Not loaded.",
};

const listChanges = ({ problems }) =>
  problems.map(({ finding, sinceParent, sinceOriginal }) => [finding.kind, sinceParent, sinceOriginal]);
const spyOnAudits = () => vi.spyOn(studio.services.renderer, "audit");

const asset = await uploadSite(studio, FILES);
const chain = await createSiteChain(studio, asset, { overall_goal: "Sell classes" });

describe("on request", () => {
  test("nothing is audited unasked, and a review says what it was not told", async () => {
    await studio.post(`/chains/${chain.id}/review?wait=true`, {});
    expect((await studio.get(`/chains/${chain.id}/audit?wait=true`)).status).toBe("unaudited");
    expect(fake.calls[0].text).toContain("Not measured yet: contrast");
  });

  test("a failure of the browser is reported, and is not stored", async () => {
    spyOnAudits().mockRejectedValueOnce(createBrowserError("it crashed"));
    expect(await studio.post(`/chains/${chain.id}/audit?wait=true`, {})).toMatchObject({
      status: "failed",
      error: expect.stringContaining("The page is not at fault"),
      checked: [],
    });
  });

  test("an asset's audit has the findings of the states and of the capture", async () => {
    expect(await studio.post(`/assets/${asset}/audit?wait=true`, {})).toMatchObject({
      findings: [
        { kind: "contrast", state: "hover", selector: "a.book", path: "index.html" },
        { kind: "accessibility", message: expect.stringContaining("lang") },
      ],
      skipped: [],
    });
  });

  test("an unknown page and an asset that is no page are refused", async () => {
    const image = await studio.upload("mark.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>');
    const responses = await Promise.all([
      studio.call("POST", `/assets/${asset}/audit`, { path: "about.html" }),
      studio.call("POST", `/assets/${image.asset}/audit`, {}),
    ]);
    expect(responses.map(({ status }) => status)).toEqual([400, 400]);
  });

  test("an audit outlasts a restart and a change to a file that the page does not load", async () => {
    await studio.restart({ BURNISH_AUDIT: "automatic" });
    const audit = spyOnAudits();
    const otherAsset = await uploadSite(studio, { ...FILES, "notes.txt": "Changed." });
    expect((await studio.post(`/assets/${otherAsset}/audit?wait=true`, {})).findings).toHaveLength(2);
    expect(audit).not.toHaveBeenCalled();
  });

  test("it does not outlast a change to a file that only a wide window loads", async () => {
    const { assets, audits } = studio.services;
    const site = await Site.load(assets, await uploadSite(studio, { ...FILES, "css/wide.svg": "<svg/>" }));
    expect(audits.findAudit({ site, path: "index.html" })).toBeUndefined();
  });
});

describe("in a chain", () => {
  let brokenCard;
  let fixedCard;

  test("a review from before the audit is reused, and the code model gets the findings and a crop", async () => {
    fake.reset();
    fake.setScript(createReplyScript({ code: BREAKING_REPLY }));
    brokenCard = await studio.post(`/chains/${chain.id}/iterate?wait=true`, { review: true });
    const [codeCall] = fake.calls;
    expect(isCodeCall(codeCall)).toBe(true);
    expect(codeCall.text).toMatch(/<measured_findings>.*while it is hovered.*<\/measured_findings>/s);
    expect(codeCall.images).toHaveLength(3);
  });

  test("the follow-up review waits for the card's audit", async () => {
    const [reviewCall] = await fake.waitForCalls(1, isReviewCall);
    expect(reviewCall.text).toContain("at widths of 800 to 850 px");
    expect(reviewCall.images).toHaveLength(4);
  });

  test("a card separates new problems from inherited ones", async () => {
    expect(listChanges(await studio.get(`/iterations/${brokenCard.id}/audit?wait=true`))).toEqual([
      ["overflow", "new", "new"],
      ["contrast", "inherited", "inherited"],
      ["accessibility", "inherited", "inherited"],
    ]);
  });

  test("Fix this sends each finding's crop and rules, and the card says that it is gone", async () => {
    const { problems } = await studio.get(`/iterations/${brokenCard.id}/audit`);
    const findings = problems.slice(0, 2).map(({ finding }) => finding);
    fake.reset();
    fake.setScript(createReplyScript({ code: ["NO CHANGE", createEditBlock("#4a90d9", "#234567")] }));
    const requestFix = (code_model) =>
      studio.post(`/iterations/${brokenCard.id}/iterate?wait=true`, {
        settings: { fix_findings: findings, code_model },
      });
    await requestFix(MODELS.openai.code);
    fixedCard = await requestFix(MODELS.local.code);
    const [callWithImages, textCall] = fake.calls.filter(isCodeCall);
    expect([callWithImages.images.length, textCall.images.length]).toEqual([4, 0]);
    expect(textCall.text).toContain("- .hero { width: 1000px } (css/site.css, @media (min-width: 800px)");
    expect(textCall.text).toContain("- .book:hover { background: #4a90d9 } (css/site.css)");
    expect(textCall.text).not.toContain("transition: none");
    const { fixResults } = await studio.get(`/iterations/${fixedCard.id}/audit?wait=true`);
    expect(fixResults.map(({ outcome }) => outcome)).toEqual(["remains", "fixed"]);
  });

  test("the badges and the page list count what is new since the Original", async () => {
    const expectedSummary = {
      status: "done",
      findingCount: 2,
      newCount: 0,
      newSinceOriginalCount: 1,
      resolvedCount: 1,
    };
    expect((await studio.get(`/chains/${chain.id}/audits`))[fixedCard.id]).toMatchObject(expectedSummary);
    expect((await studio.get(`/iterations/${fixedCard.id}/pages`))[0].audit).toMatchObject(expectedSummary);
  });

  test("a card that restores an earlier page is not audited again, and does not inherit `fix_findings`", async () => {
    const audit = spyOnAudits();
    const card = await editFiles(studio, fixedCard, { "css/site.css": CSS });
    const report = await studio.get(`/iterations/${card.id}/audit?wait=true`);
    expect(listChanges(report)[0]).toEqual(["contrast", "new", "inherited"]);
    expect(report.fixResults).toEqual([]);
    expect(audit).not.toHaveBeenCalled();
  });

  test("in Auto, a page that breaks only at tablet width loses without a comparison", async () => {
    fake.reset();
    fake.setScript(createReplyScript({ code: BREAKING_REPLY }));
    await studio.post(`/chains/${chain.id}/auto?wait=true`, { rounds: 1 });
    expect((await studio.get(`/chains/${chain.id}/cards`)).at(-1).verdict).toMatchObject({
      won: false,
      reason: expect.stringMatching(/^It broke something.*800 to 850 px/),
      calls: [],
    });
  });
});

describe("burnish audit", () => {
  const runCli = async (files, ...args) => {
    const cwd = createTempDirectory();
    writeTree(cwd, files);
    return runCommand(["audit", ".", "--dir", studio.dir, ...args], { cwd });
  };

  test("checks every page, and exits with 1 for a finding", async () => {
    const { code, stdout } = await runCli({ ...FILES, "about.html": createSitePage("About") });
    expect(code).toBe(1);
    expect(stdout).toMatch(/^index\.html: 2 problems\n.*hovered.*\nabout\.html: no problems\n$/s);
  });

  test("exits with 0 for a page without findings", async () => {
    const files = { ...FILES, "about.html": createSitePage("About") };
    const { code, stdout } = await runCli(files, "--page", "about.html", "--json");
    expect([code, JSON.parse(stdout)]).toEqual([0, { pages: ["about.html"], findings: [], skipped: [] }]);
  });

  test("does not pass a page whose check did not finish", async () => {
    const skipped = [{ check: "hover", reason: "It timed out." }];
    spyOnAudits().mockResolvedValueOnce({ findings: [], skipped, loadedPaths: [], crops: new Map() });
    const { code, stdout } = await runCli({ "index.html": "<!doctype html><p>Slow" });
    expect([code, stdout]).toEqual([1, "index.html: not checked in full\n  - Not checked (hover): It timed out.\n"]);
  });
});

test("another page that a card changed is checked by its audit", async () => {
  const aboutHtml = createSitePage("About");
  const siteChain = await createSiteChain(studio, await uploadSite(studio, { ...FILES, "about.html": aboutHtml }));
  const card = await editFiles(
    studio,
    siteChain,
    { "about.html": createSitePage("About", { body: BODY }) },
    "index.html",
  );
  expect((await studio.get(`/iterations/${card.id}/pages?wait=true`))[1]).toMatchObject({
    check: { status: "checked", newFindings: [{ kind: "contrast", state: "hover" }] },
    audit: { status: "done", newCount: 1 },
  });
});

describe("the background lane", () => {
  const environment = { process: createIsolatedEnv(studio.dir), file: {}, configDir: studio.dir };
  const pool = new BrowserPool(environment, vi.fn(), vi.fn());
  afterAll(() => pool.close());

  test("an auditor that the page breaks is skipped, and the next one runs", async () => {
    const finding = { kind: "contrast", message: "Pale." };
    const auditors = [
      { checks: ["widths"], run: () => Promise.reject(new AppError("render-failed", "It redirects.")) },
      { checks: ["contrast"], run: async () => ({ findings: [finding], skipped: [] }) },
    ];
    expect(await runAudit(pool, { html: "" }, NEVER_ABORTED_SIGNAL, auditors)).toEqual({
      findings: [finding],
      skipped: [{ check: "widths", reason: "It redirects." }],
    });
  });

  test("an auditor waits while another page renders", async () => {
    const steps = [];
    async function run({ shouldContinue }) {
      void pool.run(NEVER_ABORTED_SIGNAL, async (openTab) => steps.push(await openTab().then(() => "render")));
      await shouldContinue();
      steps.push("audit");
      return { findings: [], skipped: [] };
    }
    await runAudit(pool, { html: "" }, NEVER_ABORTED_SIGNAL, [{ checks: [], run }]);
    expect(steps).toEqual(["render", "audit"]);
  });
});
