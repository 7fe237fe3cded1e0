import { expect, test } from "vitest";
import { formatMatch, parseWebAddress } from "./url-import";

test.each([
  [" https://site.example/a?b ", "https://site.example/a?b"],
  ["www.site.example/about", "https://www.site.example/about"],
  ["localhost:3000", "http://localhost:3000/"],
  ["shop.test:8080/cart", "http://shop.test:8080/cart"],
  ["[::1]:3000", "http://[::1]:3000/"],
])("“%s” is a web address", (text, expected) => {
  expect(parseWebAddress(text)?.href).toBe(expected);
});

test.each([
  "",
  "coffee",
  "Next.js",
  "index.html",
  "3.14",
  "ada@site.example",
  "site.example for boats",
  "file:///a.html",
  "https://",
])("“%s” is not a web address", (text) => expect(parseWebAddress(text)).toBeUndefined());

test("only an exact match is displayed as 100%", () => {
  expect([1, 0.99999].map(formatMatch)).toEqual(["100%", "99.9%"]);
});
