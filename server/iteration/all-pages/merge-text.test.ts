import { expect, test } from "vitest";
import { mergeText } from "./merge-text";

const BASE = "a {\n  color: red;\n}\n\nb {\n  color: blue;\n}\n";

test("edits to different rules are both kept, and an equal edit is applied once", () => {
  const first = BASE.replace("red", "teal");
  expect(mergeText(BASE, first, BASE.replace("blue", "navy"))).toBe(first.replace("blue", "navy"));
  expect(mergeText(BASE, first, first)).toBe(first);
});

test("edits to different rules on one line of a minified file are both kept", () => {
  expect(mergeText("a{top:0}b{top:0}", "a{top:1px}b{top:0}", "a{top:0}b{top:2px}")).toBe("a{top:1px}b{top:2px}");
});

test("rules that both versions append are kept in order", () => {
  const [first, second] = ["\n.form {\n  gap: 1rem;\n}\n", "\n.map {\n  gap: 2rem;\n}\n"];
  expect(mergeText(BASE, BASE + first, BASE + second)).toBe(BASE + first + second);
});

test.each([
  ["change one declaration", BASE.replace("red", "teal"), BASE.replace("red", "pink")],
  ["append rules for one selector", `${BASE}.form { gap: 1rem; }\n`, `${BASE}.form { gap: 2rem; }\n`],
  [
    "add a declaration at one point",
    BASE.replace("red;", "red;\n  top: 0;"),
    BASE.replace("red;", "red;\n  top: 1px;"),
  ],
])("versions that %s differently conflict", (_, first, second) => {
  expect(mergeText(BASE, first, second)).toBeUndefined();
});
