import { expect, test } from "vitest";
import { isHarmlessRequest } from "./side-effects";

test.each([
  ["GET", "http://page.test/panel.html", "fetch", true],
  ["GET", "http://other.test/photo.jpg", "image", true],
  ["POST", "http://page.test/order", "fetch", false],
  ["GET", "http://other.test/unsubscribe", "xhr", false],
  ["GET", "http://other.test/checkout", "document", false],
  ["POST", "http://other.test/beacon", "ping", false],
])("after a click, %s %s as %s is allowed: %s", (method, url, resourceType, expected) => {
  expect(isHarmlessRequest({ method, url, resourceType }, "http://page.test")).toBe(expected);
});
