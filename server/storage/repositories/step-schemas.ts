import { z } from "zod";
import {
  dataValueSchema,
  imageValueSchema,
  listValueSchema,
  pageValueSchema,
  textValueSchema,
  type Value,
} from "../../../src/core/values";
import { resultSchema, stepDetailsSchema, stepSchema } from "../../../src/core/workflow/run";

// zod cannot compile a schema that contains the recursive `valueSchema`, and its interpreter is too slow for a run with
// thousands of steps. These variants accept the same stored JSON, but recurse through a predicate.

const storedValueSchema = z.custom<Value>((value): boolean => z.validate(compiledValueSchema, value));
const storedCandidatesSchema = z.array(storedValueSchema.nullable());

const compiledValueSchema: z.ZodType = z.compile(
  z.discriminatedUnion("type", [
    textValueSchema,
    // Any result of `JSON.parse` is valid data.
    dataValueSchema.extend({ data: z.unknown() }),
    imageValueSchema,
    pageValueSchema,
    listValueSchema.extend({ items: storedCandidatesSchema }),
  ]),
);

const outputs = z.record(z.string(), storedValueSchema);
const details = stepDetailsSchema.extend({
  choice: stepDetailsSchema.shape.choice.unwrap().extend({ candidates: storedCandidatesSchema }).optional(),
  candidates: storedCandidatesSchema.optional(),
});

export const storedStepSchema = stepSchema.extend({ outputs, details: details.optional() });
export const storedResultSchema = resultSchema.extend({ outputs, details });
