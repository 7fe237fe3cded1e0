import { expect, test } from "vitest";
import { computeDiffRows } from "./diff-rows";

const getRowText = ({ parts }) => parts.map(({ text }) => text).join("");
const createImageTag = (letter) => `<img src="data:image/png;base64,${letter.repeat(500_000)}">`;

test("a replaced embedded image is a short changed line, and an unchanged one is a context line", () => {
  const rows = computeDiffRows(
    `${createImageTag("A")}\n${createImageTag("B")}\n`,
    `${createImageTag("A")}\n${createImageTag("C")}\n`,
  );
  expect(rows.map(({ sign, lineNumber }) => `${lineNumber}${sign}`)).toEqual(["1 ", "2-", "2+"]);
  expect(rows.map(getRowText).join("").length).toBeLessThan(100);
});

test("in a long line, the changed word is highlighted and the unchanged text is truncated", () => {
  const paragraphs = "<p>same</p>".repeat(20_000);
  const [, addedRow] = computeDiffRows(
    `${paragraphs}<h1>Old</h1>${paragraphs}`,
    `${paragraphs}<h1>New</h1>${paragraphs}`,
  );
  expect(addedRow.parts.filter(({ isChanged }) => isChanged)).toEqual([{ text: "New", isChanged: true }]);
  expect(getRowText(addedRow).length).toBeLessThan(600);
});
