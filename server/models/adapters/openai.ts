import type OpenAI from "openai";
import type { ModelInfo, ModelRole } from "../../../src/core/models";
import type { Connection } from "../connection";
import { findKnownModel } from "../known-models";
import type { TextReply, TextRequest } from "../types";
import { type Adapter, type Attempt, splitCachedParts, toDataUrl } from "./adapter";
import { IncompleteResponseError, ProviderResponseError } from "./errors";
import { CACHE_BREAKPOINT, createOpenAiClient, EXPLICIT_CACHE, LOW_EFFORT } from "./openai-compatible";
import { generateImage } from "./openai-images";

const KEEP_ALIVE_EVENT = /^(keepalive|ping|response\.(queued|in_progress))$/;

export function createAdapter(connection: Connection): Adapter {
  const client = createOpenAiClient(connection);
  return {
    generateText: (request, attempt) => generateText(client, request, attempt),
    generateImage: (request, attempt) => generateImage(client, request, attempt),
    async listModels(signal): Promise<ModelInfo[]> {
      const { data } = await client.models.list({ signal });
      return data.map(({ id }) => ({ slug: `openai:${id}`, roles: getRoles(id), price: null }));
    },
  };
}

/** Infers the roles from `id`, because OpenAI's model list has no capability fields. */
function getRoles(id: string): ModelRole[] {
  if (id.includes("image")) return ["image"];
  const unsupportedModelPattern =
    /audio|realtime|tts|transcribe|whisper|embedding|moderation|search|sora|dall-e|davinci|babbage/;
  return unsupportedModelPattern.test(id) ? [] : ["code", "vision", "text"];
}

async function generateText(
  client: OpenAI,
  { model, system, parts, schema }: TextRequest,
  attempt: Attempt,
): Promise<TextReply["finish"]> {
  // A model that is not in `KNOWN_MODELS` may reject the settings for reasoning and for the cache.
  const isKnown = findKnownModel(`openai:${model}`) !== undefined;
  const cacheOffsets = isKnown ? attempt.cacheOffsets : undefined;
  const content = splitCachedParts(parts, cacheOffsets).map(
    (part): OpenAI.Responses.ResponseInputContent =>
      "text" in part
        ? { type: "input_text", text: part.text, ...(part.endsCachedPrefix && CACHE_BREAKPOINT) }
        : { type: "input_image", image_url: toDataUrl(part.image), detail: "high" },
  );
  // `instructions` cannot have a breakpoint.
  const cachedSystem: OpenAI.Responses.EasyInputMessage[] =
    system && cacheOffsets
      ? [{ role: "developer", content: [{ type: "input_text", text: system, ...CACHE_BREAKPOINT }] }]
      : [];
  const stream = await client.responses.create(
    {
      model,
      stream: true,
      // By default OpenAI retains the request and the response for a month.
      store: false,
      instructions: cacheOffsets ? undefined : system,
      input: [...cachedSystem, { role: "user", content }],
      ...(isKnown && { reasoning: LOW_EFFORT, ...EXPLICIT_CACHE }),
      text: schema && { format: { type: "json_schema", name: "answer", strict: true, schema } },
    },
    { signal: attempt.signal },
  );

  let refusal = "";
  let hasStarted = false;
  for await (const event of stream) {
    if (event.type === "error") throw new ProviderResponseError(event);
    hasStarted = true;
    if (KEEP_ALIVE_EVENT.test(event.type)) attempt.reportKeepAlive();
    else attempt.reportProgress(event.type === "response.output_text.delta" ? event.delta : undefined);
    if (event.type === "response.refusal.delta") refusal += event.delta;
    if (
      event.type === "response.completed" ||
      event.type === "response.incomplete" ||
      event.type === "response.failed"
    ) {
      const { usage, error, incomplete_details } = event.response;
      if (usage) {
        attempt.reportUsage({
          inputTokens: usage.input_tokens,
          outputTokens: usage.output_tokens,
          cacheReadTokens: usage.input_tokens_details?.cached_tokens,
          cacheWriteTokens: usage.input_tokens_details?.cache_write_tokens,
        });
      }
      if (event.type === "response.failed") throw new ProviderResponseError(error);
      const reason = incomplete_details?.reason;
      if (refusal || reason === "content_filter") throw new IncompleteResponseError("refused", refusal);
      if (event.type === "response.completed") return "stop";
      if (reason === "max_output_tokens") return "length";
      throw new IncompleteResponseError(
        String(reason) === "reasoning_deadline_exceeded" ? "deadline" : "unknown",
        reason,
      );
    }
  }
  throw new IncompleteResponseError(hasStarted ? "closed" : "empty");
}
