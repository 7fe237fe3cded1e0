import { z } from "zod";
import { ProviderResponseError } from "./adapters/errors";

/** A provider's error response, normalized across providers. */
export interface ProviderError {
  status?: number;
  /** The human-readable message. */
  message: string;
  /** The serialized response body, including codes and details, for pattern matching. */
  fullText: string;
  retryAfterMs?: number;
}

const makeLenient = <Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> =>
  schema.optional().catch(undefined);

const errorSchema = z
  .object({
    message: makeLenient(z.string()),
    // fal's validation errors are a list.
    detail: makeLenient(
      z
        .string()
        .or(z.array(z.object({ msg: z.string() })).transform((errors) => errors.map(({ msg }) => msg).join(" "))),
    ),
    code: makeLenient(z.number()),
    // OpenRouter's `message` may be only “Provider returned error”, with the details in `metadata.raw`.
    metadata: makeLenient(z.object({ raw: makeLenient(z.string()) })),
  })
  .catch({});

/** Returns `error` and its `cause` chain. The SDKs wrap transport errors, and Node wraps network errors. */
export function getErrorCauses(error: unknown): Error[] {
  return error instanceof Error ? [error, ...getErrorCauses(error.cause)] : [];
}

export function parseProviderError(error: unknown): ProviderError | undefined {
  const responseError =
    getErrorCauses(error).find((cause) => cause instanceof ProviderResponseError) ?? parseStreamError(error);
  if (!responseError) return undefined;
  const { body, status, headers } = responseError;
  const errorBody = (body as { error?: unknown } | null)?.error ?? body;
  const { message, detail, code, metadata } = errorSchema.parse(errorBody);
  const fullText = JSON.stringify(body ?? "");
  return {
    status: status ?? code,
    message: typeof errorBody === "string" ? errorBody : [message ?? detail, metadata?.raw].filter(Boolean).join(": "),
    fullText,
    retryAfterMs: parseRetryDelay(headers, fullText),
  };
}

/**
 * Extracts the body of a mid-stream SDK error: OpenAI's SDK puts it in `error.error`, and Google's in `error.message`.
 */
function parseStreamError(error: unknown): ProviderResponseError | undefined {
  if (!(error instanceof Error)) return undefined;
  if ("error" in error && error.error) return new ProviderResponseError(error.error);
  const jsonMatch = error.name === "ApiError" && /\{.*\}/s.exec(error.message);
  return jsonMatch ? new ProviderResponseError(JSON.parse(jsonMatch[0])) : undefined;
}

function parseRetryDelay(headers: Headers | undefined, fullText: string): number | undefined {
  const retryAfterHeader = headers?.get("retry-after") ?? "";
  const delaysMs = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(retryAfterHeader) ? Number(retryAfterHeader) * 1000 : Date.parse(retryAfterHeader) - Date.now(),
    Number(/"retryDelay":"([\d.]+)s"/.exec(fullText)?.[1]) * 1000,
    // OpenRouter gives the end of its window in epoch milliseconds, as a header or in the error's metadata.
    Number(headers?.get("x-ratelimit-reset") ?? /"X-RateLimit-Reset":"?(\d+)/i.exec(fullText)?.[1]) - Date.now(),
    parseDelayInText(fullText),
  ];
  return delaysMs.find((delayMs) => delayMs >= 0);
}

/** Reads a delay such as “try again in 1m30s” or “retry in 250ms”. Returns NaN if there is none. */
function parseDelayInText(text: string): number {
  const UNIT_MS: Record<string, number> = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000 };
  const duration = /(?:try again|retry) in ((?:[\d.]+(?:ms|[smh]))+)/i.exec(text)?.[1];
  if (!duration) return Number.NaN;
  return [...duration.matchAll(/([\d.]+)(ms|[smh])/g)].reduce(
    (sum, [, value, unit = ""]) => sum + Number(value) * (UNIT_MS[unit] ?? 0),
    0,
  );
}
