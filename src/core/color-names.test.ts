import { expect, test } from "vitest";
import { nameColor } from "./color-names";

test.each([
  ["#f5f5dc", "beige"],
  ["#d9c7a7", "beige"],
  ["#f6e1c5", "beige"],
  ["#d2b48c", "tan"],
  ["#2f170f", "dark brown"],
  ["#b5451b", "rust"],
  ["#f7f1e6", "cream"],
  ["#e6a756", "orange"],
  ["#ff8800", "orange"],
])("%s is called %s", (hex, expectedName) => {
  expect(nameColor(hex)).toBe(expectedName);
});
