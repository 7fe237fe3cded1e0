import { expect, test } from "vitest";
import { getChainEntry } from "../../../src/core/iteration/chain-entries";
import { listOpenComments, listVerdicts } from "../../../src/core/iteration/feedback-state";
import { DEFAULT_SETTINGS } from "../../../src/core/iteration/settings";
import { selectNewComments } from "./select-comments";

const TARGET = { selector: "h1", width: "desktop", x: 5, y: 5 };

function createFile(day, ...texts) {
  const comments = texts.map((text) => ({ path: "a.html", device: "desktop", x: 5, y: 5, text }));
  return { page: "v1", name: "", approved: false, savedAt: `2027-01-0${day}T10:00:00Z`, comments };
}

function createRecord(file, fields = {}) {
  const comments = selectNewComments(file, undefined, [], []).map((comment) => ({ ...comment, ...TARGET, ...fields }));
  return { ...file, targetPage: "v1", addedAt: 10, comments };
}

function createCard(page, created_at, settings = {}) {
  return { page, created_at, path: "a.html", artifacts: {}, settings: { ...DEFAULT_SETTINGS, ...settings } };
}

const SENT_CARD = createCard("v2", 20, { comments: [TARGET] });

test.each([
  ["the same file adds nothing after a rewording", createFile(2, "A"), { text: "Mine" }, []],
  ["a later file adds a second comment at the same point", createFile(3, "A", "B"), {}, ["B"]],
  ["a later file replaces a rewritten comment", createFile(3, "A2"), {}, ["A2"]],
  ["an earlier file does not", createFile(1, "A0"), {}, []],
  ["a later file does not restore a removed comment", createFile(3, "A"), { removed: true }, []],
  ["the same file does", createFile(2, "A"), { removed: true }, ["A"]],
  ["a moved comment keeps its rewording", createFile(2, "A"), { text: "Mine" }, ["Mine"], "v2"],
  ["a sent comment is not moved", createFile(2, "A"), {}, [], "v2", [SENT_CARD]],
])("%s", (_name, file, fields, expectedTexts, targetPage = undefined, cards = []) => {
  const comments = selectNewComments(file, targetPage, [createRecord(createFile(2, "A"), fields)], cards);
  expect(comments.map(({ text }) => text)).toEqual(expectedTexts);
});

test.each([
  ["passes to a card that is made afterwards", createCard("v2", 20), [0, 1, 1]],
  ["does not pass to a card that existed before", createCard("v2", 5), [0, 1, 0]],
  ["is closed once a model has got it", SENT_CARD, [0, 0, 0]],
  [
    "stays open after the built-in fixer",
    createCard("v2", 20, { comments: [TARGET], code_model: "builtin:fix" }),
    [0, 1, 1],
  ],
  ["stays open after a step on another page", { ...SENT_CARD, path: "b.html" }, [0, 1, 1]],
])("a client's comment %s", (_name, card, expectedCounts) => {
  const feedback = [createRecord(createFile(2, "A"))];
  const chain = { feedback, original: { page: "v0" }, iterations: [createCard("v1", 1), card] };
  expect([-1, 0, 1].map((index) => listOpenComments(chain, getChainEntry(chain, index)).length)).toEqual(
    expectedCounts,
  );
});

test("a client's latest answer applies, whatever the order of the drops", () => {
  const records = [createFile(3), { ...createFile(2), approved: true }].map((file) => createRecord(file));
  expect(listVerdicts(records, "v1").map(({ approved }) => approved)).toEqual([false]);
});
