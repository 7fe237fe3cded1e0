import { expect, test } from "vitest";
import { createHistory, recordEdit, stepHistory } from "./table-history";

const createTable = (text) => ({ rows: [[text]] });

test("Undo takes back the typing in a cell as a whole and then each paste, and Redo repeats them", () => {
  const edits = [
    ["first paste", { message: "Pasted" }],
    ["second paste", { message: "Pasted" }],
    ["a", { gesture: "cell" }],
    ["ab", { gesture: "cell" }],
  ];
  let history = createHistory(createTable("start"));
  for (const [text, edit] of edits) history = recordEdit(history, createTable(text), edit);
  const texts = ["undo", "undo", "undo", "undo", "redo", "redo", "redo", "redo"].map((direction) => {
    history = stepHistory(history, direction);
    return history.table.rows[0][0];
  });
  expect(texts).toEqual(["second paste", "first paste", "start", "start", "first paste", "second paste", "ab", "ab"]);
});
