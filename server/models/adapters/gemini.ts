import { type Part as GeminiPart, type GenerateContentResponse, GoogleGenAI, ThinkingLevel } from "@google/genai";
import { AppError } from "../../../src/core/errors";
import type { ModelInfo, ModelRole } from "../../../src/core/models";
import { NO_TRANSPARENCY_MESSAGE } from "../../../src/nodes/image-options";
import type { Connection } from "../connection";
import { findKnownModel } from "../known-models";
import type { ImageRequest, Part, TextReply, TextRequest } from "../types";
import { type Adapter, type Attempt, buildMaskPrompt, decodeImageResponse } from "./adapter";
import { IncompleteResponseError } from "./errors";
import { createProviderFetch } from "./transport";

const BLOCKED_FINISH_REASON = /SAFETY|RECITATION|PROHIBITED|BLOCKLIST|SPII|ESCALATION|PUP_LIMITED|^LANGUAGE$|^OTHER$/;
/** Gemini has no setting for quality, only for size. */
const IMAGE_SIZES = { auto: undefined, low: "1K", medium: "1K", high: "2K" };

export function createAdapter({ address, key = "" }: Connection): Adapter {
  const client = new GoogleGenAI({
    apiKey: key,
    vertexai: false,
    apiVersion: "v1beta",
    httpOptions: { baseUrl: address, fetch: createProviderFetch({ "x-goog-api-key": key }) },
  });
  return {
    generateText: (request, attempt) => generateText(client, request, attempt),
    generateImage: (request, attempt) => generateImage(client, request, attempt),
    async listModels(abortSignal): Promise<ModelInfo[]> {
      const models: ModelInfo[] = [];
      for await (const { name = "", supportedActions } of await client.models.list({
        config: { pageSize: 1000, abortSignal },
      })) {
        const id = name.replace(/^models\//, "");
        if (supportedActions?.includes("generateContent"))
          models.push({ slug: `gemini:${id}`, roles: getRoles(id), price: null });
      }
      return models;
    },
  };
}

function getRoles(id: string): ModelRole[] {
  if (/image|banana/.test(id)) return ["image"];
  return /tts|audio|live|robotics|lyria|computer-use/.test(id) ? [] : ["code", "vision", "text"];
}

function toGeminiPart(part: Part): GeminiPart {
  return "text" in part
    ? part
    : { inlineData: { mimeType: part.image.mime, data: part.image.bytes.toString("base64") } };
}

async function generateText(
  client: GoogleGenAI,
  { model, system, parts, schema }: TextRequest,
  attempt: Attempt,
): Promise<TextReply["finish"]> {
  const stream = await client.models.generateContentStream({
    model,
    contents: [{ role: "user", parts: parts.map(toGeminiPart) }],
    config: {
      abortSignal: attempt.signal,
      // By default the SDK sends additional billed requests to continue a truncated reply.
      automaticContinuation: false,
      systemInstruction: system,
      // The default thinking level is slow. A model that is not in `KNOWN_MODELS` may reject this setting.
      thinkingConfig: findKnownModel(`gemini:${model}`) ? { thinkingLevel: ThinkingLevel.LOW } : undefined,
      ...(schema && { responseMimeType: "application/json", responseJsonSchema: schema }),
    },
  });
  let finish: string | undefined;
  let hasStarted = false;
  for await (const chunk of stream) {
    const parsedChunk = parseResponse(chunk, attempt);
    hasStarted ||= Boolean(chunk.candidates?.length);
    finish = parsedChunk.finish ?? finish;
  }
  if (finish === "STOP") return "stop";
  if (finish === "MAX_TOKENS" || finish === "CONTINUATION") return "length";
  if (finish) throw new IncompleteResponseError("unknown", finish);
  throw new IncompleteResponseError(hasStarted ? "closed" : "empty");
}

async function generateImage(client: GoogleGenAI, request: ImageRequest, attempt: Attempt): Promise<Buffer> {
  const { model, aspect, quality, transparent } = request;
  if (transparent) throw new AppError("invalid", NO_TRANSPARENCY_MESSAGE);
  const { prompt, images } = buildMaskPrompt(request);
  const response = await client.models.generateContent({
    model,
    contents: [{ role: "user", parts: [...images.map((image) => toGeminiPart({ image })), { text: prompt }] }],
    config: {
      abortSignal: attempt.signal,
      automaticContinuation: false,
      responseModalities: ["TEXT", "IMAGE"],
      imageConfig: { aspectRatio: aspect === "auto" ? undefined : aspect, imageSize: IMAGE_SIZES[quality] },
    },
  });
  const { parts, text } = parseResponse(response, attempt);
  return decodeImageResponse(parts.findLast((part) => part.inlineData)?.inlineData?.data, text);
}

/**
 * Parses a response and reports its progress and usage to `attempt`. Omits `thought` parts, which may be draft images.
 */
function parseResponse(
  { candidates, promptFeedback, usageMetadata }: GenerateContentResponse,
  attempt: Attempt,
): { parts: GeminiPart[]; text: string; finish?: string } {
  const finish = candidates?.[0]?.finishReason;
  const allParts = candidates?.[0]?.content?.parts ?? [];
  const parts = allParts.filter((part) => !part.thought);
  const text = parts.map((part) => part.text ?? "").join("");
  if (finish || allParts.some((part) => part.text || part.inlineData || part.thoughtSignature))
    attempt.reportProgress(text);
  else attempt.reportKeepAlive();
  // The token counts in earlier chunks are partial, so report only the final ones.
  if (usageMetadata && (finish || !candidates?.length)) {
    const outputTokens = (usageMetadata.candidatesTokenCount ?? 0) + (usageMetadata.thoughtsTokenCount ?? 0);
    const textTokens = usageMetadata.candidatesTokensDetails?.find(({ modality }) => modality === "TEXT")?.tokenCount;
    attempt.reportUsage({
      inputTokens: usageMetadata.promptTokenCount ?? 0,
      outputTokens,
      cacheReadTokens: usageMetadata.cachedContentTokenCount,
      textOutputTokens: (usageMetadata.thoughtsTokenCount ?? 0) + (textTokens ?? 0),
    });
  }
  if (promptFeedback?.blockReason) throw new IncompleteResponseError("refused", promptFeedback.blockReason);
  if (finish && BLOCKED_FINISH_REASON.test(finish)) throw new IncompleteResponseError("refused", finish);
  return { parts, text, finish };
}
