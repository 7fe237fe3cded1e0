import { expect, test } from "vitest";
import { findNewFindings, listFindings } from "./findings";

const createContrastFinding = (selector, ratio = 2) => ({
  kind: "contrast",
  selector,
  message: `A contrast of ${ratio}:1.`,
});
const createErrorFinding = (message) => ({ kind: "error", message });

test("a finding whose selector or measured value changed is not new", () => {
  expect(
    findNewFindings(
      [createContrastFinding("p"), createContrastFinding("h1", 3)],
      [createContrastFinding("div > p"), createContrastFinding("h1", 3.5)],
    ),
  ).toEqual([]);
});

test("an additional finding of a kind is new, and so is an error with a different message", () => {
  const after = [createContrastFinding("a"), createContrastFinding("p"), createErrorFinding("b is not defined")];
  expect(findNewFindings([createContrastFinding("p"), createErrorFinding("a is not defined")], after)).toEqual([
    after[0],
    after[2],
  ]);
});

test("findings are listed once for each message, most severe first", () => {
  expect(
    listFindings([..."abcdef"].map((name) => createContrastFinding(name)).concat(createErrorFinding("Oops."))),
  ).toEqual(["Script error: Oops.", "Low contrast: A contrast of 2:1. At `a`, `b`, `c`, `d` and 2 more places."]);
});
