import type { ImageSettings } from "../../src/core/models";
import type { ImageRequest, TextRequest } from "./types";

export interface TokenCounts {
  input: number;
  output: number;
}

/** OpenAI's pixel size for each aspect ratio. Edges are multiples of 16. */
export const OPENAI_IMAGE_SIZES = {
  "1:1": [1024, 1024],
  "3:2": [1536, 1024],
  "2:3": [1024, 1536],
  "4:3": [1408, 1056],
  "3:4": [1056, 1408],
  "4:5": [1088, 1360],
  "16:9": [1536, 864],
  "9:16": [864, 1536],
  "21:9": [1680, 720],
} as const;

/** The output tokens of a 1024 × 1024 OpenAI image. The count is proportional to the area. */
const OPENAI_IMAGE_TOKENS = { low: 272, medium: 1_056, auto: 1_400, high: 4_160 };
/** Gemini's output tokens depend only on the resolution: 2K for `high`, otherwise 1K. */
const GEMINI_IMAGE_TOKENS = { low: 1_120, medium: 1_120, auto: 1_120, high: 1_680 };
const GEMINI_REASONING_TOKENS = 1_000;
const TYPICAL_IMAGE_PROMPT_TOKENS = 200;

/** OpenAI scales an input image to at most 2,500 patches of 1.2 tokens. Gemini counts fewer. */
const MAX_TOKENS_PER_INPUT_IMAGE = 3_000;
/** The output tokens for reasoning and for a reply that does not repeat the prompt. */
const BASE_OUTPUT_TOKENS = 6_000;
export const MAX_OUTPUT_TOKENS = 32_768;

/**
 * Returns an upper estimate for `text`: markup and CJK text take about 3 bytes per token, and English prose about 4.
 */
function estimateTextTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}

function isGeminiModel(slug: string): boolean {
  return slug.includes("gemini");
}

/** Returns the typical token counts of one image call with the given `quality` and `aspect`. */
export function estimateImageTokens(slug: string, { quality, aspect }: ImageSettings): TokenCounts {
  const [width, height] = OPENAI_IMAGE_SIZES[aspect === "auto" ? "1:1" : aspect];
  const output = isGeminiModel(slug)
    ? GEMINI_IMAGE_TOKENS[quality]
    : Math.ceil((OPENAI_IMAGE_TOKENS[quality] * width * height) / 1024 ** 2);
  return { input: TYPICAL_IMAGE_PROMPT_TOKENS, output };
}

export function countInputImages({ source, mask, references }: ImageRequest): number {
  return [source, mask, ...references].filter(Boolean).length;
}

/** Estimates the maximum token counts of `request`. No provider reports them before a call. */
export function estimateMaxTokens(request: TextRequest | ImageRequest): TokenCounts {
  if ("parts" in request) {
    const { system = "", parts, schema } = request;
    const promptTokens = estimateTextTokens(parts.map((part) => ("text" in part ? part.text : "")).join(""));
    const imageTokens = parts.filter((part) => "image" in part).length * MAX_TOKENS_PER_INPUT_IMAGE;
    return {
      input: estimateTextTokens(system + JSON.stringify(schema ?? "")) + promptTokens + imageTokens,
      // A reply may rewrite all of the text that was sent.
      output: Math.min(BASE_OUTPUT_TOKENS + promptTokens, MAX_OUTPUT_TOKENS),
    };
  }
  const { model, prompt, quality, aspect } = request;
  // With `auto`, OpenAI may choose its highest quality and its largest size.
  const output = isGeminiModel(model)
    ? estimateImageTokens(model, request).output + GEMINI_REASONING_TOKENS
    : estimateImageTokens(model, {
        quality: quality === "auto" ? "high" : quality,
        aspect: aspect === "auto" ? "3:2" : aspect,
      }).output;
  return { input: estimateTextTokens(prompt) + countInputImages(request) * MAX_TOKENS_PER_INPUT_IMAGE, output };
}
