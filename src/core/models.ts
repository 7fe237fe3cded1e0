import { z } from "zod";

export const PROVIDERS = ["openai", "gemini", "openrouter", "anthropic", "fal", "local", "builtin"] as const;
const providerSchema = z.enum(PROVIDERS);
export type Provider = z.output<typeof providerSchema>;

/** The providers that are called over HTTP. */
export const SERVICES = ["openai", "gemini", "openrouter", "anthropic", "fal", "local"] as const;
const serviceSchema = z.enum(SERVICES);
export type Service = z.output<typeof serviceSchema>;

export const PROVIDER_LABELS: Record<Provider, string> = {
  openai: "OpenAI",
  gemini: "Gemini",
  openrouter: "OpenRouter",
  anthropic: "Anthropic",
  fal: "fal",
  local: "Local server",
  builtin: "Built in",
};

/** The purposes that a model can serve. Each role has its own default model. */
export const MODEL_ROLES = ["code", "vision", "text", "image"] as const;
const modelRoleSchema = z.enum(MODEL_ROLES);
export type ModelRole = z.output<typeof modelRoleSchema>;

export const BUILTIN_AUDIT = "builtin:audit";
export const BUILTIN_FIX = "builtin:fix";

export function parseSlug(slug: string): { provider: Provider; model: string } {
  const provider = PROVIDERS.find((name) => slug.startsWith(`${name}:`));
  if (provider) return { provider, model: slug.slice(provider.length + 1) };
  if (slug.includes("/")) return { provider: "openrouter", model: slug };
  if (slug.startsWith("claude-")) return { provider: "anthropic", model: slug };
  return { provider: slug.startsWith("gemini-") ? "gemini" : "openai", model: slug };
}

export function toFullSlug(slug: string): string {
  const { provider, model } = parseSlug(slug.trim());
  return `${provider}:${model}`;
}

export function isBuiltin(slug: string): boolean {
  return parseSlug(slug).provider === "builtin";
}

/** In US dollars. Null means unknown, and must not be displayed or summed as zero. */
const costSchema = z.number().nullable();
export type Cost = z.output<typeof costSchema>;

export const usageSchema = z.object({ inputTokens: z.number(), outputTokens: z.number(), cost: costSchema });
export type Usage = z.output<typeof usageSchema>;

/** The total of several model calls. `cost` sums the calls with a known price, and `unpriced` counts the others. */
export const spendSchema = z.object({ calls: z.number(), cost: z.number(), unpriced: z.number() });
export type Spend = z.output<typeof spendSchema>;

export const NO_SPEND: Spend = { calls: 0, cost: 0, unpriced: 0 };

export function costToSpend(cost: Cost): Spend {
  return { calls: 1, cost: cost ?? 0, unpriced: cost === null ? 1 : 0 };
}

export function addSpend(a: Spend, b: Spend): Spend {
  return { calls: a.calls + b.calls, cost: a.cost + b.cost, unpriced: a.unpriced + b.unpriced };
}

/** The settings that determine an image's price. */
export interface ImageSettings {
  quality: "auto" | "low" | "medium" | "high";
  aspect: "auto" | "1:1" | "3:2" | "2:3" | "4:3" | "3:4" | "4:5" | "16:9" | "9:16" | "21:9";
}

/** A spend limit. */
export const capSchema = z.object({ calls: z.number(), dollars: z.number() });
export type Cap = z.output<typeof capSchema>;

const modelInfoSchema = z.object({
  slug: z.string(),
  roles: z.array(modelRoleSchema),
  /** In dollars per million tokens. */
  price: z.object({ input: z.number(), output: z.number() }).nullable(),
  /** For an image model, the approximate cost of one image in dollars. */
  pricePerImage: z.number().optional(),
  /** For a model that is priced by the image and not by the token: the cost of one at High quality. */
  pricePerLargeImage: z.number().optional(),
  /** For such a model, the cost of each image that it is sent. */
  pricePerInputImage: z.number().optional(),
  note: z.string().optional(),
});
export type ModelInfo = z.output<typeof modelInfoSchema>;

/** The response of `GET /api/models`. */
export const modelListSchema = z.object({
  models: z.array(modelInfoSchema),
  /** The model that an empty model setting resolves to. Null if no connected provider supports the role. */
  defaults: z.record(modelRoleSchema, z.string().nullable()),
  connected: z.array(providerSchema),
});
export type ModelList = z.output<typeof modelListSchema>;

/** Where an API key, a base URL or a default model is configured, in order of precedence. */
const configSourceSchema = z.enum(["environment", "file", "settings"]);
export type ConfigSource = z.output<typeof configSourceSchema>;

export const SOURCE_LABELS: Record<ConfigSource, string> = {
  environment: "the environment",
  file: "the workspace’s .env file",
  settings: "Settings",
};

/** A provider's configuration as it is sent to the browser. It never contains any part of the API key. */
const providerStateSchema = z.object({
  provider: serviceSchema,
  /** Null if the provider is not configured. */
  source: configSourceSchema.nullable(),
  /** The environment variable that configures the provider. */
  variable: z.string(),
  /** The base URL, if it differs from the vendor's default. */
  address: z.string().optional(),
  /** Why the provider cannot be called with this configuration. */
  problem: z.string().optional(),
});
export type ProviderState = z.output<typeof providerStateSchema>;

const defaultModelSchema = z.object({
  slug: z.string().nullable(),
  /** Null if `slug` is derived from the connected providers. */
  source: configSourceSchema.nullable(),
  variable: z.string().optional(),
});
export type DefaultModel = z.output<typeof defaultModelSchema>;

/** The response of `GET /api/providers`. */
export const providerListSchema = z.object({
  providers: z.array(providerStateSchema),
  defaults: z.record(modelRoleSchema, defaultModelSchema),
});
export type ProviderList = z.output<typeof providerListSchema>;

/** The result of a connection test. A failed test is reported with `ok: false`, not with an HTTP error. */
export const providerCheckSchema = z.object({ ok: z.boolean(), message: z.string() });
export type ProviderCheck = z.output<typeof providerCheckSchema>;
