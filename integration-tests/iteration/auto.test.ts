import { describe, expect, onTestFinished, test } from "vitest";
import { MODELS } from "../fake-models";
import {
  createCritique,
  createIterationFixture,
  createPageHtml,
  createReplyScript,
  isCodeCall,
  isComparisonCall,
} from "./support";

const fixture = createIterationFixture();

/** Creates a page that logs `score` to its console, where `createScoredCritique` reads it. */
const createScoredPage = (score, body = "") =>
  createPageHtml(`Worth ${score}`, { body: `${body}<script>console.log("worth ${score}")</script>` });
const createScoredCritique = ({ text }) => createCritique(/worth (\d+)/.exec(text)[1]);
/** The default `comparison` always picks the first position, which is a tie, so the score decides. */
const scriptReplies = (code, comparison = "Winner: A") =>
  fixture.fake.setScript(createReplyScript({ code, review: createScoredCritique, comparison }));

const runAuto = (html, plan, settings = {}) =>
  fixture.studio.post("/chains?wait=true", {
    html,
    settings: { overall_goal: "Sell coffee", ...settings },
    auto: plan,
  });
const getScores = (chain) => chain.iterations.map((card) => card.review.score);
const listCards = (chain) => fixture.studio.get(`/chains/${chain.id}/cards`);

test("Auto starts each round from the best page, sends the lost attempts to the model, and stops at the target score", async () => {
  scriptReplies([`Summary: Made it grey.\n${createScoredPage(40)}`, createScoredPage(70), createScoredPage(90)]);
  const chain = await runAuto(createScoredPage(50), { rounds: 9, targetScore: 85 });
  expect([chain.original.review.score, ...getScores(chain)]).toEqual([50, 70, 90]);
  expect(chain.autoOutcome).toBe("The score of 90 meets the target of 85.");
  expect((await listCards(chain)).map(({ verdict }) => verdict.won)).toEqual([false, true, true]);

  const codeInputs = fixture.fake.calls
    .filter(isCodeCall)
    .map(({ text }) => [/Worth (\d+)/.exec(text)[1], text.includes("Made it grey")]);
  expect(codeInputs).toEqual([
    ["50", false],
    ["50", true],
    ["70", false],
  ]);
  expect(chain.spend.calls).toBe(1 + 3 * 4);
});

test("the Original wins against a higher score that the judge rejects in both orders, and against a script error", async () => {
  let originalScreenshot;
  const preferOriginal = ({ images }) =>
    images[0].equals(originalScreenshot) ? "Winner: A" : "Winner: B\n\nThe winner is a calmer page.";
  const recordAndReview = (call) => {
    originalScreenshot ??= call.images[0];
    return createScoredCritique(call);
  };
  fixture.fake.setScript(
    createReplyScript({
      code: [createScoredPage(95), createScoredPage(99, "<script>oops()</script>")],
      review: recordAndReview,
      comparison: preferOriginal,
    }),
  );
  const chain = await runAuto(createScoredPage(50), { rounds: 9 });
  expect(chain.iterations).toEqual([]);
  expect(chain.autoOutcome).toBe("Two rounds in a row brought no gain. The supplied page is still the best.");
  expect((await listCards(chain)).map(({ verdict }) => verdict.reason)).toEqual([
    "The judge preferred the page before in both orders.",
    expect.stringMatching(/broke something.*oops is not defined/),
  ]);
});

test("Auto pauses at the spending cap, and resumes when the limit is raised", async () => {
  await fixture.studio.put("/preferences", { cap: { calls: 3 } });
  scriptReplies([createScoredPage(70)]);
  const pausedChain = await runAuto(createScoredPage(50), { rounds: 1 });
  onTestFinished(() => fixture.studio.put("/preferences", {}));
  expect(pausedChain.job.auto.pausedAtCap.calls).toBe(3);
  // Judging a page takes three calls. One of them fits under the cap, and the other two wait.
  await expect
    .poll(() => fixture.studio.get(`/chains/${pausedChain.id}`))
    .toMatchObject({ spend: { calls: 3 }, job: { auto: { pausedAtCap: { calls: 3 } } } });
  expect(fixture.fake.calls).toHaveLength(3);

  await fixture.studio.post(`/chains/${pausedChain.id}/continue`);
  await fixture.waitForJobEnd(pausedChain.job.id);
  expect(getScores(await fixture.studio.get(`/chains/${pausedChain.id}`))).toEqual([70]);
});

test("a candidate is stored if Auto is stopped during its comparison, and the next Auto judges it without a code call", async () => {
  scriptReplies([createScoredPage(70)]);
  const release = fixture.fake.holdReplies(isComparisonCall);
  const { chain_id: id } = await fixture.studio.post("/chains", { html: createScoredPage(50), auto: { rounds: 1 } });
  await fixture.fake.waitForCalls(2, isComparisonCall);
  expect((await fixture.studio.post(`/chains/${id}/cancel`)).iterations).toEqual([]);
  release();
  expect(getScores(await fixture.studio.post(`/chains/${id}/auto?wait=true`, { rounds: 1 }))).toEqual([70]);
  expect(fixture.fake.calls.filter(isCodeCall)).toHaveLength(1);
});

test("a candidate is reviewed and compared in parallel, and after a failed review the comparisons are not paid for again", async () => {
  const isCandidateReview = ({ text }) => text.includes("worth 70");
  const failCandidateReview = (call) =>
    isCandidateReview(call) ? { fail: "bad-request" } : createScoredCritique(call);
  fixture.fake.setScript(
    createReplyScript({ code: [createScoredPage(70)], review: failCandidateReview, comparison: "Winner: A" }),
  );
  const release = fixture.fake.holdReplies((call) => isCandidateReview(call) || isComparisonCall(call));
  const job = await fixture.studio.post("/chains", { html: createScoredPage(50), auto: { rounds: 1 } });
  await fixture.fake.waitForCalls(5);
  release();
  await fixture.waitForJobEnd(job.id);
  expect((await fixture.studio.get(`/chains/${job.chain_id}`)).iterations).toEqual([]);

  scriptReplies([]);
  expect(getScores(await fixture.studio.post(`/chains/${job.chain_id}/auto?wait=true`, { rounds: 1 }))).toEqual([70]);
  expect([isCodeCall, isComparisonCall].map((predicate) => fixture.fake.calls.filter(predicate).length)).toEqual([
    1, 2,
  ]);
});

describe("the built-in models", () => {
  const builtinSettings = { code_model: "builtin:fix", vision_model: "builtin:audit" };
  const lowContrastHtml = createPageHtml("Quay", { body: '<p style="color:#ccc">Hard to read</p>' });
  let fixedCard;

  test("fix the measured findings until none is left, with no call and no score", async () => {
    const chain = await runAuto(lowContrastHtml, { rounds: 9 }, builtinSettings);
    const { review } = chain.original;
    expect(review).toMatchObject({ score: null, points: [expect.stringContaining("has a contrast of 1.6")] });
    expect(review.critique).toContain("No AI is involved");
    expect(chain.iterations.map(({ artifacts }) => artifacts.output_capture.findings)).toEqual([[]]);
    expect(chain).toMatchObject({ autoOutcome: "Nothing more can be fixed without a model.", spend: { calls: 0 } });
    expect(fixture.fake.calls).toEqual([]);
    [fixedCard] = chain.iterations;
  });

  test("warn that a request was ignored", async () => {
    const { artifacts } = await fixture.iterate(fixedCard, {
      request: "Make it blue",
      vision_model: MODELS.openai.vision,
    });
    expect(artifacts).toMatchObject({
      change: { kind: "none" },
      warnings: [expect.stringContaining("reads no request")],
    });
    expect(artifacts.calls.map(({ purpose }) => purpose)).toEqual(["vision"]);
  });

  test("pass their findings to a hosted code model", async () => {
    fixture.fake.setScript(createReplyScript({ code: "NO CHANGE" }));
    await fixture.studio.post(`/chains/${fixedCard.chain_id}/iterate?wait=true`, {
      settings: { code_model: MODELS.openai.code },
    });
    expect(fixture.fake.calls.map(({ text }) => text)).toEqual([
      expect.stringMatching(/<critique>.*1\. “Hard to read”/s),
    ]);
  });
});
