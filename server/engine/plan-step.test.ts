import { describe, expect, test, vi } from "vitest";
import { planStep } from "./plan-step";

const RUN = { mode: "run", mayCallModel: true, mayWrite: true };
const FREE_RUN = { ...RUN, mayCallModel: false };
const FRESH_RUN = { ...RUN, cacheBypass: "unpinned" };
const TARGETED_RUN = { ...RUN, cacheBypass: "all" };
const PREVIEW = { mode: "preview", mayCallModel: false, mayWrite: true };
const BUSY_PREVIEW = { ...PREVIEW, mayWrite: false };
const ESTIMATE = { mode: "estimate", mayCallModel: true, mayWrite: false };

const createResult = (resultId) => ({ status: "done", resultId });
const [pinnedResult, result, sharedResult, runnerResult] = ["pin", "cache", "shared", "runner"].map(createResult);
const quotaError = { code: "quota", message: "No credit." };
const refusal = { code: "refused", message: "Refused." };

const createLocalStep = (entry = {}, facts = {}) => ({ entry, ...facts });
const createPaidStep = (entry = {}, facts = {}) => ({ entry, callsModel: true, ...facts });
const saveStep = (entry = {}) => ({ entry, alwaysRuns: true });
const iterateStep = (entry = {}, facts = {}) =>
  createPaidStep(entry, { alwaysRuns: true, canPrepare: true, storesOwnResults: true, ...facts });
const pickStep = (chosenIndex, entry = {}) => ({ entry, isInstant: true, waitsForChoice: true, chosenIndex });

const PENDING = { action: "pending" };
const WAIT = { action: "wait" };
const EXECUTE = { action: "execute", bypassesCache: false, isCached: false };
const EXECUTE_WITH_BYPASS = { ...EXECUTE, bypassesCache: true };
const EXECUTE_FROM_RUNNER = { ...EXECUTE, isCached: true };
const createReusePlan = (source, result) => ({ action: "reuse", source, result });
const createCachedErrorPlan = (error) => createReusePlan("cache", { status: "failed", error, cached: true });

function testPlans(rows) {
  test.each(rows)("%s", (_name, policy, facts, expectedPlan) => {
    expect(planStep(policy, facts)).toEqual(expectedPlan);
  });
}

describe.each([RUN, PREVIEW, ESTIMATE])("in the $mode mode", (policy) => {
  const blockedResult = { status: "skipped" };
  testPlans([
    ["a cached result is reused", policy, createPaidStep({ result }), createReusePlan("cache", result)],
    [
      "a pin takes precedence",
      policy,
      createPaidStep({ result }, { pinnedResult }),
      createReusePlan("pin", pinnedResult),
    ],
    [
      "a pin needs no input",
      policy,
      createPaidStep({}, { pinnedResult, blockedResult }),
      createReusePlan("pin", pinnedResult),
    ],
    [
      "a failed input skips the step",
      policy,
      createPaidStep({}, { blockedResult }),
      { action: "skip", reason: "blocked" },
    ],
    ["a pending input is propagated", policy, createLocalStep({}, { blockedResult: { status: "pending" } }), PENDING],
    [
      "another node's result is reused",
      policy,
      createLocalStep({ sharedResult }),
      createReusePlan("shared", sharedResult),
    ],
    ["a refusal is not retried", policy, createPaidStep({ error: refusal }), createCachedErrorPlan(refusal)],
    ["a Pick without a choice waits", policy, pickStep(undefined, { result }), WAIT],
    ["a Pick with a rejection is skipped", policy, pickStep(null), { action: "skip", reason: "rejected" }],
    ["a Pick with the choice 0 is executed", policy, pickStep(0), EXECUTE],
  ]);
});

describe("a run", () => {
  testPlans([
    ["executes a step without a result", RUN, createPaidStep(), EXECUTE],
    ["executes a step whose assets were evicted", RUN, createPaidStep({ resultId: "cache" }), EXECUTE],
    ["retries a cached error", RUN, createPaidStep({ error: quotaError }), EXECUTE],
    ["repeats the call of an interrupted rerun", RUN, createPaidStep({ result, isRerunPending: true }), EXECUTE],
    ["executes Save although it has a result", RUN, saveStep({ result }), EXECUTE],
    ["lets Iterate return its stored result", RUN, iterateStep({ result }, { runnerResult }), EXECUTE_FROM_RUNNER],
    ["does not retry Iterate's refusal", RUN, iterateStep({ error: refusal }), createCachedErrorPlan(refusal)],
    [
      "prefers Iterate's stored result to its refusal",
      RUN,
      iterateStep({ error: refusal }, { runnerResult }),
      EXECUTE_FROM_RUNNER,
    ],
    [
      "bypasses Iterate's stored result after an interrupted rerun",
      RUN,
      iterateStep({ result, isRerunPending: true }, { runnerResult }),
      EXECUTE_WITH_BYPASS,
    ],
    ["makes no call for an outdated step", { ...RUN, isOutdated: () => true }, createPaidStep(), PENDING],
    ["executes an outdated local step", { ...RUN, isOutdated: () => true }, createLocalStep(), EXECUTE],
    ["evaluates no step of a replaced graph", { ...RUN, isSuperseded: true }, createLocalStep({ result }), PENDING],
  ]);

  test("does not load the saved workflow for a step that it reuses", () => {
    const isOutdated = vi.fn();
    planStep({ ...RUN, isOutdated }, createPaidStep({ result }));
    expect(isOutdated).not.toHaveBeenCalled();
  });
});

describe("a run that may not call a model", () => {
  testPlans([
    ["executes a local step", FREE_RUN, createLocalStep(), EXECUTE],
    ["leaves a paid step pending", FREE_RUN, createPaidStep(), PENDING],
    ["reuses a cached error", FREE_RUN, createPaidStep({ error: quotaError }), createCachedErrorPlan(quotaError)],
    [
      "ignores a pending rerun",
      FREE_RUN,
      createPaidStep({ result, isRerunPending: true }),
      createReusePlan("cache", result),
    ],
    ["lets Iterate return its stored result", FREE_RUN, iterateStep({}, { runnerResult }), EXECUTE_FROM_RUNNER],
  ]);
});

describe("a run that bypasses the cache", () => {
  testPlans([
    ["ignores a cached result", FRESH_RUN, createPaidStep({ result }), EXECUTE_WITH_BYPASS],
    ["ignores a shared result", FRESH_RUN, createLocalStep({ sharedResult }), EXECUTE_WITH_BYPASS],
    ["retries a refusal", FRESH_RUN, createPaidStep({ error: refusal }), EXECUTE_WITH_BYPASS],
    ["reuses a pin", FRESH_RUN, createPaidStep({}, { pinnedResult }), createReusePlan("pin", pinnedResult)],
    ["ignores the pin of its target", TARGETED_RUN, createPaidStep({ result }, { pinnedResult }), EXECUTE_WITH_BYPASS],
    ["keeps the journal of a failed target", TARGETED_RUN, createPaidStep({ error: quotaError }), EXECUTE],
    [
      "bypasses the stored result of a failed Iterate target",
      TARGETED_RUN,
      iterateStep({ error: quotaError }, { runnerResult }),
      EXECUTE_WITH_BYPASS,
    ],
  ]);
});

describe("a run that has already finished the step", () => {
  const doneResult = createResult("run");
  const failedResult = { status: "failed", error: quotaError };
  const createPolicy = (fields) => ({ ...RUN, finishedStep: { result: doneResult, hasReloaded: true, ...fields } });
  const replayPlan = createReusePlan("run", doneResult);
  testPlans([
    [
      "replays it after a restart",
      createPolicy({ hasReloaded: false }),
      createPaidStep({}, { pinnedResult }),
      replayPlan,
    ],
    ["does not save an unchanged file again", createPolicy(), saveStep({ resultId: "run", result }), replayPlan],
    ["saves a changed file", createPolicy(), saveStep(), EXECUTE],
    ["executes an edited step", createPolicy(), createPaidStep(), EXECUTE],
    [
      "does not retry an unchanged failure",
      createPolicy({ result: failedResult }),
      createPaidStep({ error: quotaError }),
      createReusePlan("run", failedResult),
    ],
    ["executes a failed step that was edited", createPolicy({ result: failedResult }), createPaidStep(), EXECUTE],
    [
      "keeps the candidates of a waiting Pick",
      createPolicy({ isCandidateSource: true, hasSameItem: true }),
      createPaidStep(),
      replayPlan,
    ],
    ["makes no new candidate for a waiting Pick", createPolicy({ isCandidateSource: true }), createPaidStep(), PENDING],
  ]);
});

describe("a preview", () => {
  testPlans([
    ["executes a local step", PREVIEW, createLocalStep(), EXECUTE],
    ["leaves a paid step pending", PREVIEW, createPaidStep(), PENDING],
    ["reuses a cached error", PREVIEW, createPaidStep({ error: quotaError }), createCachedErrorPlan(quotaError)],
    ["does not execute Save", PREVIEW, saveStep(), PENDING],
    ["displays the last result of Save", PREVIEW, saveStep({ result }), createReusePlan("cache", result)],
    ["prepares Iterate", PREVIEW, iterateStep(), EXECUTE],
    ["does not execute a node that a run is writing", BUSY_PREVIEW, createLocalStep(), PENDING],
    [
      "only reads an Iterate node that a run is writing",
      BUSY_PREVIEW,
      iterateStep({ result }, { runnerResult }),
      createReusePlan("runner", runnerResult),
    ],
  ]);
});

describe("an estimate", () => {
  const retryPlan = { action: "pending", isRetry: true };
  testPlans([
    ["executes an instant step", ESTIMATE, createLocalStep({}, { isInstant: true }), EXECUTE],
    ["leaves any other local step pending", ESTIMATE, createLocalStep(), PENDING],
    ["counts a paid step", ESTIMATE, createPaidStep(), PENDING],
    ["counts a pending rerun", ESTIMATE, createPaidStep({ result, isRerunPending: true }), PENDING],
    [
      "reads Iterate's stored result",
      ESTIMATE,
      iterateStep({}, { runnerResult }),
      createReusePlan("runner", runnerResult),
    ],
    ["counts an Iterate step whose chain was deleted", ESTIMATE, iterateStep({ result }), PENDING],
    ["counts the retry of a failed call", ESTIMATE, createPaidStep({ error: quotaError }), retryPlan],
    ["counts the retry of a failed local step", ESTIMATE, createLocalStep({ displayedError: quotaError }), retryPlan],
    [
      "keeps a failure on request",
      { ...ESTIMATE, keepsFailures: true },
      createPaidStep({ error: quotaError }),
      createReusePlan("cache", { status: "failed", error: quotaError }),
    ],
  ]);
});
