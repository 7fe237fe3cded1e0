import { z } from "zod";
import type { Connection } from "../connection";
import { estimateMaxTokens, MAX_OUTPUT_TOKENS } from "../pricing";
import type { TextReply, TextRequest } from "../types";
import type { Attempt } from "./adapter";
import { IncompleteResponseError, ProviderResponseError } from "./errors";
import { createThinkingFilter } from "./thinking";
import { createProviderFetch } from "./transport";

/** Ollama reloads a model whenever `num_ctx` changes, so sizes are rounded up to a multiple of this. */
const CONTEXT_STEP = 8_192;
/** Earlier versions may ignore `truncate: false`. */
const MIN_STRICT_VERSION = "0.13";
/** These statuses indicate a temporary failure rather than a missing endpoint. */
const TRANSIENT_STATUSES = [429, 502, 503, 504];

const versionSchema = z.object({ version: z.string() });
const modelSchema = z.object({
  capabilities: z.array(z.string()).optional(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
});
const loadedModelsSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.number().optional() })),
});
const chunkSchema = z.object({
  error: z.string().optional(),
  message: z.object({ content: z.string().optional(), thinking: z.string().optional() }).optional(),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().default(0),
  eval_count: z.number().default(0),
});

interface ModelDetails {
  /** Undefined if the server does not report capabilities. */
  capabilities?: string[];
  maxContext: number;
}

/**
 * A client for Ollama's native API. The OpenAI-compatible API cannot set the context size, and silently truncates the
 * prompt.
 */
export class OllamaClient {
  #version = "";

  private constructor(private readonly connection: Connection) {}

  /** Returns undefined if the server at `connection.address` is not Ollama. */
  static async detect(connection: Connection, signal: AbortSignal): Promise<OllamaClient | undefined> {
    const client = new OllamaClient(connection);
    const response = await client.#sendRequest("version", signal).catch((error: unknown) => {
      const isPathMissing = error instanceof ProviderResponseError && !TRANSIENT_STATUSES.includes(error.status ?? 0);
      if (!isPathMissing && !(error instanceof IncompleteResponseError)) throw error;
    });
    const { data } = versionSchema.safeParse(await response?.json().catch(() => undefined));
    if (!data) return undefined;
    client.#version = data.version;
    return client;
  }

  async getModelDetails(model: string, signal: AbortSignal): Promise<ModelDetails> {
    const { capabilities, model_info } = modelSchema.parse(
      await (await this.#sendRequest("show", signal, { model })).json(),
    );
    const contextLength = model_info?.[`${model_info["general.architecture"]}.context_length`];
    return { capabilities, maxContext: Number(contextLength) || Number.POSITIVE_INFINITY };
  }

  async streamChat(request: TextRequest, attempt: Attempt): Promise<TextReply["finish"]> {
    const { model, system, parts, schema } = request;
    const { signal } = attempt;
    const [{ capabilities, maxContext }, loadedContext] = await Promise.all([
      this.getModelDetails(model, signal),
      this.#getLoadedContext(model, signal),
    ]);
    // Ollama would silently discard the images and return a normal reply.
    if (capabilities?.includes("vision") === false && parts.some((part) => "image" in part))
      throw new IncompleteResponseError("no-vision");
    const { input, output } = estimateMaxTokens(request);
    const mayTruncate = this.#version.localeCompare(MIN_STRICT_VERSION, "en", { numeric: true }) < 0;
    if (mayTruncate && input > maxContext) throw new IncompleteResponseError("model-overflow");

    const messages = [
      ...(system ? [{ role: "system", content: system }] : []),
      // A message's images come before its text, so one message per part keeps each image beside its label.
      ...parts.map((part) =>
        "text" in part
          ? { role: "user", content: part.text }
          : { role: "user", content: "", images: [part.image.bytes.toString("base64")] },
      ),
    ];
    const body = { model, messages, format: schema, stream: true, truncate: false, shift: false };
    const requiredContext = Math.max(Math.ceil((input + output) / CONTEXT_STEP) * CONTEXT_STEP, loadedContext);
    // The token count is an estimate, so a prompt that does not fit gets one more attempt, with twice the context.
    for (const num_ctx of new Set([requiredContext, requiredContext * 2].map((size) => Math.min(size, maxContext)))) {
      try {
        const options = { num_ctx, num_predict: MAX_OUTPUT_TOKENS };
        return await readChatStream(await this.#sendRequest("chat", signal, { ...body, options }), attempt);
      } catch (error) {
        if (
          !(
            error instanceof ProviderResponseError &&
            /exceeds the (available )?context/.test(JSON.stringify(error.body))
          )
        )
          throw error;
      }
    }
    throw new IncompleteResponseError("model-overflow");
  }

  /** Returns the context size with which `model` is loaded, or 0 if it is not loaded. */
  async #getLoadedContext(model: string, signal: AbortSignal): Promise<number> {
    const { models } = loadedModelsSchema.parse(await (await this.#sendRequest("ps", signal)).json());
    return models.find(({ name }) => name === model || name === `${model}:latest`)?.context_length ?? 0;
  }

  #sendRequest(endpoint: string, signal: AbortSignal, body?: object): Promise<Response> {
    const { address, key } = this.connection;
    const providerFetch = createProviderFetch(key ? { authorization: `Bearer ${key}` } : {});
    return providerFetch(`${address.replace(/\/v1$/, "")}/api/${endpoint}`, {
      signal,
      ...(body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) }),
    });
  }
}

async function* readLines({ body }: Response): AsyncGenerator<string> {
  let partialLine = "";
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const lines = (partialLine + text).split("\n");
    partialLine = lines.pop() ?? "";
    yield* lines;
  }
}

async function readChatStream(response: Response, attempt: Attempt): Promise<TextReply["finish"]> {
  const filterThinking = createThinkingFilter();
  let hasStarted = false;
  for await (const line of readLines(response)) {
    attempt.reportKeepAlive();
    if (!line.trim()) continue;
    const { error, message, done = false, done_reason, ...counts } = chunkSchema.parse(JSON.parse(line));
    if (error) throw new ProviderResponseError({ error }, 500);
    hasStarted = true;
    if (message?.content || message?.thinking || done)
      attempt.reportProgress(filterThinking(message?.content ?? "", done));
    if (!done) continue;
    attempt.reportUsage({ inputTokens: counts.prompt_eval_count, outputTokens: counts.eval_count });
    if (done_reason === "stop" || done_reason === "length") return done_reason;
    throw new IncompleteResponseError("unknown", done_reason);
  }
  throw new IncompleteResponseError(hasStarted ? "closed" : "empty");
}
