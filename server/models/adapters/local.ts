import type OpenAI from "openai";
import { AppError } from "../../../src/core/errors";
import type { ModelInfo, ModelRole } from "../../../src/core/models";
import type { Connection } from "../connection";
import { MAX_OUTPUT_TOKENS } from "../pricing";
import { parseProviderError } from "../provider-error";
import type { TextReply, TextRequest } from "../types";
import type { Adapter, Attempt, ProviderUsage } from "./adapter";
import { IncompleteResponseError } from "./errors";
import { OllamaClient } from "./ollama";
import { createOpenAiClient, streamChatCompletion } from "./openai-compatible";

/** An upper bound on the characters per token of ordinary text, for any tokenizer. */
const MAX_CHARACTERS_PER_TOKEN = 8;

/** vLLM rejects a `max_tokens` that does not fit its context. Without one, it uses all that the prompt leaves. */
const MAX_TOKENS_REJECTION = /max_(completion_)?tokens|requested \d+ output tokens/;

interface ListedModel {
  id: string;
  owned_by?: string;
  /** Only llama.cpp with several models returns this field. */
  architecture?: { input_modalities?: string[] };
}

interface ModelListResponse {
  /** Null if the server is Ollama with no installed models. */
  data: ListedModel[] | null;
  /** Only llama.cpp with one model returns this field. */
  models?: { model: string; capabilities?: string[] }[];
}

export function createAdapter(connection: Connection): Adapter {
  const client = createOpenAiClient(connection);
  return {
    async generateText(request, attempt): Promise<TextReply["finish"]> {
      const ollama = await OllamaClient.detect(connection, attempt.signal);
      return ollama ? ollama.streamChat(request, attempt) : streamUntruncatedChat(client, request, attempt);
    },
    generateImage: () =>
      Promise.reject(new AppError("invalid", "A local server cannot draw images. Choose a hosted image model.")),
    async listModels(signal): Promise<ModelInfo[]> {
      const [{ data, models }, ollama] = await Promise.all([
        client.get<ModelListResponse>("/models", { signal }),
        OllamaClient.detect(connection, signal),
      ]);
      if (data?.some(({ owned_by }) => owned_by === "llamacpp")) await checkLlamaKey(client, signal);
      const describeModel = async ({ id, architecture }: ListedModel): Promise<ModelInfo> => {
        // Ignore an error for one model so that the others are still listed. A call to that model reports the error.
        const details = ollama
          ? await ollama.getModelDetails(id, signal).catch(() => undefined)
          : models?.find(({ model }) => model === id);
        const modalities = architecture?.input_modalities;
        const capabilities = details?.capabilities ?? (modalities && ["completion", ...modalities]);
        return { slug: `local:${id}`, roles: getRoles(id, capabilities), price: { input: 0, output: 0 } };
      };
      return Promise.all((data ?? []).map(describeModel));
    },
  };
}

/** llama.cpp lists its models for any key, so this requests a path that checks the key. */
async function checkLlamaKey(client: OpenAI, signal: AbortSignal): Promise<void> {
  await client.get(`${client.baseURL.replace(/\/v1$/, "")}/props`, { signal }).catch((error: unknown) => {
    if (parseProviderError(error)?.status === 401) throw error;
  });
}

/** If `capabilities` is undefined, vision is assumed. The server rejects images if the model does not support them. */
function getRoles(id: string, capabilities: string[] | undefined): ModelRole[] {
  if (id.includes("embed") || capabilities?.includes("completion") === false) return [];
  const hasVision = capabilities?.some((name) => ["vision", "multimodal", "image"].includes(name)) ?? true;
  return hasVision ? ["code", "vision", "text"] : ["code", "text"];
}

/**
 * Streams a chat completion, and throws if the reported input token count shows that the server truncated the prompt.
 */
async function streamUntruncatedChat(
  client: OpenAI,
  request: TextRequest,
  attempt: Attempt,
): Promise<TextReply["finish"]> {
  let inputTokens = 0;
  const reportUsage = (usage: ProviderUsage): void => {
    inputTokens = usage.inputTokens;
    attempt.reportUsage(usage);
  };
  // A local server reuses a repeated prefix by itself.
  const streamChat = (extraFields: object): Promise<TextReply["finish"]> =>
    streamChatCompletion(client, request, { ...attempt, reportUsage, cacheOffsets: undefined }, extraFields);
  // Without `max_tokens`, some servers stop after a few hundred tokens and others never stop.
  const finish = await streamChat({ max_tokens: MAX_OUTPUT_TOKENS }).catch((error: unknown) => {
    if (!MAX_TOKENS_REJECTION.test(parseProviderError(error)?.message ?? "")) throw error;
    return streamChat({});
  });
  const prompt = [request.system, ...request.parts.map((part) => ("text" in part ? part.text : ""))].join(" ");
  const minTokens = prompt.replace(/\s+/g, " ").length / MAX_CHARACTERS_PER_TOKEN;
  if (inputTokens > 0 && inputTokens < minTokens)
    throw new IncompleteResponseError("overflow", `It read only ${inputTokens} tokens.`);
  return finish;
}
