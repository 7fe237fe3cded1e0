import { expect, test } from "vitest";
import { z } from "zod";
import { stepSchema } from "../../../src/core/workflow/run";
import { storedResultSchema, storedStepSchema } from "./step-schemas";

test.each([
  ["step", storedStepSchema],
  ["result", storedResultSchema],
])("the stored %s schema can be compiled", (_, schema) => {
  expect(() => z.compile(schema, { strict: true })).not.toThrow();
});

test.each([
  [{ type: "data", data: { rows: [1, null] } }, true],
  [{ type: "list", items: [null, { type: "list", items: [{ type: "text", text: "" }] }] }, true],
  [{ type: "list", items: [{ type: "list", items: [{ type: "text" }] }] }, false],
  [{ type: "data" }, false],
  [{ type: "video" }, false],
])("the stored and the core step schema agree on %j", (output, isValid) => {
  const step = { nodeId: "a", path: [], status: "done", cached: false, outputs: { output } };
  expect([storedStepSchema, stepSchema].map((schema) => z.validate(schema, step))).toEqual([isValid, isValid]);
});
