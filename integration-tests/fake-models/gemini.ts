import { assertOnlyKeys, assertRequest, checkGeminiSchema, checkImage } from "./checks";
import { formatEvent } from "./respond";
import { createPng, getSizeForAspect } from "./samples";

const TEXT_MODELS = [
  "gemini-4-hydrogen",
  "gemini-4-neon",
  "gemini-4-carbon",
  "gemini-3.5-flash-lite",
  "gemini-4-argon",
];
const IMAGE_MODELS = ["gemini-nano-banana-2.1", "gemini-nano-banana-3"];
const ASPECT_RATIOS = "1:1 2:3 3:2 3:4 4:3 4:5 5:4 9:16 16:9 21:9 1:4 4:1 1:8 8:1".split(" ");
const CONFIG_FIELDS = [
  "maxOutputTokens",
  "thinkingConfig",
  "responseMimeType",
  "responseJsonSchema",
  "responseModalities",
  "imageConfig",
];
const PAGE_SIZE = 5;

function checkKey({ headers, key }) {
  assertRequest(
    headers["x-goog-api-key"] === key,
    "API key not valid. Please pass a valid API key.",
    400,
    "INVALID_ARGUMENT",
  );
}

const buildCandidate = (parts, finishReason = undefined) => ({
  candidates: [{ content: parts && { role: "model", parts }, finishReason }],
});
const buildInlinePart = (bytes) => ({ inlineData: { mimeType: "image/png", data: bytes.toString("base64") } });

/** A quarter of `output` is reported as thinking tokens, which are counted separately and billed at the same rate. */
function formatUsage({ input, output, cacheRead = undefined }) {
  const thoughtsTokenCount = Math.floor(output / 4);
  return {
    usageMetadata: {
      promptTokenCount: input,
      cachedContentTokenCount: cacheRead,
      candidatesTokenCount: output - thoughtsTokenCount,
      thoughtsTokenCount,
    },
  };
}

const buildBlockedPrompt = (usage) => ({
  promptFeedback: { blockReason: "PROHIBITED_CONTENT" },
  ...formatUsage({ ...usage, output: 0 }),
});

function buildErrorBody({ status, code, message, quotaId, retryAfterMs }) {
  const details = [
    ...(quotaId ? [{ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] }] : []),
    ...(retryAfterMs
      ? [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${retryAfterMs / 1000}s` }]
      : []),
  ];
  return { error: { code: status, message, status: code, details } };
}

export const geminiProtocol = {
  getMetadata(request) {
    checkKey(request);
    assertRequest(request.path === "/v1beta/models", "Unknown path.", 404);
    const models = [
      ...[...TEXT_MODELS, ...IMAGE_MODELS].map((id) => ({
        name: `models/${id}`,
        supportedGenerationMethods: ["generateContent"],
      })),
      { name: "models/gemini-embedding-2", supportedGenerationMethods: ["embedContent"] },
    ];
    const offset = Number(request.query.get("pageToken") ?? 0);
    return {
      models: models.slice(offset, offset + PAGE_SIZE),
      nextPageToken: offset + PAGE_SIZE < models.length ? String(offset + PAGE_SIZE) : undefined,
    };
  },
  async parseCall(request) {
    checkKey(request);
    const [, model, method] = /^\/v1beta\/models\/(.+):(\w+)$/.exec(request.path) ?? [];
    assertRequest(
      [...TEXT_MODELS, ...IMAGE_MODELS].includes(model),
      `models/${model} is not found for API version v1beta.`,
      404,
      "NOT_FOUND",
    );
    assertRequest(request.bytes.length <= 20 * 2 ** 20, "Request payload size exceeds the limit: 20971520 bytes.");
    const body = JSON.parse(request.bytes);
    const config = body.generationConfig ?? {};
    assertOnlyKeys(body, ["contents", "systemInstruction", "generationConfig"]);
    assertOnlyKeys(config, CONFIG_FIELDS);
    assertOnlyKeys(config.thinkingConfig ?? {}, ["thinkingLevel", "includeThoughts"]);
    assertRequest(config.thinkingConfig?.thinkingLevel !== "MINIMAL", "Thinking level MINIMAL is not supported.");
    assertRequest(
      !config.responseJsonSchema || config.responseMimeType === "application/json",
      "A schema needs a JSON MIME type.",
    );
    const parts = await Promise.all(
      body.contents
        .flatMap((content) => content.parts)
        .map(({ text, inlineData }) => {
          assertRequest(text || inlineData, "A part must not be empty.");
          return inlineData ? checkImage(Buffer.from(inlineData.data, "base64"), inlineData.mimeType) : { text };
        }),
    );
    const isImageCall = Boolean(config.responseModalities?.includes("IMAGE"));
    assertRequest(
      isImageCall === IMAGE_MODELS.includes(model),
      "The model does not support the requested response modalities.",
    );
    assertRequest(
      method === (isImageCall ? "generateContent" : "streamGenerateContent"),
      "The fake streams text, and only text.",
    );
    const images = parts.filter((part) => part.image);
    const { aspectRatio, imageSize = "1K" } = config.imageConfig ?? {};
    assertRequest(!aspectRatio || ASPECT_RATIOS.includes(aspectRatio), "Invalid aspect ratio.");
    assertRequest(["1K", "2K", "4K"].includes(imageSize), "Invalid image size.");
    assertRequest(!isImageCall || images.length <= 14, "At most 14 images.");
    const schema = config.responseJsonSchema && checkGeminiSchema(config.responseJsonSchema);
    const system = body.systemInstruction?.parts.map((part) => part.text).join("\n");
    return {
      body,
      model,
      system,
      schema,
      parts,
      isImageCall,
      size: isImageCall ? getSizeForAspect(aspectRatio, images[0]) : undefined,
    };
  },
  buildErrorBody,
  emptyBody: { candidates: [] },
  async buildImageBody(image, usage, fail) {
    if (fail === "refusal") return buildBlockedPrompt(usage);
    if (fail === "blocked") return { ...buildCandidate(undefined, "IMAGE_SAFETY"), ...formatUsage(usage) };
    if (!image)
      return { ...buildCandidate([{ text: "What would you like me to draw?" }], "NO_IMAGE"), ...formatUsage(usage) };
    const draftPart = { ...buildInlinePart(await createPng("grey", 8)), thought: true };
    return {
      ...buildCandidate([draftPart, { text: "Here it is." }, buildInlinePart(image)], "STOP"),
      ...formatUsage(usage),
    };
  },
  formatStreamStart: (thinking) => (thinking ? formatEvent(buildCandidate([{ text: thinking, thought: true }])) : ""),
  formatDelta: (text) => formatEvent(buildCandidate([{ text }])),
  keepAlive: formatEvent(buildCandidate([{ text: "" }])),
  reasoningDelta: formatEvent(buildCandidate([{ text: "Hm. ", thought: true }])),
  formatStreamError: (error) => JSON.stringify(buildErrorBody(error)),
  formatStreamEnd(finishMode, usage) {
    if (finishMode === "refusal") return formatEvent(buildBlockedPrompt(usage));
    const reason = { length: "MAX_TOKENS", continuation: "CONTINUATION", blocked: "SAFETY", "odd-finish": "ECLIPSE" }[
      finishMode
    ];
    return formatEvent({ ...buildCandidate(undefined, reason ?? "STOP"), ...formatUsage(usage) });
  },
};
