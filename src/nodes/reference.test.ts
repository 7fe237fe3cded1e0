import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generateNodeReference } from "./reference";

test("docs/reference/nodes.md is current; `npm run docs` rewrites it", () => {
  expect(readFileSync("docs/reference/nodes.md", "utf8").replaceAll("\r\n", "\n")).toBe(generateNodeReference());
});
