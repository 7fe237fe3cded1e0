import type OpenAI from "openai";
import { z } from "zod";
import type { ModelInfo } from "../../../src/core/models";
import { computeCost, TYPICAL_TOKENS } from "../known-models";

/** The area of a square image at each resolution that `generateImage` requests. */
const MEGAPIXELS = { "1k": 1024 ** 2 / 1e6, "2k": 2048 ** 2 / 1e6 };

const priceLineSchema = z.object({
  billable: z.string(),
  unit: z.string(),
  cost_usd: z.number().nonnegative(),
  variant: z.string().nullish(),
});
type PriceLine = z.output<typeof priceLineSchema>;
const endpointsSchema = z.object({ endpoints: z.array(z.object({ pricing: z.array(priceLineSchema) })) });

type ImagePrices = Pick<ModelInfo, "price" | "pricePerImage" | "pricePerLargeImage" | "pricePerInputImage">;

/** Returns the prices of the image model `id`. They are unknown if its endpoints cannot be read. */
export async function fetchImagePrices(client: OpenAI, id: string, signal: AbortSignal): Promise<ImagePrices> {
  const response = await client.get(`/images/models/${id}/endpoints`, { signal }).catch(() => undefined);
  const lines = endpointsSchema.safeParse(response).data?.endpoints.flatMap(({ pricing }) => pricing) ?? [];
  const inputLines = lines.filter(({ billable }) => billable.startsWith("input_"));
  const outputLines = lines.filter(({ billable }) => billable === "output_image");
  const getTokenPrice = (priceLines: PriceLine[]): number =>
    Math.max(0, ...priceLines.filter(({ unit }) => unit === "token").map(({ cost_usd }) => cost_usd * 1e6));
  const price = { input: getTokenPrice(inputLines), output: getTokenPrice(outputLines) };
  if (price.output > 0) return { price, pricePerImage: computeCost(price, TYPICAL_TOKENS.image) };
  return {
    price: null,
    pricePerImage: findImagePrice(outputLines, "1k"),
    pricePerLargeImage: findImagePrice(outputLines, "2k"),
    pricePerInputImage: findImagePrice(inputLines, "1k"),
  };
}

/** Returns the highest price that `lines` give for `resolution`, because OpenRouter may route to any endpoint. */
function findImagePrice(lines: PriceLine[], resolution: keyof typeof MEGAPIXELS): number | undefined {
  const imageLines = lines.filter(({ unit }) => unit === "image" || unit === "megapixel");
  const matchingLines = imageLines.filter(({ variant }) => !variant || variant.toLowerCase() === resolution);
  const prices = (matchingLines.length > 0 ? matchingLines : imageLines).map(
    ({ unit, cost_usd }) => cost_usd * (unit === "megapixel" ? MEGAPIXELS[resolution] : 1),
  );
  return prices.length > 0 ? Math.max(...prices) : undefined;
}
