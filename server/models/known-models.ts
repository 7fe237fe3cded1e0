import type { ModelInfo, ModelRole, Service } from "../../src/core/models";
import type { ProviderUsage } from "./adapters/adapter";
import type { TokenCounts } from "./pricing";

/** The typical token counts of one call in each role, used for cost estimates. */
export const TYPICAL_TOKENS: Record<ModelRole, TokenCounts> = {
  // A page with its CSS rules takes about 10,000 tokens, and four screenshots about 8,000.
  code: { input: 18_000, output: 4_000 },
  vision: { input: 6_000, output: 1_200 },
  text: { input: 1_000, output: 800 },
  image: { input: 200, output: 1_400 },
};

export function computeCost(price: TokenCounts, tokens: TokenCounts): number {
  return (price.input * tokens.input + price.output * tokens.output) / 1e6;
}

function defineTextModel(slug: string, input: number, output: number, note: string): ModelInfo {
  return { slug, roles: ["code", "vision", "text"], price: { input, output }, note };
}

function defineImageModel(slug: string, price: ModelInfo["price"], note: string): ModelInfo {
  return {
    slug,
    roles: ["image"],
    price,
    pricePerImage: price ? computeCost(price, TYPICAL_TOKENS.image) : undefined,
    note,
  };
}

/**
 * Prices as of 2027-01-02, in dollars per million tokens. An image model is listed
 * with its rates for images. Gemini and image prices are from third-party listings.
 */
export const KNOWN_MODELS: ModelInfo[] = [
  defineTextModel("openai:gpt-6.2-sol", 2, 10, "Good at code"),
  defineTextModel("openai:gpt-6.3-astra", 8, 40, "Strongest"),
  defineTextModel("openai:gpt-6.1-terra", 1, 5, "Good at looking"),
  defineTextModel("openai:gpt-6-luna", 0.1, 0.5, "Fast and cheap"),
  defineImageModel("openai:gpt-image-2.6-flare", { input: 8, output: 30 }, "Fast"),
  defineImageModel("openai:gpt-image-2.6-sunburst", { input: 8, output: 30 }, "Finest detail"),
  defineTextModel("gemini:gemini-4-hydrogen", 1.5, 7.5, "Good at code"),
  defineTextModel("gemini:gemini-4-neon", 3, 15, "Stronger, paid tier only"),
  defineTextModel("gemini:gemini-4-carbon", 4, 20, "Strongest"),
  defineTextModel("gemini:gemini-3.5-flash-lite", 0.3, 2.5, "Fast and cheap"),
  defineImageModel("gemini:gemini-nano-banana-2.1", { input: 1.5, output: 30 }, "Fast"),
  defineImageModel("gemini:gemini-nano-banana-3", null, "Newest"),
  defineTextModel("anthropic:claude-sonnet-5-6", 2, 10, "Good at code"),
  defineTextModel("anthropic:claude-opus-5-6", 4, 20, "Stronger"),
  defineTextModel("anthropic:claude-fable-5-2", 8, 40, "Strongest"),
  defineImageModel("fal:fal-ai/flux-2-pro", null, "FLUX"),
  defineImageModel("fal:fal-ai/flux-pro/v1/fill", null, "Edits within a mask"),
  defineImageModel("fal:fal-ai/ideogram/v3/edit", null, "Edits within a mask"),
];

/** There are no defaults for `local`, because the installed models vary. */
export const DEFAULT_MODELS: Partial<Record<Service, Partial<Record<ModelRole, string>>>> = {
  openai: { code: "gpt-6.2-sol", vision: "gpt-6.1-terra", text: "gpt-6.2-sol", image: "gpt-image-2.6-flare" },
  gemini: {
    code: "gemini-4-hydrogen",
    vision: "gemini-4-hydrogen",
    text: "gemini-4-hydrogen",
    image: "gemini-nano-banana-2.1",
  },
  openrouter: {
    code: "google/gemini-4-hydrogen",
    vision: "google/gemini-4-hydrogen",
    text: "google/gemini-4-hydrogen",
    image: "google/gemini-nano-banana-2.1",
  },
  anthropic: { code: "claude-sonnet-5-6", vision: "claude-sonnet-5-6", text: "claude-sonnet-5-6" },
  fal: { image: "fal-ai/flux-2-pro" },
};

export function findKnownModel(slug: string): ModelInfo | undefined {
  return KNOWN_MODELS.find((model) => model.slug === slug);
}

/** Returns the slug that the vendor has for one of OpenRouter's models. Any other slug is returned as it is. */
export function toVendorSlug(slug: string): string {
  // OpenRouter writes claude-sonnet-5.6 for Anthropic's claude-sonnet-5-6.
  if (slug.startsWith("openrouter:anthropic/"))
    return slug.replace("openrouter:anthropic/", "anthropic:").replaceAll(".", "-");
  return slug.replace(/^openrouter:google\//, "gemini:").replace(/^openrouter:openai\//, "openai:");
}

/** Multiples of a model's input price. */
const CACHE_WRITE_FACTOR = 1.25;
const DEFAULT_CACHE_READ_FACTOR = 0.1;
/** The rates that differ from the defaults, in dollars per million tokens. */
const SPECIAL_RATES: Record<string, { cacheRead?: number; textOutput?: number }> = {
  "openai:gpt-6.2-sol": { cacheRead: 0.1 },
  "openai:gpt-6.1-terra": { cacheRead: 0.05 },
  "gemini:gemini-nano-banana-2.1": { textOutput: 7.5 },
};

/** Returns the cost of a finished call to `slug`, with each kind of token at its own rate. */
export function computeUsageCost(slug: string, price: TokenCounts, usage: ProviderUsage): number {
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0, textOutputTokens = 0 } = usage;
  const { cacheRead = price.input * DEFAULT_CACHE_READ_FACTOR, textOutput = price.output } = SPECIAL_RATES[slug] ?? {};
  const input = inputTokens - cacheReadTokens + cacheWriteTokens * (CACHE_WRITE_FACTOR - 1);
  return (
    computeCost(price, { input, output: outputTokens - textOutputTokens }) +
    computeCost({ input: cacheRead, output: textOutput }, { input: cacheReadTokens, output: textOutputTokens })
  );
}
