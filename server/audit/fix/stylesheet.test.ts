import { expect, test } from "vitest";
import { applyRepairs, formatStylesheet } from "./stylesheet";

test("rules are merged by selector and by declarations, and a narrower range comes later", () => {
  const css = formatStylesheet([
    { selector: ".a", declarations: { width: "auto" }, minWidth: 320, maxWidth: 600 },
    { selector: ".b", declarations: { color: "red" }, minWidth: 320, maxWidth: 1920 },
    { selector: ".c", declarations: { color: "red" } },
    { selector: ".d", declarations: { float: "none" }, minWidth: 768, maxWidth: 900 },
    { selector: ".a", declarations: { float: "none" }, maxWidth: 600 },
  ]);
  expect(css.split("\n")).toEqual([
    ".b, .c { color: red; }",
    "@media (min-width: 768px) and (max-width: 900px) {",
    "  .d { float: none; }",
    "}",
    "@media (max-width: 600px) {",
    "  .a { width: auto; float: none; }",
    "}",
  ]);
});

test("a selector from the page cannot close the style element", () => {
  expect(formatStylesheet([{ selector: '[title="</style>"]', declarations: { color: "red" } }])).not.toContain("<");
});

test.each(["\n", "\r\n"])("repairs add whole lines with the indentation of the head, for the line ending %j", (end) => {
  const [start, finish] = [
    ["<html>", "\t<head>", "\t\t<title>Home</title>"],
    ["\t</head>", "<body>"],
  ];
  const rules = [{ selector: "p", declarations: { color: "red" } }];
  expect(applyRepairs([...start, ...finish].join(end), [{ type: "viewport", rules }]).split(end)).toEqual([
    ...start,
    expect.stringMatching(/^\t\t<meta name="viewport"/),
    '\t\t<style data-burnish="fixes">',
    "\t\tp { color: red; }",
    "\t\t</style>",
    ...finish,
  ]);
});
