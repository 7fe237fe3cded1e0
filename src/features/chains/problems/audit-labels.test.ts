import { expect, test } from "vitest";
import { getAuditBadges } from "./audit-labels";

const CLEAN = { status: "done", findingCount: 0, newCount: 0, unknownCount: 0, skippedCount: 0, resolvedCount: 0 };

test.each([
  ["a complete audit with no finding names what passed", {}, ["success: Widths, states, contrast OK"]],
  ["a skipped check prevents a pass", { skippedCount: 1 }, ["neutral: Partly checked"]],
  [
    "files that the page network blocks are no problems, and no pass",
    { findingCount: 2, blockedCount: 2 },
    ["neutral: OK offline"],
  ],
  ["a running audit claims nothing", { status: "running" }, ["neutral: Checking…"]],
  [
    "new problems are apart from inherited ones",
    { findingCount: 3, newCount: 1 },
    ["danger: 1 new problem", "neutral: 2 inherited"],
  ],
  ["a problem of unknown origin is not called inherited", { findingCount: 2, unknownCount: 1 }, ["danger: 2 problems"]],
  [
    "a fix does not hide what remains",
    { findingCount: 1, resolvedCount: 2 },
    ["neutral: 1 inherited problem", "success: 2 fixed"],
  ],
])("%s", (_, summary, expectedBadges) => {
  const badges = getAuditBadges({ ...CLEAN, ...summary }, { artifacts: { new_findings: [] } });
  expect(badges.map(({ variant, text }) => `${variant}: ${text}`)).toEqual(expectedBadges);
});
