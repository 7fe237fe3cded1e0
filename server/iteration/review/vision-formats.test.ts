import { expect, test } from "vitest";
import { COMPARISON_FORMAT, CRITIQUE_FORMAT, DESCRIPTION_FORMAT } from "./vision-formats";

const SCORES_LINE = "Scores: goal 60, layout 60, type 60, colour 60, phone 60";
const SUGGESTION_LIST = "1. Use a clear visual hierarchy.\n2. Keep the contrast of text high.";

test.each([
  `Nearly finished. Nothing needs to change.\n\n${SCORES_LINE}`,
  `${SCORES_LINE}\n\n${SUGGESTION_LIST}`,
  `I can't see the images in the gallery, since they failed to load.\n\n${SUGGESTION_LIST}\n\n${SCORES_LINE}`,
  `I cannot tell what this page sells.\n\n${SUGGESTION_LIST}\n\n${SCORES_LINE}`,
  "1. Die Überschrift ist zu klein.\n2. Der Knopf geht im Bild unter.",
  "The headline is lost against the photo, and the button should be twice its size.",
])("%j is a critique", (reply) => {
  expect(CRITIQUE_FORMAT.isValid(reply)).toBe(true);
});

test.each([
  "1. asdf\n2. qwer",
  SCORES_LINE,
  `asdf qwer\n${SCORES_LINE}`,
  "Lo siento, no puedo ver imágenes. Por favor, describe la página con palabras.",
  "I'm sorry, but I can't help with that.",
  "Please describe the page, and I will gladly review it.",
  `I can't view the page, but here is some general advice.\n\n${SUGGESTION_LIST}`,
  `As a text-only model, I don't have the ability to view images.\n\n${SUGGESTION_LIST}\n\n${SCORES_LINE}`,
  `No screenshots were attached, so this is a guess.\n\n${SUGGESTION_LIST}\n\n${SCORES_LINE}`,
])("%j is not a critique", (reply) => {
  expect(CRITIQUE_FORMAT.isValid(reply)).toBe(false);
});

test.each([
  ["Calmer.\n\n**Winner:** B", true],
  ["They look the same.\nWinner: neither", true],
  ["Both have merits.", false],
  ["I cannot see the screenshots.\nWinner: A", false],
])("the validity of the comparison %j is %s", (reply, expected) => {
  expect(COMPARISON_FORMAT.isValid(reply)).toBe(expected);
});

test.each([
  ["A red square.", true],
  ["Rotes Quadrat, #ff0000.", true],
  ["asdf qwer", false],
  ["Sorry, I can't see the image you sent.", false],
])("the validity of the description %j is %s", (reply, expected) => {
  expect(DESCRIPTION_FORMAT.isValid(reply)).toBe(expected);
});
