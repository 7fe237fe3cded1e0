import fc from "fast-check";
import { expect, test } from "vitest";
import {
  buildSelectionWorkflow,
  createModelScript,
  getEditedNames,
  getSavedName,
  identifyAsset,
  SCORES,
  VISION_SELECTOR,
} from "./selection-support";
import { createStudioFixture } from "./support";

const fixture = createStudioFixture();
const ACTION_COUNT = 70;

/** A reference model of the designer's choices, which identifies images by name and never by index. */
class ExpectedChoices {
  /** The names whose images exist, in list order. */
  availableNames = [];
  /** Newest first. */
  overrides = [];
  pinnedVerdict;
  pinnedOutput;
  restoredVerdicts = new Map();

  get setKey() {
    return this.availableNames.toSorted().join();
  }

  get bestName() {
    return this.availableNames.toSorted((a, b) => SCORES[b] - SCORES[a])[0];
  }

  get verdictWinner() {
    if (this.availableNames.includes(this.pinnedVerdict)) return this.pinnedVerdict;
    return this.restoredVerdicts.get(this.setKey) ?? this.bestName;
  }

  get override() {
    return this.overrides.find((name) => this.availableNames.includes(name));
  }

  get savedName() {
    return this.pinnedOutput ?? this.override ?? this.verdictWinner;
  }

  chooseImage(name) {
    this.overrides = name
      ? [name, ...this.overrides.filter((otherName) => !this.availableNames.includes(otherName))]
      : [];
    this.pinnedOutput &&= name ?? this.verdictWinner;
  }
}

/** Checks the saved image after each random action, and returns the cases that occurred. */
async function checkRandomActions(selector, seed) {
  const samples = fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: ACTION_COUNT * 5 });
  const nextRandom = () => samples.pop() / 1000;
  const pickRandom = (values) => values[Math.floor(nextRandom() * values.length)];
  const failingNames = new Set();
  fixture.fake.setScript(createModelScript(failingNames));
  // The suffix makes a name that is added again a new item, whose call can fail.
  let items = ["ant 0", "cat 0", "elk 0"];
  const getName = (item) => item.split(" ")[0];
  const workflow = await fixture.create(buildSelectionWorkflow(items, selector));
  const expected = new ExpectedChoices();
  const occurredCases = new Set();
  const recordCase = (name, hasOccurred) => hasOccurred && occurredCases.add(name);

  async function restoreRandomResult(nodeId, getWinner) {
    const result = pickRandom(await workflow.listHistory(nodeId));
    const name = await identifyAsset(fixture.studio, getWinner(result));
    const { status } = await fixture.studio.call("POST", `${workflow.url}/nodes/${nodeId}/use`, {
      resultId: result.id,
    });
    expect(status).toBe(expected.availableNames.includes(name) ? 200 : 409);
    recordCase("restore refused", status === 409);
    return status === 200 ? name : undefined;
  }

  const actions = {
    reorderItems() {
      const offset = 1 + Math.floor(nextRandom() * (items.length - 1));
      items = [...items.slice(offset), ...items.slice(0, offset)];
      recordCase("override reordered", expected.override && expected.override !== expected.verdictWinner);
      recordCase("pinned verdict reordered", expected.savedName === expected.pinnedVerdict && !expected.override);
    },
    addItem(actionIndex) {
      const name = pickRandom(Object.keys(SCORES).filter((otherName) => !items.map(getName).includes(otherName)));
      if (name) items = items.toSpliced(Math.floor(nextRandom() * items.length), 0, `${name} ${actionIndex}`);
      if (name && nextRandom() < 0.5) failingNames.add(name);
    },
    removeItem() {
      const name = pickRandom([expected.verdictWinner, expected.savedName, ...expected.availableNames]);
      if (expected.availableNames.length > 2)
        items = items.filter((item) => getName(item) !== name || failingNames.has(name));
    },
    retryFailures() {
      recordCase("override during a retry", failingNames.size > 0 && expected.override);
      failingNames.clear();
    },
    async setOverride() {
      const name = pickRandom([undefined, undefined, ...expected.availableNames]);
      await workflow.choose("router", name ? items.map(getName).indexOf(name) : null);
      recordCase("choice while pinned", expected.pinnedOutput && name && name !== expected.pinnedOutput);
      expected.chooseImage(name);
    },
    async clearOverride() {
      await workflow.choose("router", null);
      expected.chooseImage(undefined);
    },
    async toggleVerdictPin() {
      expected.pinnedVerdict = expected.pinnedVerdict && nextRandom() < 0.5 ? undefined : expected.verdictWinner;
      await workflow.pin("judge", expected.pinnedVerdict !== undefined);
    },
    async toggleRouterPin() {
      expected.pinnedOutput = expected.pinnedOutput ? undefined : expected.savedName;
      await workflow.pin("router", expected.pinnedOutput !== undefined);
    },
    async restoreVerdict() {
      const name = await restoreRandomResult("judge", ({ outputs, details }) => {
        return (details.candidates ?? details.choice.candidates)[outputs.output.data.winner];
      });
      if (!name) return;
      expected.restoredVerdicts.set(expected.setKey, name);
      expected.pinnedVerdict &&= name;
      recordCase("restored verdict differs", name !== expected.bestName);
    },
    async restoreRouterResult() {
      const name = await restoreRandomResult("router", ({ outputs }) => outputs.winner);
      if (name) expected.chooseImage(name);
    },
  };

  const actionLog = [];
  for (let actionIndex = 1; actionIndex <= ACTION_COUNT; actionIndex++) {
    await workflow.set("items", { items });
    expected.availableNames = items.map(getName).filter((name) => !failingNames.has(name));
    if (expected.pinnedVerdict && !expected.availableNames.includes(expected.pinnedVerdict)) {
      recordCase("pinned verdict stale", true);
      if (failingNames.size === 0) expected.pinnedVerdict = expected.verdictWinner;
    }
    const callCount = fixture.fake.calls.length;
    const savedName = await getSavedName(fixture.studio, await workflow.run());
    expect(savedName, actionLog.join()).toBe(expected.savedName);
    const editedNames = await getEditedNames(fixture.fake.calls.slice(callCount));
    expect(
      editedNames.filter((name) => name !== savedName),
      actionLog.join(),
    ).toEqual([]);

    actionLog.push(
      pickRandom([...Object.keys(actions), "reorderItems", "reorderItems", "addItem", "removeItem", "restoreVerdict"]),
    );
    await actions[actionLog.at(-1)](actionIndex);
  }
  return occurredCases;
}

test("after random pins, choices, reorderings and failures, the saved image is the chosen one", async () => {
  const occurredCases = [...(await checkRandomActions("judge", 1)), ...(await checkRandomActions(VISION_SELECTOR, 2))];
  expect([...new Set(occurredCases)].sort()).toEqual([
    "choice while pinned",
    "override during a retry",
    "override reordered",
    "pinned verdict reordered",
    "pinned verdict stale",
    "restore refused",
    "restored verdict differs",
  ]);
});
