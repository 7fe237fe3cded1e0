import { expect, test } from "vitest";
import { applyEdits } from "./edits";
import { parseReply } from "./parse-reply";
import { ReplyRejectedError } from "./rejection";
import { showWholeText } from "./shown-text";

const PAGE = "<main>\n<h1>Old</h1>\n</main>";
const buildEdit = (search, replace) => `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE`;
const EDIT = buildEdit("Old", "New");
const applyReply = (reply, page = PAGE) =>
  [...applyEdits([showWholeText("index.html", page)], parseReply(reply).edits).values()][0][0];

test.each([
  ["a bracket after SEARCH", EDIT.replace("SEARCH", "SEARCH>")],
  ["nine equals signs", EDIT.replace("=======", "=========")],
  ["fences on the lines of its markers", `\`\`\`html ${EDIT}\`\`\``],
  ["a line number before each side", buildEdit(":start_line:2\n-------\nOld", ":start_line:2\nNew")],
  ["reasoning that ends in mid-line", `A draft:\n${buildEdit("Old", "Draft")}\nNo, better.</think>${EDIT}`],
])("an edit with %s is applied", (_, reply) => {
  expect(applyReply(reply)).toBe(PAGE.replace("Old", "New"));
});

test.each(["New\n======", "======\nNew", "New\n:start_line:5\n", "New\n>>>>>>>", "New\n```", "<b>New</b>======="])(
  "the replacement %j is rejected for its stray marker",
  (replacement) => {
    expect(() => applyReply(buildEdit("Old", replacement))).toThrow(ReplyRejectedError);
  },
);

test("a line of equals signs that is page content is preserved", () => {
  const page = "<pre>\nOld\n======\n</pre>";
  expect(applyReply(buildEdit("Old\n======", "New\n======"), page)).toBe(page.replace("Old", "New"));
});

test("an edit may quote the tag that ends reasoning", () => {
  const reply = `${buildEdit("<main>", "<main></think>")}\n${EDIT}`;
  expect(applyReply(reply)).toBe("<main></think>\n<h1>New</h1>\n</main>");
});

test("straight quotes match curly quotes, and the page's quote style is preserved", () => {
  const reply = buildEdit(`<p>It's "old", isn't it</p>`, `<p class="lead">It's "new", isn't it</p>`);
  expect(applyReply(reply, "<p>It’s “old”, isn&rsquo;t it</p>")).toBe('<p class="lead">It’s “new”, isn&rsquo;t it</p>');
});

test("straight quotes that match two curly passages are rejected", () => {
  expect(() => applyReply(buildEdit("'a'", "b"), "‘a’ ’a’")).toThrow("more than one place");
});

// At this size a quadratic scan takes many minutes, so it would exceed any test timeout.
test.each(["\n", " \n", "-\n", "<!--\n", ";\n", "<think></think>\n"])(
  "a reply with many lines of %j is parsed",
  (line) => {
    expect(applyReply(`${line.repeat(300_000)}Done\n${EDIT}`)).toContain("New");
  },
);
