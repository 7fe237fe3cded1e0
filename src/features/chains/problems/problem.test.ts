import axe from "axe-core";
import { expect, test } from "vitest";
import { NETWORK_OFF_CAUSE } from "../../../core/iteration/network-findings";
import { describeMissingFiles, getPlainMessage } from "./plain-messages";
import { formatConditionLabels, toProblems } from "./problem";

const toProblem = (finding, sinceParent = "inherited", sinceOriginal = "inherited") =>
  toProblems([
    { finding: { kind: "contrast", message: "Pale.", selector: "p", ...finding }, sinceParent, sinceOriginal },
  ])[0];

test.each([
  ["overflow", "An image sticks out past the side of the screen, so the page scrolls sideways.", "Image sticks out"],
  ["collision", "The header “A shop, at last” covers the heading “Tea”.", "Header covers heading"],
  ["clipped", "The text “Price” is cut off at the edge of its container.", "Text is cut off"],
  ["wrapping", "Something with a very long subject drops out of its row.", "Lone item wraps"],
])("the label of a problem of kind %s is a few words", (kind, message, expectedLabel) => {
  expect(toProblem({ kind, message }).label).toBe(expectedLabel);
});

test.each([
  ["worse", "worse", "card"],
  ["inherited", "new", "earlier-card"],
  ["inherited", "inherited", "original"],
  ["unknown", "new", "unknown"],
  ["inherited", "unknown", "unknown"],
])("a finding that is %s since the parent and %s since the Original has the origin %s", (parent, original, origin) => {
  expect(toProblem({}, parent, original).origin).toBe(origin);
});

test("the conditions name the range, the scheme, the state and the number of elements", () => {
  const problem = toProblem({ minWidth: 320, maxWidth: 736, state: "focus", isDark: true, otherSelectors: ["a"] });
  expect(formatConditionLabels(problem)).toBe("320–736 px · Dark mode · With keyboard focus · 2 places");
});

test.each([
  ["link-name", /^A link has no words/],
  ["input-button-name", /^A button has no words/],
  ["svg-img-alt", /^An image has no description/],
  ["html-has-lang", /does not state its language/],
  ["aria-roles", /^ARIA roles used/],
])("the message of axe-core's rule %s is shown as %s", (ruleId, expectedPattern) => {
  const { help } = axe.getRules().find((rule) => rule.ruleId === ruleId);
  expect(getPlainMessage({ kind: "accessibility", message: `${help}.` })).toMatch(expectedPattern);
});

test("a file that did not load because the page network is off is marked, and listed last", () => {
  const problems = toProblems(
    [NETWORK_OFF_CAUSE, "answered 404"].map((cause) => ({
      finding: { kind: "failed-request", message: `The font https://example.com/a did not load: it ${cause}.` },
    })),
  );
  expect(problems.map(({ needsNetwork }) => needsNetwork)).toEqual([false, true]);
});

test("a small tap target is named by its text", () => {
  const finding = { kind: "tap-target", message: "A 43×15 px target is hard to tap.", element: "a “Privacy”" };
  expect(getPlainMessage(finding)).toBe("“Privacy” (43×15 px) is hard to tap.");
});

test.each([
  ["failed-request", " Look at it first: 1 file of index.html did not load for its screenshots."],
  ["contrast", ""],
])("a review file of a page with a %s finding has the notice %j", (kind, expectedNotice) => {
  expect(describeMissingFiles({ path: "index.html", capture: { findings: [{ kind }] } })).toBe(expectedNotice);
});
