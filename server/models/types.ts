import type { Cost, ImageSettings, ModelInfo, ModelList, ModelRole, Service, Usage } from "../../src/core/models";
import type { Aspect, Quality } from "../../src/nodes/image-options";
import type { Providers } from "./providers";

/** An image in a format that every provider accepts. */
export interface EncodedImage {
  mime: "image/png" | "image/jpeg" | "image/webp";
  bytes: Buffer;
}

export type Part = { text: string } | { image: EncodedImage };

export interface TextRequest {
  model: string;
  system?: string;
  parts: Part[];
  /**
   * A JSON Schema in the subset that all providers support. If set, the reply's `text` is JSON, which the caller
   * validates.
   */
  schema?: Record<string, unknown>;
}

export interface TextReply {
  /** The reply without its reasoning. It may be empty. */
  text: string;
  /** `length` means that `text` was truncated at the output limit. Any other abnormal finish reason throws. */
  finish: "stop" | "length";
  usage: Usage;
}

export interface ImageRequest {
  model: string;
  prompt: string;
  /** The image to edit. If undefined, a new image is generated. */
  source?: EncodedImage;
  /** A PNG of the same size as `source`, in which white is the editable area. Models treat it only as a hint. */
  mask?: EncodedImage;
  references: EncodedImage[];
  aspect: Aspect;
  quality: Quality;
  transparent: boolean;
  /** For an upscaling model: the factor by which to enlarge `source`. */
  scale?: number;
}

export interface ImageReply {
  bytes: Buffer;
  usage: Usage;
}

/** Stores the reference to a request in a provider's durable queue, so that an interrupted call does not submit it again. */
export interface QueuedRequestStore {
  get(): string | undefined;
  set(reference: string): Promise<void>;
  clear(): void;
}

export interface CallOptions {
  signal: AbortSignal;
  queuedRequest?: QueuedRequestStore;
  /** Identifies a text call in the journal in place of its request, whose wording and images need not be reproducible. */
  journalKey?: object;
  /**
   * The ascending offsets, in the request's first part, up to which later requests are likely to repeat it. With this
   * option, those prefixes and the system prompt are written to the provider's cache. It is no part of any key.
   */
  cacheOffsets?: readonly number[];
  onText?(delta: string): void;
  /** Called before a retry. The text streamed so far must be discarded. */
  onRetry?(reason: string): void;
  /** Called when the call starts to wait for the provider's rate limit, and when that wait ends. */
  onWait?(isWaiting: boolean): void;
  /** Called for a failed attempt that was or may have been billed. */
  onFailedAttemptUsage?(usage: Usage): void;
}

/** Calls reject with an `AppError` whose message gives the cause and the remedy. */
export interface ModelClient {
  generateText(request: TextRequest, options: CallOptions): Promise<TextReply>;
  generateImage(request: ImageRequest, options: CallOptions): Promise<ImageReply>;
}

/** One client for all providers, with retries, timeouts and concurrency limits. */
export interface Models extends ModelClient {
  /**
   * Returns the full slug for `slug`, or the default for `role` if `slug` is empty. Throws if the model cannot be
   * called.
   */
  resolveModel(slug: string, role: ModelRole): string;
  /** Estimates the cost of a typical call to `slug` in `role`. */
  estimateCost(slug: string, role: ModelRole, image?: ImageSettings): Cost;
  /** Estimates the maximum cost of `request` from its size and settings. */
  estimateMaxCost(request: TextRequest | ImageRequest): Cost;
  listModels(): Promise<ModelList>;
  /** Registers `listener`, which is called when a provider's model list arrives after the wait for it has timed out. */
  onLateList(listener: () => void): void;
  /** Fetches the models of `provider` at no cost. Throws the same errors as a model call. */
  testConnection(provider: Service): Promise<ModelInfo[]>;
  providers: Providers;
}
