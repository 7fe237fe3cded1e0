import { z } from "zod";
import { AppError } from "../../src/core/errors";
import { parseSlug } from "../../src/core/models";
import { parseJson, parseWith } from "../../src/core/parse";
import { isSchemaTooLarge } from "./diagnose";
import type { CallOptions, ModelClient, TextRequest } from "./types";

/** Returns the trimmed reply to `request`. Throws if the reply is truncated or empty. */
export async function requestText(client: ModelClient, request: TextRequest, options: CallOptions): Promise<string> {
  const { text, finish } = await client.generateText(request, options);
  const { model } = parseSlug(request.model);
  if (finish === "length") {
    const message = `${model} reached its output token limit. Ask for less at once, or choose another model.`;
    throw new AppError("bad-reply", message, { reply: text });
  }
  if (!text.trim())
    throw new AppError("bad-reply", `${model} sent an empty answer. Try again, or choose another model.`);
  return text.trim();
}

interface JsonRequestOptions<Result> {
  /** Validates `json`. Throws an `AppError` whose message is sent to the model. */
  parseReply(json: unknown): Result;
  maxRepairs: number;
  /** The text that follows the validation error in a repair prompt. */
  repairInstruction: string;
  /** Completes the error message "<model> did not …". */
  taskDescription: string;
}

/** Requests JSON, and sends an invalid reply back to the model with the error at most `maxRepairs` times. */
export async function requestJson<Result>(
  client: ModelClient,
  request: TextRequest,
  options: CallOptions,
  { parseReply, maxRepairs, repairInstruction, taskDescription }: JsonRequestOptions<Result>,
): Promise<Result> {
  let { parts } = request;
  for (let remainingRepairs = maxRepairs; ; remainingRepairs--) {
    const reply = await requestText(client, { ...request, parts }, options);
    try {
      return parseReply(parseJson(stripCodeFence(reply)));
    } catch (error) {
      if (!(error instanceof AppError)) throw error;
      if (remainingRepairs === 0) {
        const cause = `${parseSlug(request.model).model} did not ${taskDescription}, even when asked again.`;
        throw new AppError(
          "bad-reply",
          `${cause} Try again, or choose another model. What was wrong: ${error.message}`,
          {
            reply,
          },
        );
      }
      parts = [
        ...request.parts,
        { text: `Your answer was:\n\n${reply}\n\nIt could not be used:\n${error.message}\n\n${repairInstruction}` },
      ];
      options.onRetry?.("Asking again");
    }
  }
}

/**
 * Requests structured output and validates it against `schema`, with one repair attempt. A schema that is too large for
 * the provider to enforce is sent in the prompt.
 */
export function requestData<Schema extends z.core.$ZodType>(
  client: ModelClient,
  request: Omit<TextRequest, "schema">,
  schema: Schema,
  options: CallOptions,
): Promise<z.output<Schema>> {
  const { $schema, ...jsonSchema } = z.toJSONSchema(schema);
  const schemaInstruction = `nothing but JSON that fits this schema:\n${JSON.stringify(jsonSchema)}`;
  const jsonOptions: JsonRequestOptions<z.output<Schema>> = {
    parseReply: (json) => parseWith(schema, json),
    maxRepairs: 1,
    // Include the schema in the prompt, because the server may have ignored `request.schema`.
    repairInstruction: `Answer again, in full, with ${schemaInstruction}`,
    taskDescription: "give the fields that were asked for",
  };
  return requestJson(client, { ...request, schema: jsonSchema }, options, jsonOptions).catch((error: unknown) => {
    if (!isSchemaTooLarge(error)) throw error;
    const parts = [...request.parts, { text: `Answer with ${schemaInstruction}` }];
    return requestJson(client, { ...request, parts }, options, jsonOptions);
  });
}

/** Extracts JSON from a code fence in `reply`. A model without schema enforcement may add a fence and prose. */
function stripCodeFence(reply: string): string {
  return /^[{[]/.test(reply) ? reply : (/```(?:json)?\s*([{[].*[}\]])\s*```/is.exec(reply)?.[1] ?? reply);
}
