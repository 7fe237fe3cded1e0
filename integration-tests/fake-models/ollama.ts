import { createChatProtocol } from "./chat";
import { assertOnlyKeys, assertRequest, checkDataUrl } from "./checks";

const DEFAULT_CONTEXT = 4_096;
const TOKENS_PER_IMAGE = 576;

const SERVED_MODELS = {
  "coder:14b": { capabilities: ["completion"], maxContext: 32_768 },
  "coder:32b": { capabilities: ["completion", "thinking"], maxContext: 131_072 },
  "looker:8b": { capabilities: ["completion", "vision"], maxContext: 131_072 },
  "bge:small": { capabilities: ["embedding"], maxContext: 512 },
};

const toLine = (data) => `${JSON.stringify(data)}\n`;
/** Digits take one token each, as in many real tokenizers. */
const countTextTokens = (text) => Math.ceil(text.replace(/\d/g, "....").length / 4);
const countTokens = (parts) =>
  parts.reduce((sum, part) => sum + (part.image ? TOKENS_PER_IMAGE : countTextTokens(part.text)), 0);

function findModel(name) {
  assertRequest(SERVED_MODELS[name], `model '${name}' not found`, 404);
  return SERVED_MODELS[name];
}

/**
 * Returns the parts that the model receives. Like Ollama, it silently drops images for a text-only model, and leading
 * parts that exceed `context`.
 */
function selectParts(model, parts, { system = "", context = DEFAULT_CONTEXT, truncate = true }) {
  const { capabilities, maxContext } = findModel(model);
  const selectedParts = parts.filter((part) => !part.image || capabilities.includes("vision"));
  const fitsContext = () => countTextTokens(system) + countTokens(selectedParts) <= Math.min(context, maxContext);
  assertRequest(truncate || fitsContext(), "the input length exceeds the context length");
  while (selectedParts.length > 1 && !fitsContext()) selectedParts.shift();
  return selectedParts;
}

/** Implements Ollama 0.24: the native API under /api, and the OpenAI-compatible API under /v1. */
export function createOllamaProtocol() {
  const compatibleProtocol = createChatProtocol("local");
  const loadedContexts = new Map();

  async function parseNativeChat(body) {
    assertOnlyKeys(body, ["model", "messages", "format", "stream", "truncate", "shift", "options"]);
    const { model, messages, format, truncate, options } = body;
    const system = messages.find(({ role }) => role === "system")?.content;
    const parts = [];
    for (const { content, images = [] } of messages.filter(({ role }) => role === "user")) {
      for (const image of images) {
        const type = image.startsWith("/9j/") ? "jpeg" : "png";
        parts.push(await checkDataUrl(`data:image/${type};base64,${image}`));
      }
      if (content) parts.push({ text: content });
    }
    loadedContexts.set(model, options?.num_ctx ?? DEFAULT_CONTEXT);
    const selectedParts = selectParts(model, parts, { system, context: options?.num_ctx, truncate });
    return { body, model, system, schema: format, parts: selectedParts };
  }

  async function parseCompatibleChat(request) {
    const body = JSON.parse(request.bytes);
    // `compatibleProtocol` rejects images for a text-only model and Ollama does not, so parse with a vision model's
    // name.
    const parsedCall = await compatibleProtocol.parseCall({
      ...request,
      bytes: JSON.stringify({ ...body, model: "looker:8b" }),
    });
    return {
      ...parsedCall,
      body,
      model: body.model,
      parts: selectParts(body.model, parsedCall.parts, parsedCall),
      protocol: compatibleProtocol,
    };
  }

  return {
    provider: "local",
    contentType: "application/x-ndjson",
    isMetadataRequest: ({ path }) => path === "/api/show",
    getMetadata({ path, bytes }) {
      if (path === "/api/version") return { version: "0.24.0" };
      if (path === "/api/ps")
        return { models: [...loadedContexts].map(([name, context_length]) => ({ name, context_length })) };
      if (path === "/v1/models") return { object: "list", data: Object.keys(SERVED_MODELS).map((id) => ({ id })) };
      assertRequest(path === "/api/show", "404 page not found", 404);
      const { capabilities, maxContext } = findModel(JSON.parse(bytes).model);
      return { capabilities, model_info: { "general.architecture": "llama", "llama.context_length": maxContext } };
    },
    parseCall: (request) =>
      request.path === "/api/chat" ? parseNativeChat(JSON.parse(request.bytes)) : parseCompatibleChat(request),
    reset: () => loadedContexts.clear(),
    buildErrorBody: ({ message }) => ({ error: message }),
    emptyBody: {},
    formatStreamStart: (thinking) => toLine({ message: { role: "assistant", content: "", thinking }, done: false }),
    formatDelta: (content) => toLine({ message: { role: "assistant", content }, done: false }),
    keepAlive: "\n",
    reasoningDelta: toLine({ message: { role: "assistant", content: "", thinking: "Hm. " }, done: false }),
    formatStreamError: ({ message }) => toLine({ error: message }),
    formatStreamEnd: (finishMode, { input, output }) =>
      toLine({
        message: { role: "assistant", content: "" },
        done: true,
        done_reason: finishMode === "odd-finish" ? "eclipse" : finishMode,
        prompt_eval_count: input,
        eval_count: output,
      }),
  };
}
