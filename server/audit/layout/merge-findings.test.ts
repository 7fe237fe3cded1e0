import { expect, test } from "vitest";
import { mergeFindings } from "./merge-findings";

const createEntry = (causeId, kind, selector, minWidth, maxWidth, isSymptom = false) => ({
  causeId,
  isSymptom,
  finding: { kind, message: "", selector, minWidth, maxWidth },
});
const merge = (entries, breakpoints = []) =>
  mergeFindings(entries, breakpoints).map(
    ({ kind, selector, otherSelectors = [], minWidth, maxWidth }) =>
      `${kind} ${[selector, ...otherSelectors]} ${minWidth}-${maxWidth}`,
  );

const FLICKERING_ENTRIES = [createEntry(1, "collision", "a", 320, 350), createEntry(1, "collision", "b", 370, 400)];

test("joins the ranges of a cause across a small gap", () => {
  expect(merge(FLICKERING_ENTRIES)).toEqual(["collision a,b 320-400"]);
});

test("keeps the ranges of a cause apart at a breakpoint", () => {
  expect(merge(FLICKERING_ENTRIES, [370])).toEqual(["collision a 320-350", "collision b 370-400"]);
});

test("keeps overflows that end at different widths apart, unless one is empty space", () => {
  const entries = [
    createEntry(1, "overflow", "table", 320, 700),
    createEntry(2, "overflow", "pre", 320, 500),
    createEntry(3, "overflow", "div", 320, 340, true),
  ];
  expect(merge(entries)).toEqual(["overflow table,div 320-700", "overflow pre 320-500"]);
});

test("drops a protrusion that a collision of the same element explains", () => {
  const entries = [
    createEntry(1, "clipped", "p", 320, 420, true),
    createEntry(2, "collision", "p", 320, 400),
    createEntry(3, "clipped", "h2", 320, 400, true),
  ];
  expect(merge(entries)).toEqual(["collision p 320-400", "clipped h2 320-400"]);
});
