import type { ModelInfo } from "../../../src/core/models";
import type { CallOptions, EncodedImage, ImageRequest, Part, TextReply, TextRequest } from "../types";
import { IncompleteResponseError } from "./errors";

/** The usage that a provider reports for a call. Only OpenRouter reports `cost`. */
export interface ProviderUsage {
  /** Includes the tokens that were read from and written to the cache. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
  /** Of an image model's `outputTokens`, those that are text or reasoning. */
  textOutputTokens?: number;
  cost?: number;
}

/** The abort signal and progress callbacks for one attempt of a call. */
export interface Attempt {
  signal: AbortSignal;
  cacheOffsets?: CallOptions["cacheOffsets"];
  queuedRequest?: CallOptions["queuedRequest"];
  /** Reports model output. `text` is the new reply text, and is empty or undefined for reasoning. */
  reportProgress(text?: string): void;
  /** Reports that the server sent bytes, which may be only a keep-alive. */
  reportKeepAlive(): void;
  reportUsage(usage: ProviderUsage): void;
}

/**
 * Implements one provider protocol. `request.model` is the provider's model id. The caller handles retries and error
 * messages.
 */
export interface Adapter {
  generateText(request: TextRequest, attempt: Attempt): Promise<TextReply["finish"]>;
  generateImage(request: ImageRequest, attempt: Attempt): Promise<Buffer>;
  /** Rejects if the key is invalid, so it also serves as the connection test. */
  listModels(signal: AbortSignal): Promise<ModelInfo[]>;
}

/** Splits the first of `parts` at `cacheOffsets`, and marks each piece that ends a cached prefix. */
export function splitCachedParts(
  parts: readonly Part[],
  cacheOffsets: readonly number[] = [],
): (Part & { endsCachedPrefix?: true })[] {
  const [first, ...otherParts] = parts;
  if (!first || !("text" in first) || cacheOffsets.length === 0) return [...parts];
  const pieces = [0, ...cacheOffsets].map((start, index) => ({
    text: first.text.slice(start, cacheOffsets[index]),
    ...(index < cacheOffsets.length && { endsCachedPrefix: true as const }),
  }));
  return [...pieces.filter(({ text }) => text), ...otherParts];
}

export function toDataUrl({ mime, bytes }: EncodedImage): string {
  return `data:${mime};base64,${bytes.toString("base64")}`;
}

/**
 * Decodes `base64`, or throws if it is missing. `providerMessage` is the text that the model returned instead of an
 * image.
 */
export function decodeImageResponse(base64: string | undefined, providerMessage?: string): Buffer {
  if (!base64) throw new IncompleteResponseError("no-image", providerMessage);
  return Buffer.from(base64, "base64");
}

/** For a protocol with no mask field: appends `mask` to the images and describes it in the prompt. */
export function buildMaskPrompt({ prompt, source, references, mask }: ImageRequest): {
  prompt: string;
  images: EncodedImage[];
} {
  const images = [source, ...references, mask].filter((image) => image !== undefined);
  if (!mask) return { prompt, images };
  const maskInstruction =
    "The last image is a black and white mask of the first. Make the change only where the mask is white. " +
    "Keep everything else, and the framing, exactly as it is. Do not draw the mask itself.";
  return { prompt: `${prompt}\n\n${maskInstruction}`, images };
}
