import { expect, test } from "vitest";
import { MAX_TEXT_LENGTH, sliceText } from "./tool";
import { formatExcerpts } from "./tools/source";

test.each([
  ["lines", "a { color: red }\n".repeat(4_000)],
  ["one line", `a${"😀".repeat(30_000)}`],
])("the parts of a long text of %s are bounded, and join to the whole", (_, text) => {
  const parts = [];
  for (let offset = 0; !Number.isNaN(offset); ) {
    const [part, nextOffset] = sliceText(text, offset).split(/\n\[Cut at .* offset: (\d+)\.\]$/);
    parts.push(part);
    offset = Number(nextOffset);
  }
  expect(parts.filter((part) => part.length > MAX_TEXT_LENGTH || !part.isWellFormed())).toEqual([]);
  expect(parts.join("")).toBe(text);
});

test("excerpts have their line numbers, and matches that are close share one", () => {
  const lines = Array.from({ length: 30 }, (_, index) => ([5, 7, 25].includes(index + 1) ? ".A(b)" : `${index + 1}`));
  expect(formatExcerpts(lines.join("\n"), ".a(b)").split("\n").join(" ")).toBe(
    "[From line 2] 2 3 4 .A(b) 6 .A(b) 8 9 10 [From line 22] 22 23 24 .A(b) 26 27 28",
  );
});
