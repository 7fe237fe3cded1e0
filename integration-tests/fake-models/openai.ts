import {
  assertOnlyKeys,
  assertRequest,
  checkDataUrl,
  checkImage,
  checkStrictSchema,
  listContents,
  mergeCachedParts,
} from "./checks";
import { formatEvent } from "./respond";

const TEXT_MODELS = ["gpt-6.2-sol", "gpt-6.3-astra", "gpt-6.1-terra", "gpt-6-luna", "gpt-5.5"];
const IMAGE_MODELS = ["gpt-image-2.6-flare", "gpt-image-2.6-sunburst"];
const IMAGE_FIELDS = ["model", "prompt", "n", "size", "quality", "output_format", "background"];

function checkKey({ headers, key }) {
  const receivedKey = headers.authorization?.replace("Bearer ", "");
  assertRequest(receivedKey === key, `Incorrect API key provided: ${receivedKey}.`, 401, "invalid_api_key");
}

function checkModel(model, servedModels) {
  assertRequest(servedModels.includes(model), `The model '${model}' does not exist.`, 404, "model_not_found");
}

async function parseResponsesRequest(body) {
  assertOnlyKeys(body, [
    "model",
    "stream",
    "store",
    "instructions",
    "input",
    "reasoning",
    "text",
    "max_output_tokens",
    "prompt_cache_options",
  ]);
  checkModel(body.model, TEXT_MODELS);
  assertRequest(body.stream, "The fake only streams.");
  assertRequest(
    [undefined, "low", "medium", "high", "xhigh", "max"].includes(body.reasoning?.effort),
    "Unsupported effort.",
  );
  assertRequest(
    !body.prompt_cache_options || body.model !== "gpt-5.5",
    "Unsupported parameter: 'prompt_cache_options'.",
  );
  const { system = body.instructions, userContents, cachedPrefixes } = mergeCachedParts(listContents(body.input));
  const parts = userContents.map((part) => {
    if (part.type === "input_text") return { text: part.text };
    assertRequest(part.type === "input_image" && part.detail, `Invalid content part '${part.type}'.`);
    return checkDataUrl(part.image_url);
  });
  const schema = body.text?.format && checkStrictSchema(body.text.format);
  return { body, model: body.model, system, cachedPrefixes, schema, parts: await Promise.all(parts) };
}

function parseImageRequest(body, images = [], mask = undefined) {
  assertOnlyKeys(body, images.length > 0 ? [...IMAGE_FIELDS, "store"] : IMAGE_FIELDS);
  checkModel(body.model, IMAGE_MODELS);
  assertRequest(body.prompt && body.prompt.length <= 32_000, "The prompt must have 1 to 32,000 characters.");
  assertRequest(
    [undefined, "auto", "low", "medium", "high", "xhigh", "max"].includes(body.quality),
    "Invalid quality.",
  );
  const transparent = body.background === "transparent";
  assertRequest(!transparent || body.output_format !== "jpeg", "A transparent background needs PNG or WebP.");
  const size = !body.size || body.size === "auto" ? [1024, 1024] : body.size.split("x").map(Number);
  const [longEdge, shortEdge] = [Math.max(...size), Math.min(...size)];
  const hasValidEdges = longEdge % 16 === 0 && shortEdge % 16 === 0 && longEdge <= 3840 && longEdge <= 3 * shortEdge;
  assertRequest(
    hasValidEdges && longEdge * shortEdge >= 655_360 && longEdge * shortEdge <= 8_294_400,
    `Invalid size '${body.size}'.`,
  );
  return {
    body,
    model: body.model,
    isImageCall: true,
    size,
    transparent,
    mask,
    parts: [{ text: body.prompt }, ...images],
  };
}

async function parseEditRequest({ bytes, headers }) {
  assertRequest(headers["content-type"]?.startsWith("multipart/form-data"), "An edit must be multipart.");
  const form = await new Response(bytes, { headers: { "Content-Type": headers["content-type"] } }).formData();
  const readImageFile = async (file) => checkImage(Buffer.from(await file.arrayBuffer()), file.type);
  const images = await Promise.all([...form.getAll("image"), ...form.getAll("image[]")].map(readImageFile));
  assertRequest(images.length >= 1 && images.length <= 16, "An edit takes 1 to 16 images.");
  const mask = form.has("mask") ? await readImageFile(form.get("mask")) : undefined;
  if (mask) {
    assertRequest(
      form.get("mask").type === "image/png" && mask.hasAlpha,
      "The mask must be a PNG with an alpha channel.",
    );
    assertRequest(mask.image.length < 4 * 2 ** 20, "The mask must be under 4 MB.");
    assertRequest(
      mask.width === images[0].width && mask.height === images[0].height,
      "The mask must have the image's size.",
    );
  }
  return parseImageRequest(
    Object.fromEntries([...form].filter(([, value]) => typeof value === "string")),
    images,
    mask?.image,
  );
}

const formatTypedEvent = (type, data) => formatEvent({ type, ...data }, type);
const formatUsage = ({ input, output, cacheRead = 0, cacheWrite = 0 }) => ({
  input_tokens: input,
  input_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
  output_tokens: output,
  total_tokens: input + output,
});

export const openaiProtocol = {
  getMetadata(request) {
    checkKey(request);
    assertRequest(request.path === "/v1/models", "Unknown path.", 404);
    const ids = [...TEXT_MODELS, ...IMAGE_MODELS, "text-embedding-3-small", "whisper-1"];
    return { object: "list", data: ids.map((id) => ({ id, object: "model" })) };
  },
  parseCall(request) {
    checkKey(request);
    if (request.path === "/v1/images/edits") return parseEditRequest(request);
    if (request.path === "/v1/images/generations") return parseImageRequest(JSON.parse(request.bytes));
    assertRequest(request.path === "/v1/responses", "Unknown path.", 404);
    return parseResponsesRequest(JSON.parse(request.bytes));
  },
  buildErrorBody: ({ code, message }) => ({ error: { message, type: code, param: null, code } }),
  emptyBody: { output: [], data: [] },
  buildImageBody: (image, usage) => ({
    data: image ? [{ b64_json: image.toString("base64") }] : [],
    usage: formatUsage(usage),
  }),
  formatStreamStart: (thinking) =>
    formatTypedEvent("response.created", { response: { status: "in_progress" } }) +
    (thinking ? formatTypedEvent("response.reasoning_summary_text.delta", { delta: thinking }) : ""),
  formatDelta: (delta) => formatTypedEvent("response.output_text.delta", { delta }),
  keepAlive: formatTypedEvent("keepalive", {}),
  reasoningDelta: formatTypedEvent("response.reasoning_summary_text.delta", { delta: "Hm. " }),
  formatStreamError: ({ code, message }) =>
    formatTypedEvent("response.failed", { response: { status: "failed", error: { code, message } } }),
  formatStreamEnd(finishMode, usage) {
    const reason = { length: "max_output_tokens", blocked: "content_filter", "odd-finish": "eclipse" }[finishMode];
    const status = reason ? "incomplete" : "completed";
    const response = { status, incomplete_details: reason ? { reason } : null, usage: formatUsage(usage) };
    const refusal =
      finishMode === "refusal" ? formatTypedEvent("response.refusal.delta", { delta: "I can't help with that." }) : "";
    return refusal + formatTypedEvent(`response.${status}`, { response });
  },
};
