import { describe, expect, test } from "vitest";
import { compareAudits, getFixOutcome } from "./compare-audits";

const createAudit = (findings, skippedChecks = []) => ({
  findings,
  skipped: skippedChecks.map((check) => ({ check, reason: "It timed out." })),
});
const overflow = {
  kind: "overflow",
  message: "Sticks out 40 px.",
  selector: "main > table",
  element: "table “Prices”",
  state: "default",
  minWidth: 320,
  maxWidth: 500,
};
const createContrast = (ratio, fields = {}) => ({
  kind: "contrast",
  message: `The contrast is ${ratio}:1.`,
  selector: "a.button",
  element: "a “Book”",
  state: "hover",
  contrast: { foreground: "#ffffff", background: `#${ratio}`, ratio, requiredRatio: 4.5 },
  ...fields,
});
const createTarget = (name) => ({
  kind: "tap-target",
  message: "A 16×16 px target is hard to tap.",
  selector: `#${name}`,
  element: `a “${name}”`,
});

describe("compareAudits", () => {
  test.each([
    ["a moved element", overflow, { ...overflow, selector: "aside > table", message: "Sticks out 9 px." }, "inherited"],
    ["a reworded element", overflow, { ...overflow, element: "table “Rates”" }, "inherited"],
    ["a smaller range", overflow, { ...overflow, maxWidth: 400 }, "inherited"],
    ["a larger range", overflow, { ...overflow, maxWidth: 820 }, "worse"],
    ["another range", overflow, { ...overflow, minWidth: 800, maxWidth: 900 }, "new"],
    ["another element", overflow, { ...overflow, selector: "img", element: "img “Map”", maxWidth: 400 }, "new"],
    ["a higher contrast", createContrast(3), createContrast(4), "inherited"],
    ["a lower contrast", createContrast(4), createContrast(3), "worse"],
    ["more elements", createContrast(3), createContrast(3, { otherSelectors: ["h2"] }), "worse"],
    ["another state", createContrast(3), createContrast(3, { state: "dark" }), "new"],
    ["the same state in dark mode", createContrast(3), createContrast(3, { isDark: true }), "new"],
  ])("%s", (_, before, after, expectedChange) => {
    expect(compareAudits(createAudit([before]), createAudit([after])).changes).toEqual([expectedChange]);
  });

  test("both parts of a range that was split are inherited", () => {
    const parts = [
      { ...overflow, maxWidth: 350 },
      { ...overflow, minWidth: 450 },
    ];
    expect(compareAudits(createAudit([overflow]), createAudit(parts)).changes).toEqual(["inherited", "inherited"]);
  });

  test("a second element with an equal message is new", () => {
    const after = createAudit([createTarget("b"), createTarget("a")]);
    expect(compareAudits(createAudit([createTarget("a")]), after).changes).toEqual(["new", "inherited"]);
  });

  test("a finding is unknown if its own check was skipped before", () => {
    const after = createAudit([overflow, createContrast(3)]);
    expect(compareAudits(createAudit([], ["hover"]), after).changes).toEqual(["new", "unknown"]);
  });

  test("a finding is not resolved by a skipped check", () => {
    const before = createAudit([overflow, createContrast(3)]);
    expect(compareAudits(before, createAudit([], ["hover"])).resolvedFindings).toEqual([overflow]);
  });
});

describe("getFixOutcome", () => {
  test.each([
    ["fixed", createAudit([{ ...overflow, minWidth: 800, maxWidth: 900 }])],
    ["remains", createAudit([{ ...overflow, maxWidth: 340 }])],
    ["unknown", createAudit([], ["widths"])],
  ])("%s", (expectedOutcome, after) => {
    expect(getFixOutcome(overflow, after)).toBe(expectedOutcome);
  });

  test("an equal problem of another element does not count", () => {
    const before = createAudit([createTarget("a"), createTarget("b")]);
    expect(getFixOutcome(createTarget("a"), createAudit([createTarget("b")]), before)).toBe("fixed");
  });
});
