import { expect, test } from "vitest";
import { buildAuditReport } from "./audit-report";

const createAudit = (names) => ({
  findings: [...names].map((name) => ({
    kind: "tap-target",
    message: "A 16×16 px target is hard to tap.",
    selector: `#${name}`,
    element: `a “${name}”`,
  })),
  skipped: [],
});
const buildReport = (names, earlierAudits, fixFindings = []) =>
  buildAuditReport("index.html", { status: "done", audit: createAudit(names) }, earlierAudits, fixFindings);

test("elements with one message are one problem, apart from those that are new", () => {
  const parent = createAudit("ab");
  expect(buildReport("abc", { parent, original: parent }).problems).toMatchObject([
    { finding: { selector: "#c" }, sinceParent: "new" },
    { finding: { selector: "#a", otherSelectors: ["#b"] }, sinceParent: "inherited" },
  ]);
});

test("nothing is called new while the parent has no audit", () => {
  expect(buildReport("a", {}).summary).toMatchObject({ findingCount: 1, newCount: 0, unknownCount: 1 });
});

test.each([
  ["b", "remains"],
  ["", "fixed"],
])("a problem of two elements, of which “%s” is left, %s", (names, expectedOutcome) => {
  const parent = createAudit("ab");
  const [{ finding }] = buildReport("ab", {}).problems;
  expect(buildReport(names, { parent }, [finding]).fixResults[0].outcome).toBe(expectedOutcome);
});
