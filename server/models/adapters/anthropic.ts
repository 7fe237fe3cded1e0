import Anthropic from "@anthropic-ai/sdk";
import { transformJSONSchema } from "@anthropic-ai/sdk/lib/transform-json-schema";
import { AppError } from "../../../src/core/errors";
import type { ModelInfo } from "../../../src/core/models";
import type { Connection } from "../connection";
import { findKnownModel } from "../known-models";
import { MAX_OUTPUT_TOKENS } from "../pricing";
import type { TextReply, TextRequest } from "../types";
import { type Adapter, type Attempt, splitCachedParts } from "./adapter";
import { IncompleteResponseError } from "./errors";
import { createProviderFetch, monitorKeepAlives } from "./transport";

const CACHE_CONTROL = { cache_control: { type: "ephemeral" } } as const;
/** The output limit of every model in `KNOWN_MODELS`. Another model may have a lower one. */
const KNOWN_MAX_OUTPUT_TOKENS = 128_000;

export function createAdapter(connection: Connection): Adapter {
  return {
    generateText: (request, attempt) => generateText(createClient(connection, attempt), request, attempt),
    generateImage: () =>
      Promise.reject(new AppError("invalid", "Anthropic’s models cannot draw images. Choose an image model.")),
    async listModels(signal): Promise<ModelInfo[]> {
      const models: ModelInfo[] = [];
      for await (const model of createClient(connection).models.list({ limit: 1000 }, { signal })) {
        if (model.lifecycle === "retired") continue;
        const hasVision = model.capabilities?.image_input.supported ?? true;
        models.push({
          slug: `anthropic:${model.id}`,
          roles: hasVision ? ["code", "vision", "text"] : ["code", "text"],
          price: null,
          note: model.display_name,
        });
      }
      return models;
    },
  };
}

/** The SDK skips `ping` events, so keep-alives are reported to `attempt` from the raw response. */
function createClient({ address, key = "" }: Connection, attempt?: Attempt): Anthropic {
  const providerFetch = createProviderFetch({ "x-api-key": key }, ["anthropic-version"]);
  return new Anthropic({
    baseURL: address,
    // The SDK requires `apiKey`. `createProviderFetch` sends the actual key.
    apiKey: "unused",
    authToken: null,
    fetch: attempt ? async (url, init) => monitorKeepAlives(await providerFetch(url, init), attempt) : providerFetch,
    maxRetries: 0,
    logLevel: "off",
  });
}

function buildRequestBody(
  { model, system, parts, schema }: TextRequest,
  { cacheOffsets }: Attempt,
): Anthropic.MessageCreateParamsStreaming {
  const isKnown = findKnownModel(`anthropic:${model}`) !== undefined;
  // The API rejects a text block that is only whitespace.
  const content = splitCachedParts(parts, cacheOffsets)
    .filter((part) => "image" in part || part.text.trim())
    .map(
      (part): Anthropic.ContentBlockParam =>
        "text" in part
          ? { type: "text", text: part.text, ...(part.endsCachedPrefix && CACHE_CONTROL) }
          : {
              type: "image",
              source: { type: "base64", media_type: part.image.mime, data: part.image.bytes.toString("base64") },
            },
    );
  return {
    model,
    stream: true,
    max_tokens: isKnown ? KNOWN_MAX_OUTPUT_TOKENS : MAX_OUTPUT_TOKENS,
    system: system ? [{ type: "text", text: system, ...(cacheOffsets && CACHE_CONTROL) }] : undefined,
    messages: [{ role: "user", content }],
    output_config: {
      // The default effort is slow. A model that is not in `KNOWN_MODELS` may reject this setting.
      effort: isKnown ? "low" : undefined,
      format: schema && { type: "json_schema", schema: transformJSONSchema(schema) },
    },
  };
}

async function generateText(client: Anthropic, request: TextRequest, attempt: Attempt): Promise<TextReply["finish"]> {
  const stream = await client.messages.create(buildRequestBody(request, attempt), { signal: attempt.signal });
  let startUsage: Anthropic.Usage | undefined;
  for await (const event of stream) {
    if (event.type === "message_start") startUsage = event.message.usage;
    const isText = event.type === "content_block_delta" && event.delta.type === "text_delta";
    attempt.reportProgress(isText ? (event.delta as Anthropic.TextDelta).text : undefined);
    if (event.type !== "message_delta") continue;
    const { usage, delta } = event;
    const cacheReadTokens = usage.cache_read_input_tokens ?? startUsage?.cache_read_input_tokens ?? 0;
    const cacheWriteTokens = usage.cache_creation_input_tokens ?? startUsage?.cache_creation_input_tokens ?? 0;
    attempt.reportUsage({
      // Anthropic's `input_tokens` excludes the cached ones.
      inputTokens: (usage.input_tokens ?? startUsage?.input_tokens ?? 0) + cacheReadTokens + cacheWriteTokens,
      outputTokens: usage.output_tokens,
      cacheReadTokens,
      cacheWriteTokens,
    });
    if (delta.stop_reason === "end_turn") return "stop";
    if (delta.stop_reason === "max_tokens" || delta.stop_reason === "model_context_window_exceeded") return "length";
    if (delta.stop_reason === "refusal") throw new IncompleteResponseError("refused");
    if (delta.stop_reason) throw new IncompleteResponseError("unknown", delta.stop_reason);
  }
  throw new IncompleteResponseError(startUsage ? "closed" : "empty");
}
