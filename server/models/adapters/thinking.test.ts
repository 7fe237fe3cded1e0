import fc from "fast-check";
import { expect, test } from "vitest";
import { createThinkingFilter } from "./thinking";

test.each([
  ["\n<think>a <b>draft</b></think>\n\nThe answer", "The answer"],
  ["<think>never finished", ""],
  ["<table>Later <think>stays</think>", "<table>Later <think>stays</think>"],
  ["  indented", "  indented"],
  ["<th", "<th"],
])("%j is filtered to %j for any chunk boundaries", (input, expected) => {
  fc.assert(
    fc.property(fc.array(fc.nat(input.length)), (splitOffsets) => {
      const startOffsets = [0, ...splitOffsets.sort((a, b) => a - b)];
      const filter = createThinkingFilter();
      const chunks = startOffsets.map((start, index) =>
        filter(input.slice(start, startOffsets[index + 1]), index === startOffsets.length - 1),
      );
      expect(chunks.join("")).toBe(expected);
    }),
    { seed: 1, numRuns: 50 },
  );
});
