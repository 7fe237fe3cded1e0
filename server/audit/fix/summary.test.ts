import { expect, test } from "vitest";
import { NETWORK_OFF_CAUSE } from "../../../src/core/iteration/network-findings";
import { describeRemainder } from "./summary";

test("a file that the page network blocks is not left for a model", () => {
  const findings = [NETWORK_OFF_CAUSE, "answered 404"].map((cause) => ({
    kind: "failed-request",
    message: `The font https://example.com/a did not load: it ${cause}.`,
  }));
  expect(describeRemainder(findings)).toBe("Left for you or a model: 1 missing file.");
});
