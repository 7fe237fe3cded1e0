import type { CallRecord } from "../../../src/core/iteration/record";
import { isBuiltin } from "../../../src/core/models";
import type { TaskContext } from "../../jobs/types";
import type { Part } from "../../models/types";
import { withoutStreaming } from "../call-model";
import { DESCRIPTION_FORMAT } from "../review/vision-formats";
import { requestVisionReply } from "../review/vision-request";
import { DESCRIBE_SYSTEM_PROMPT } from "./system-prompts";

const NO_DESCRIPTION_TEXT = "(You cannot be shown the picture. Assume nothing of it beyond its name and size.)";

/**
 * Replaces each image in `promptParts` with a description from the vision model `model`, for a text-only code model.
 */
export async function replaceImagesWithDescriptions(
  promptParts: readonly Part[],
  model: string,
  task: TaskContext,
): Promise<{ parts: Part[]; calls: CallRecord[] }> {
  const calls: CallRecord[] = [];
  const parts = promptParts.map(async (part): Promise<Part> => {
    if ("text" in part) return part;
    if (isBuiltin(model)) return { text: NO_DESCRIPTION_TEXT };
    const request = { model, system: DESCRIBE_SYSTEM_PROMPT, parts: [{ text: "Describe this picture." }, part] };
    const { text, call, rejectedCalls } = await requestVisionReply(DESCRIPTION_FORMAT, request, withoutStreaming(task));
    calls.push(...rejectedCalls, call);
    return { text: `<picture_in_words>\n${text}\n</picture_in_words>` };
  });
  // Wait for all requests, so that completed ones are journaled even if another fails.
  await Promise.allSettled(parts);
  return { parts: await Promise.all(parts), calls };
}
