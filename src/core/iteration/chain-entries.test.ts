import { expect, test } from "vitest";
import { findNewIteration } from "./chain-entries";

const createCard = (id, takes = [id]) => ({ id, takes });

test("a card appended to the active line is new and replaces nothing", () => {
  expect(findNewIteration([createCard("a")], [createCard("a"), createCard("b")])).toMatchObject({
    index: 1,
    replacedCards: [],
  });
});

test("a new take replaces its sibling and all descendants of that sibling", () => {
  const newIteration = findNewIteration(
    [createCard("a"), createCard("b"), createCard("c")],
    [createCard("a"), createCard("d", ["b", "d"])],
  );
  expect(newIteration.replacedCards.map(({ id }) => id)).toEqual(["b", "c"]);
});

test("a take that is reactivated at the end of the active line is not new", () => {
  expect(findNewIteration([createCard("a")], [createCard("a"), createCard("b")], ["b"])).toBeUndefined();
});

test("a reactivated take and its descendants are not new", () => {
  const takes = ["b", "d"];
  expect(findNewIteration([createCard("d", takes)], [createCard("b", takes), createCard("c")])).toBeUndefined();
});
