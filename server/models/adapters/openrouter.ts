import { transformJSONSchema } from "@anthropic-ai/sdk/lib/transform-json-schema";
import { LRUCache } from "lru-cache";
import type OpenAI from "openai";
import { AppError } from "../../../src/core/errors";
import { formatCount } from "../../../src/core/format";
import type { ModelInfo, ModelRole } from "../../../src/core/models";
import type { Quality } from "../../../src/nodes/image-options";
import type { Connection } from "../connection";
import { findKnownModel, toVendorSlug } from "../known-models";
import { estimateMaxTokens, MAX_OUTPUT_TOKENS } from "../pricing";
import type { ImageRequest, TextReply, TextRequest } from "../types";
import { type Adapter, type Attempt, buildMaskPrompt, decodeImageResponse, toDataUrl } from "./adapter";
import {
  type ChatUsage,
  createOpenAiClient,
  EXPLICIT_CACHE,
  LOW_EFFORT,
  streamChatCompletion,
  toProviderUsage,
} from "./openai-compatible";
import { fetchImagePrices } from "./openrouter-prices";

interface ListedModel {
  id: string;
  name?: string;
  architecture?: { input_modalities: string[]; output_modalities: string[] };
  /** Dollars per token. A negative value means that the price varies. */
  pricing?: { prompt: string; completion: string };
}

type ImageParameters = Partial<Record<string, { values?: string[]; max?: number }>>;

interface ImageModel {
  id: string;
  supported_parameters?: ImageParameters;
}

/** By the API's address. */
const imageModelLists = new LRUCache<string, ImageModel[]>({ max: 4, ttl: 30 * 60_000 });

export function createAdapter(connection: Connection): Adapter {
  const client = createOpenAiClient(connection);
  return {
    generateText: (request, attempt) => generateText(client, request, attempt),
    generateImage: (request, attempt) => generateImage(client, request, attempt),
    async listModels(signal): Promise<ModelInfo[]> {
      // `/models` requires no authentication, so also request `/key` to validate the key.
      const [, { data }] = await Promise.all([
        client.get("/key", { signal }),
        client.get<{ data: ListedModel[] }>("/models", { query: { output_modalities: "all" }, signal }),
      ]);
      return Promise.all(
        data.map(async (listedModel) => {
          const model = toModelInfo(listedModel);
          if (!model.roles.includes("image")) return model;
          return { ...model, ...(await fetchImagePrices(client, listedModel.id, signal)) };
        }),
      );
    },
  };
}

function toModelInfo({ id, name, architecture, pricing }: ListedModel): ModelInfo {
  const { input_modalities: inputModalities = [], output_modalities: outputModalities = ["text"] } = architecture ?? {};
  const model = { slug: `openrouter:${id}`, note: name };
  if (outputModalities.includes("image")) return { ...model, roles: ["image"], price: null };
  const roles: ModelRole[] = inputModalities.includes("image") ? ["code", "vision", "text"] : ["code", "text"];
  const toPricePerMillion = (price?: string): number => Number((Number(price) * 1e6).toPrecision(6));
  const price = { input: toPricePerMillion(pricing?.prompt), output: toPricePerMillion(pricing?.completion) };
  return {
    ...model,
    roles: outputModalities.includes("text") ? roles : [],
    price: price.input >= 0 && price.output >= 0 ? price : null,
  };
}

function generateText(client: OpenAI, request: TextRequest, attempt: Attempt): Promise<TextReply["finish"]> {
  const { model, schema } = request;
  const isKnown = findKnownModel(toVendorSlug(`openrouter:${model}`)) !== undefined;
  // A reply may rewrite all that it was sent.
  const maxTokens = MAX_OUTPUT_TOKENS + Math.min(estimateMaxTokens(request).input, MAX_OUTPUT_TOKENS);
  // Other vendors cache a repeated prefix by themselves, at no charge.
  const cacheOffsets = /^(openai|anthropic)\//.test(model) ? attempt.cacheOffsets : undefined;
  return streamChatCompletion(
    client,
    // OpenRouter forwards the schema as it is, and Anthropic rejects bounds such as `minimum`.
    schema && model.startsWith("anthropic/") ? { ...request, schema: transformJSONSchema(schema) } : request,
    { ...attempt, cacheOffsets },
    {
      // OpenRouter holds the price of this many tokens against the balance while the call runs.
      ...(isKnown && { max_tokens: maxTokens, reasoning: LOW_EFFORT }),
      ...(isKnown && model.startsWith("openai/") && EXPLICIT_CACHE),
      // By default OpenRouter silently removes the middle of a prompt that exceeds the context window.
      plugins: [{ id: "context-compression", enabled: false }],
      // Without `require_parameters`, OpenRouter may route to an endpoint that ignores the schema.
      provider: schema && { require_parameters: true },
    },
  );
}

/** Returns undefined if the list of image models cannot be read or lacks `model`. */
async function getImageParameters(
  client: OpenAI,
  model: string,
  signal: AbortSignal,
): Promise<ImageParameters | undefined> {
  const imageModels =
    imageModelLists.get(client.baseURL) ??
    (await client.get<{ data?: ImageModel[] }>("/images/models", { signal }).catch(() => undefined))?.data;
  if (imageModels && !imageModelLists.has(client.baseURL)) imageModelLists.set(client.baseURL, imageModels);
  return imageModels?.find(({ id }) => id === model)?.supported_parameters;
}

/** Some models have a quality setting and others a resolution, and a value that a model lacks is an error. */
function toQualityFields(quality: Quality, parameters: ImageParameters | undefined): object {
  if (quality === "auto") return {};
  if (!parameters) return { quality };
  const resolution = quality === "high" ? "2K" : "1K";
  return {
    ...(parameters.quality?.values?.includes(quality) && { quality }),
    ...(parameters.resolution?.values?.includes(resolution) && { resolution }),
  };
}

async function generateImage(client: OpenAI, request: ImageRequest, attempt: Attempt): Promise<Buffer> {
  const { model, aspect, quality, transparent } = request;
  const { prompt, images } = buildMaskPrompt(request);
  const needsParameters = quality !== "auto" || images.length > 1;
  const parameters = needsParameters ? await getImageParameters(client, model, attempt.signal) : undefined;
  const maxImageCount = parameters?.input_references?.max ?? Number.POSITIVE_INFINITY;
  if (images.length > maxImageCount)
    throw new AppError(
      "limit",
      `${model} takes at most ${formatCount(maxImageCount, "image")}, and would be sent ${images.length}. Wire in fewer, or choose another model.`,
    );
  const references = images.map((image) => ({ type: "image_url", image_url: { url: toDataUrl(image) } }));
  const { data, usage } = await client.post<{ data?: { b64_json?: string }[]; usage?: ChatUsage }>("/images", {
    signal: attempt.signal,
    body: {
      model,
      prompt,
      ...(aspect !== "auto" && { aspect_ratio: aspect }),
      ...toQualityFields(quality, parameters),
      ...(transparent && { background: "transparent", output_format: "png" }),
      ...(references.length > 0 && { input_references: references }),
    },
  });
  attempt.reportProgress();
  if (usage) attempt.reportUsage(toProviderUsage(usage));
  return decodeImageResponse(data?.[0]?.b64_json);
}
