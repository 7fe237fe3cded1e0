import { expect, test } from "vitest";
import { findRegressions } from "./regressions";

const createAudit = (...findings) => ({ findings, skipped: [] });
const createContrast = (ratio, overrides = {}) => ({
  kind: "contrast",
  message: "Hard to read.",
  selector: "#a",
  state: "default",
  minWidth: 320,
  maxWidth: 1920,
  contrast: { foreground: "#999999", background: "#ffffff", ratio, requiredRatio: 4.5 },
  ...overrides,
});
const OVERFLOW = { kind: "overflow", message: "Too wide.", selector: "#b", minWidth: 320, maxWidth: 500 };

test.each([
  ["contrast that falls while it fails", createContrast(3), createContrast(2), "#a"],
  ["a text that joins a finding", createContrast(3), createContrast(3, { otherSelectors: ["#c"] }), "#c"],
  ["the same text in another state", createContrast(3), createContrast(3, { state: "dark" }), "#a"],
  ["a range that grows", OVERFLOW, { ...OVERFLOW, maxWidth: 600 }, "#b"],
])("%s is a regression", (_, before, after, selector) => {
  expect(findRegressions(createAudit(before), createAudit(after))).toMatchObject([{ selector }]);
});

test("a narrower range and a higher contrast are no regressions", () => {
  const after = createAudit(createContrast(4), { ...OVERFLOW, maxWidth: 400 });
  expect(findRegressions(createAudit(createContrast(3), OVERFLOW), after)).toEqual([]);
});
