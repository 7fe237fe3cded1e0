import {
  assertOnlyKeys,
  assertRequest,
  checkAnthropicSchema,
  checkDataUrl,
  checkStrictSchema,
  listContents,
  mergeCachedParts,
} from "./checks";
import { formatEvent } from "./respond";
import { getSizeForAspect } from "./samples";

const defineModel = (id, inputModalities, outputModalities, prompt, completion) => ({
  id,
  architecture: { input_modalities: inputModalities, output_modalities: outputModalities },
  pricing: { prompt, completion },
});

const SERVED_MODELS = {
  openrouter: [
    defineModel("google/gemini-4-hydrogen", ["text", "image"], ["text"], "0.0000015", "0.0000075"),
    defineModel("openai/gpt-6.2-sol", ["text", "image"], ["text"], "0.000002", "0.00001"),
    defineModel("anthropic/claude-sonnet-5.6", ["text", "image"], ["text"], "0.000002", "0.00001"),
    defineModel("sample/text-only:free", ["text"], ["text"], "0", "0"),
    defineModel("openrouter/auto", ["text", "image"], ["text"], "-1", "-1"),
    defineModel("google/gemini-nano-banana-2.1", ["text", "image"], ["image"], "0", "0"),
    defineModel("sample/few-options", ["text", "image"], ["image"], "0", "0"),
    defineModel("sample/by-area", ["text"], ["image"], "0", "0"),
    defineModel("sample/no-endpoints", ["text"], ["image"], "0", "0"),
  ],
  local: [
    defineModel("coder:14b", ["text"], ["text"]),
    defineModel("coder:32b", ["text"], ["text"]),
    defineModel("looker:8b", ["text", "image"], ["text"]),
  ],
};

const IMAGE_PARAMETERS = {
  "google/gemini-nano-banana-2.1": { input_references: { max: 14 }, resolution: { values: ["1K", "2K", "4K"] } },
  "sample/few-options": { input_references: { max: 1 }, quality: { values: ["low", "high"] } },
};

const definePrice = (billable, unit, cost_usd, variant = undefined) => ({ billable, unit, cost_usd, variant });

/** The price lines of each of a model's endpoints. */
const IMAGE_PRICES = {
  "google/gemini-nano-banana-2.1": [
    [definePrice("input_image", "token", 1.5e-6), definePrice("output_image", "token", 3e-5)],
  ],
  "sample/few-options": [
    [definePrice("output_image", "image", 0.02)],
    [
      definePrice("input_image", "image", 0.003),
      ...Object.entries({ "1k": 0.03, "2k": 0.06, "4k": 0.2 }).map(([variant, cost]) =>
        definePrice("output_image", "image", cost, variant),
      ),
    ],
  ],
  "sample/by-area": [[definePrice("output_image", "megapixel", 0.01)]],
};

const ASPECT_RATIOS = "auto 1:1 1:2 1:4 1:8 2:1 2:3 3:2 3:4 4:1 4:3 4:5 5:4 8:1 9:16 16:9 9:21 21:9".split(" ");

/** The cost in dollars that the fake OpenRouter reports for each call. */
export const REPORTED_COST = { text: 0.0042, image: 0.04 };

/**
 * Implements the Chat Completions protocol of `provider`, which is `openrouter` or `local`. With `isRouter`, the local
 * server imitates llama.cpp started with `--models-dir` and `--api-key`.
 */
export function createChatProtocol(provider, { isRouter = false } = {}) {
  const isHosted = provider === "openrouter";
  const basePath = isHosted ? "/api/v1" : "/v1";
  const formatChunk = (delta, finish_reason = null) => formatEvent({ choices: [{ index: 0, delta, finish_reason }] });
  const formatUsage = ({ input, output, vendorCost }, cost) => ({
    prompt_tokens: input,
    completion_tokens: output,
    ...(isHosted && {
      cost,
      is_byok: vendorCost !== undefined,
      cost_details: { upstream_inference_cost: vendorCost ?? cost },
    }),
  });
  const buildErrorBody = ({ status, code, message }) => ({
    error: isHosted ? { code: status, message, metadata: { error_type: code } } : { code: status, message, type: code },
  });

  function checkKey({ headers, key }) {
    assertRequest(!key || headers.authorization === `Bearer ${key}`, "No auth credentials found.", 401);
  }

  function checkModel(id, outputModality, parts) {
    const model = SERVED_MODELS[provider].find(
      (servedModel) => servedModel.id === id && servedModel.architecture.output_modalities.includes(outputModality),
    );
    assertRequest(model, isHosted ? `${id} is not a valid model ID` : `model '${id}' not found`);
    const isTextOnly = !model.architecture.input_modalities.includes("image");
    assertRequest(!isTextOnly || parts.every((part) => !part.image), "This model does not support image input.");
  }

  async function parseChatRequest(body) {
    assertOnlyKeys(body, [
      "model",
      "stream",
      "stream_options",
      "messages",
      "response_format",
      "max_tokens",
      ...(isHosted ? ["provider", "plugins", "reasoning", "prompt_cache_options"] : []),
    ]);
    assertRequest(body.stream, "The fake only streams.");
    assertRequest(
      !body.response_format || body.response_format.type === "json_schema",
      "'response_format.type' must be 'json_schema'.",
    );
    const { system, userContents, cachedPrefixes } = mergeCachedParts(listContents(body.messages));
    assertRequest(isHosted || cachedPrefixes.length === 0, "Unsupported parameter: 'prompt_cache_breakpoint'.");
    const parts = await Promise.all(
      userContents.map((part) => (part.type === "text" ? { text: part.text } : checkDataUrl(part.image_url?.url))),
    );
    checkModel(body.model, "text", parts);
    const format = body.response_format?.json_schema;
    const isClaude = body.model.startsWith("anthropic/");
    const schema = format && (isClaude ? checkAnthropicSchema(format.schema) : checkStrictSchema(format));
    return {
      body,
      model: body.model,
      system,
      cachedPrefixes,
      schema,
      parts,
    };
  }

  async function parseImageRequest(body) {
    assertOnlyKeys(body, [
      "model",
      "prompt",
      "n",
      "resolution",
      "aspect_ratio",
      "size",
      "quality",
      "output_format",
      "background",
      "input_references",
    ]);
    const images = await Promise.all((body.input_references ?? []).map((part) => checkDataUrl(part.image_url?.url)));
    checkModel(body.model, "image", images);
    assertRequest(body.prompt, "A prompt is required.");
    const { input_references, quality, resolution } = IMAGE_PARAMETERS[body.model];
    assertRequest(images.length <= input_references.max, `At most ${input_references.max} references.`);
    assertRequest(!body.quality || !quality || quality.values.includes(body.quality), "Invalid quality.");
    assertRequest(!body.resolution || resolution?.values.includes(body.resolution), "Invalid resolution.");
    assertRequest(ASPECT_RATIOS.includes(body.aspect_ratio ?? "auto"), "Invalid aspect_ratio.");
    const size = getSizeForAspect(body.aspect_ratio, images[0]);
    const transparent = body.background === "transparent";
    return { body, model: body.model, isImageCall: true, size, transparent, parts: [{ text: body.prompt }, ...images] };
  }

  return {
    getMetadata(request) {
      if (isHosted && request.path === `${basePath}/key`) {
        checkKey(request);
        return { data: { limit: null, usage: 0 } };
      }
      if (isHosted && request.path === `${basePath}/images/models`)
        return {
          data: Object.entries(IMAGE_PARAMETERS).map(([id, supported_parameters]) => ({ id, supported_parameters })),
        };
      const [, pricedModel] = /\/images\/models\/(.+)\/endpoints$/.exec(request.path) ?? [];
      if (pricedModel) return { endpoints: IMAGE_PRICES[pricedModel]?.map((pricing) => ({ pricing })) };
      if (!isHosted && request.path === "/props") {
        checkKey(request);
        return {};
      }
      assertRequest(request.path === `${basePath}/models`, "Unknown path.", 404);
      const includesAllModalities = request.query.get("output_modalities") === "all";
      const models = SERVED_MODELS[provider].filter(
        ({ architecture }) => includesAllModalities || architecture.output_modalities.includes("text"),
      );
      if (isHosted) return { object: "list", data: models };
      if (isRouter)
        return {
          object: "list",
          data: models.map(({ id, architecture }) => ({ id, owned_by: "llamacpp", architecture })),
        };
      const getCapabilities = ({ input_modalities }) => [
        "completion",
        ...(input_modalities.includes("image") ? ["multimodal"] : []),
      ];
      return {
        object: "list",
        data: models.map(({ id }) => ({ id, object: "model", owned_by: "llamacpp" })),
        models: models.map(({ id, architecture }) => ({ model: id, capabilities: getCapabilities(architecture) })),
      };
    },
    parseCall(request) {
      checkKey(request);
      if (isHosted && request.path === `${basePath}/images`) return parseImageRequest(JSON.parse(request.bytes));
      assertRequest(request.path === `${basePath}/chat/completions`, "Unknown path.", 404);
      return parseChatRequest(JSON.parse(request.bytes));
    },
    buildErrorBody,
    emptyBody: { choices: [], data: [] },
    buildImageBody: (image, usage) => ({
      data: image ? [{ b64_json: image.toString("base64"), media_type: "image/png" }] : [],
      usage: formatUsage(usage, REPORTED_COST.image),
    }),
    formatStreamStart(thinking) {
      if (isHosted)
        return `: OPENROUTER PROCESSING\n\n${formatChunk({ role: "assistant", content: "", reasoning: thinking })}`;
      const chunks = thinking ? ["<th", `ink>${thinking}</thi`, "nk>\n\n"] : [""];
      return chunks.map((content) => formatChunk({ content })).join("");
    },
    formatDelta: (content) => formatChunk({ content }),
    keepAlive: `: ping\n\n${formatChunk({ role: "assistant", content: "" })}`,
    reasoningDelta: formatChunk({ content: null, [isHosted ? "reasoning" : "reasoning_content"]: "Hm. " }),
    formatStreamError: (error) =>
      formatEvent({ ...buildErrorBody(error), choices: [{ index: 0, delta: {}, finish_reason: "error" }] }),
    formatStreamEnd(finishMode, usage, { body }) {
      const reason = { length: "length", blocked: "content_filter", "odd-finish": "eclipse" }[finishMode] ?? "stop";
      const includesUsage = isHosted || body.stream_options?.include_usage;
      return [
        formatChunk(finishMode === "refusal" ? { refusal: "I can't help with that." } : {}, reason),
        includesUsage ? formatEvent({ choices: [], usage: formatUsage(usage, REPORTED_COST.text) }) : "",
        "data: [DONE]\n\n",
      ].join("");
    },
  };
}
