import { expect, test } from "vitest";
import { valueSchema } from "../../src/core/values";
import { parseJsonColumn } from "./json-column";

const parseValue = (json) => parseJsonColumn(valueSchema, json, "results.result", "r1");

test("key order and undeclared keys are preserved, so the value hashes as it did when it was stored", () => {
  const json = '{"items":[{"name":"a","height":1,"width":2,"asset":"x.png","type":"image","extra":1}],"type":"list"}';
  expect(JSON.stringify(parseValue(json))).toBe(json);
});

test.each([
  ['{"type":"te', /results\.result for “r1” \(not valid JSON\)/],
  ["null", /results\.result for “r1” \(value: .*expected object/],
  ['{"type":"list","items":[{"type":"text"}]}', /results\.result for “r1” \(items\[0\]\.text: .*expected string/],
])("%s throws a storage error that names the column, the row and the cause", (json, expectedMessage) => {
  expect(() => parseValue(json)).toThrow(
    expect.objectContaining({ code: "storage", message: expect.stringMatching(expectedMessage) }),
  );
});
