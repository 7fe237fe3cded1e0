import fc from "fast-check";
import { expect, test } from "vitest";
import { fillPlaceholders, findMistypedPlaceholders, PLACEHOLDERS } from "./placeholders";

test("inserted text is not scanned again, and other braces are unchanged", () => {
  const text = fc.array(fc.constantFrom("{overall_goal}", "{html_input}", "{{name}}", "$&", "$1", "{", "}", "a"));
  const literal = fc.constantFrom("a{color:red}", '{"a":1}', "{html_imput}", "$&", " ");
  const template = fc.array(fc.oneof(literal, fc.constantFrom(...PLACEHOLDERS)));
  const singlePassProperty = fc.property(template, text, (parts, insertedParts) => {
    const values = Object.fromEntries(PLACEHOLDERS.map((name) => [name, name + insertedParts.join("")]));
    const filledTemplate = fillPlaceholders(
      parts.map((part) => (part in values ? `{${part}}` : part)).join(""),
      values,
    );
    expect(filledTemplate).toBe(parts.map((part) => values[part] ?? part).join(""));
  });
  fc.assert(singlePassProperty, { seed: 7 });
});

test("a misspelled placeholder is reported, and CSS is not", () => {
  expect(findMistypedPlaceholders("{html_imput} {request} a{color:red} b{ }")).toEqual([
    { placeholder: "{html_imput}", suggestion: "{html_input}" },
  ]);
});
