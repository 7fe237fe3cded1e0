import { AppError } from "../../src/core/errors";
import { STAGE_NAMES } from "../../src/core/iteration/chain";
import type { Json } from "../../src/core/values";
import { type OutputSchema, toZodSchema } from "../../src/core/workflow/output-schema";
import type { StepDetails } from "../../src/core/workflow/run";
import { hasFields } from "../../src/nodes/output-fields";
import type { RunnerOutput, StepContext } from "../engine/runner";
import { requestData, requestText } from "../models/structured-requests";
import { formatTranscript } from "../models/text-format";
import type { CallOptions, TextRequest } from "../models/types";

export type ModelStep<ExtraParams = unknown> = StepContext<{ prompt: string; model: string } & ExtraParams>;

/** Throws if `params.prompt` is empty, because a model would invent an answer and bill the call. */
export function requirePrompt({ params }: ModelStep): void {
  if (!params.prompt.trim()) throw new AppError("invalid", "The prompt is empty. Write one, or wire in some text.");
}

/** Reports `stage`, and returns options that report the model's streamed text and retries as progress. */
export function createCallOptions(
  { signal, reportProgress }: Pick<ModelStep, "signal" | "reportProgress">,
  stage: string,
): CallOptions {
  reportProgress({ stage });
  return {
    signal,
    onText: (text) => reportProgress({ text }),
    onRetry: (reason) => reportProgress({ stage: reason }),
    onWait: (isWaiting) => reportProgress({ stage: isWaiting ? STAGE_NAMES["rate-limited"] : stage }),
  };
}

export function getRequestDetails({ model, system, parts }: TextRequest): StepDetails {
  return { model, prompt: [system, formatTranscript(parts)].filter(Boolean).join("\n\n") };
}

/** Returns the reply as text, or as data if `params.outputSchema` has fields. */
export async function requestTextOrData(
  step: ModelStep<{ outputSchema: OutputSchema }>,
  request: TextRequest,
  stage: string,
): Promise<RunnerOutput> {
  const { client, params } = step;
  const options = createCallOptions(step, stage);
  const details = getRequestDetails(request);
  if (!hasFields(params.outputSchema)) {
    return { outputs: { output: { type: "text", text: await requestText(client, request, options) } }, details };
  }
  const data = (await requestData(client, request, toZodSchema(params.outputSchema), options)) as Json;
  return { outputs: { output: { type: "data", data } }, details };
}
