import { formatDollars } from "../../core/format";
import { type ModelList, parseSlug } from "../../core/models";

/** Returns `slug` without its provider prefix. The `builtin` prefix stays, because it shows that no AI model is used. */
export function getModelName(slug: string): string {
  const { provider, model } = parseSlug(slug);
  return provider === "builtin" ? slug : model;
}

function formatTokenPrice(amount: number): string {
  return `$${Number.isInteger(amount) ? amount : amount < 0.1 ? Number(amount.toPrecision(2)) : amount.toFixed(2)}`;
}

/** Returns the price per image, or else the prices per million input and output tokens. */
export function getPriceLabel(slug: string, { models }: ModelList): string {
  const { price, pricePerImage } = models.find((model) => model.slug === slug) ?? {};
  if (pricePerImage) return `about ${formatDollars(pricePerImage)}`;
  if (!price) return parseSlug(slug).provider === "local" ? "free" : "price unknown";
  return price.input + price.output === 0
    ? "free"
    : `${formatTokenPrice(price.input)} / ${formatTokenPrice(price.output)}`;
}
