import { expect, test } from "vitest";
import { NETWORK_OFF_CAUSE, selectFixableFindings } from "./network-findings";

const createRequest = (type, cause = NETWORK_OFF_CAUSE) => ({
  kind: "failed-request",
  message: `The ${type} https://example.com/a did not load: it ${cause}.`,
});
const REMOTE_IMAGE = { kind: "broken-image", message: "The image https://example.com/a is not shown." };
const LOCAL_IMAGE = { kind: "broken-image", message: "The image a.png is not shown." };
const MISSING_NAME = { kind: "error", message: "ReferenceError: $ is not defined" };
const NOT_FOUND = createRequest("script", "answered 404");

test.each([
  ["a blocked image", [createRequest("image"), REMOTE_IMAGE, LOCAL_IMAGE, MISSING_NAME], [LOCAL_IMAGE, MISSING_NAME]],
  ["a blocked script", [createRequest("script"), MISSING_NAME], []],
  ["the page network on", [NOT_FOUND, REMOTE_IMAGE, MISSING_NAME], [NOT_FOUND, REMOTE_IMAGE, MISSING_NAME]],
])("with %s, only the findings that an edit can fix are selected", (_, findings, expectedFindings) => {
  expect(selectFixableFindings(findings)).toEqual(expectedFindings);
});
