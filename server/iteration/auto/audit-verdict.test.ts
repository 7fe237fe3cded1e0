import { expect, test } from "vitest";
import { NETWORK_OFF_CAUSE } from "../../../src/core/iteration/network-findings";
import { describeAuditFailure } from "./audit-verdict";

const createReport = (kind, sinceParent, skipped = [], message = "It is wrong.") => ({
  status: "done",
  problems: [{ finding: { kind, message }, sinceParent }],
  skipped,
});

test.each([
  ["a new failure", createReport("collision", "new"), /^It broke something/],
  ["a failure that is worse", createReport("contrast", "worse"), /^It broke something/],
  ["a failure that may be new", createReport("clipped", "unknown"), /may be new/],
  ["a skipped check", createReport("clipped", "inherited", [{ check: "hover", reason: "Late." }]), /in full\. Late/],
])("%s loses", (_, report, expectedReason) => {
  expect(describeAuditFailure(report)).toMatch(expectedReason);
});

test.each([
  ["an inherited failure", createReport("collision", "inherited")],
  ["a new file that the page network blocks", createReport("failed-request", "new", [], `It ${NETWORK_OFF_CAUSE}.`)],
  ["a new advisory finding", createReport("tap-target", "new")],
])("%s is left to the judge", (_, report) => {
  expect(describeAuditFailure(report)).toBeUndefined();
});
