import OpenAI from "openai";
import { Stream } from "openai/streaming";
import type { Connection } from "../connection";
import type { TextReply, TextRequest } from "../types";
import { type Attempt, type ProviderUsage, splitCachedParts, toDataUrl } from "./adapter";
import { IncompleteResponseError } from "./errors";
import { createThinkingFilter } from "./thinking";
import { createProviderFetch, monitorKeepAlives } from "./transport";

/** The default reasoning effort is slow. */
export const LOW_EFFORT = { effort: "low" } as const;
/** By default, OpenAI writes every prompt to its cache, at 1.25 times the price, although few are sent twice. */
export const EXPLICIT_CACHE = { prompt_cache_options: { mode: "explicit" } } as const;
export const CACHE_BREAKPOINT = { prompt_cache_breakpoint: { mode: "explicit" } } as const;

export interface ChatUsage {
  prompt_tokens: number;
  completion_tokens: number;
  cost?: number | null;
  /** True if OpenRouter used the account's own key for the vendor, whose charge `cost` then excludes. */
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number | null } | null;
}

export function toProviderUsage(usage: ChatUsage): ProviderUsage {
  const { prompt_tokens, completion_tokens, cost, is_byok, cost_details } = usage;
  const vendorCost = (is_byok && cost_details?.upstream_inference_cost) || 0;
  return {
    inputTokens: prompt_tokens,
    outputTokens: completion_tokens,
    cost: typeof cost === "number" ? cost + vendorCost : undefined,
  };
}

/**
 * Streams a Chat Completions request to OpenRouter or a local server. `extraFields` are provider-specific body fields.
 */
export async function streamChatCompletion(
  client: OpenAI,
  { model, system, parts, schema }: TextRequest,
  attempt: Attempt,
  extraFields: object,
): Promise<TextReply["finish"]> {
  const { cacheOffsets } = attempt;
  const content = splitCachedParts(parts, cacheOffsets).map(
    (part): OpenAI.ChatCompletionContentPart =>
      "text" in part
        ? { type: "text", text: part.text, ...(part.endsCachedPrefix && CACHE_BREAKPOINT) }
        : { type: "image_url", image_url: { url: toDataUrl(part.image), detail: "high" } },
  );
  const systemContent =
    system && cacheOffsets ? [{ type: "text" as const, text: system, ...CACHE_BREAKPOINT }] : system;
  const responsePromise = client.chat.completions.create(
    {
      model,
      stream: true,
      stream_options: { include_usage: true },
      messages: [
        ...(systemContent ? [{ role: "system" as const, content: systemContent }] : []),
        { role: "user", content },
      ],
      response_format: schema && { type: "json_schema", json_schema: { name: "answer", strict: true, schema } },
      ...extraFields,
    },
    { signal: attempt.signal },
  );

  const filterThinking = createThinkingFilter();
  let finishReason: string | undefined;
  let refusal = "";
  let hasStarted = false;
  // While a model loads or reasons, the server sends only SSE comments, which the SDK skips.
  const response = monitorKeepAlives(await responsePromise.asResponse(), attempt);
  for await (const chunk of Stream.fromSSEResponse<OpenAI.ChatCompletionChunk>(
    response,
    new AbortController(),
    client,
  )) {
    if (chunk.usage) attempt.reportUsage(toProviderUsage(chunk.usage));
    const choice = chunk.choices?.[0];
    if (!choice) continue;
    hasStarted = true;
    finishReason = choice.finish_reason ?? finishReason;
    refusal += choice.delta?.refusal ?? "";
    if (finishReason || hasOutput(choice.delta))
      attempt.reportProgress(filterThinking(choice.delta?.content ?? "", finishReason !== undefined));
  }
  if (refusal || finishReason === "content_filter") throw new IncompleteResponseError("refused", refusal);
  if (finishReason === "stop" || finishReason === "length") return finishReason;
  if (finishReason) throw new IncompleteResponseError("unknown", finishReason);
  throw new IncompleteResponseError(hasStarted ? "closed" : "empty");
}

/** An empty delta is a keep-alive. Servers give the reasoning field different names, so any field but `role` counts. */
function hasOutput(delta: object | undefined): boolean {
  return Object.entries(delta ?? {}).some(([field, value]) => field !== "role" && value?.length > 0);
}

export function createOpenAiClient({ address, key }: Connection): OpenAI {
  return new OpenAI({
    baseURL: address,
    // The SDK requires `apiKey`. `createProviderFetch` sends the actual key.
    apiKey: "unused",
    fetch: createProviderFetch(key ? { authorization: `Bearer ${key}` } : {}),
    maxRetries: 0,
    logLevel: "off",
  });
}
