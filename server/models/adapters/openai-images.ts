import { type default as OpenAI, toFile } from "openai";
import sharp from "sharp";
import { OPENAI_IMAGE_SIZES } from "../pricing";
import { parseProviderError } from "../provider-error";
import type { EncodedImage, ImageRequest } from "../types";
import { type Attempt, decodeImageResponse } from "./adapter";

/** By default, OpenAI may retain the edits of this model for 30 days. */
const STORING_MODEL = "gpt-image-2.6-sunburst";

export async function generateImage(client: OpenAI, request: ImageRequest, attempt: Attempt): Promise<Buffer> {
  const { model, prompt, source, mask, references, quality, transparent } = request;
  const body = {
    model,
    prompt,
    quality,
    size: await getImageSize(request),
    output_format: "png",
    background: transparent ? "transparent" : "opaque",
  } as const;
  const images = source ? [source, ...references] : references;
  const options = { signal: attempt.signal };
  const { data, usage } = await (images.length === 0
    ? client.images.generate(body, options)
    : editWithoutStoring(
        client,
        {
          ...body,
          image: await Promise.all(images.map(toUploadFile)),
          ...(mask && { mask: await toUploadFile(await toAlphaMask(mask), 0) }),
        },
        options,
      ));
  attempt.reportProgress();
  if (usage) attempt.reportUsage({ inputTokens: usage.input_tokens, outputTokens: usage.output_tokens });
  return decodeImageResponse(data?.[0]?.b64_json);
}

/** OpenAI documents `store` only for JSON requests, so an edit whose form field it rejects is sent without it. */
function editWithoutStoring(
  client: OpenAI,
  body: OpenAI.ImageEditParamsNonStreaming,
  options: OpenAI.RequestOptions,
): Promise<OpenAI.ImagesResponse> {
  if (body.model !== STORING_MODEL) return client.images.edit(body, options);
  const unstoredBody = { ...body, store: false };
  return client.images.edit(unstoredBody, options).catch((error: unknown) => {
    const { status, message = "" } = parseProviderError(error) ?? {};
    if (status !== 400 || !/\bstore\b/.test(message)) throw error;
    return client.images.edit(body, options);
  });
}

/**
 * Returns the `size` parameter. With `aspect: "auto"`, an edit keeps the aspect ratio of `source`, up to the limit of
 * 3:1.
 */
async function getImageSize({ aspect, source }: ImageRequest): Promise<string> {
  if (aspect !== "auto") return OPENAI_IMAGE_SIZES[aspect].join("x");
  if (!source) return "auto";
  const { width, height } = await sharp(source.bytes).metadata();
  const ratio = Math.min(3, Math.max(width, height) / Math.min(width, height));
  const shortEdge = Math.round(Math.min(1024, Math.sqrt((1536 * 1024) / ratio)) / 16) * 16;
  const longEdge = Math.round((shortEdge * ratio) / 16) * 16;
  return width > height ? `${longEdge}x${shortEdge}` : `${shortEdge}x${longEdge}`;
}

function toUploadFile({ mime, bytes }: EncodedImage, index: number): Promise<File> {
  return toFile(bytes, `${index}.${mime.slice("image/".length)}`, { type: mime });
}

/** Converts `mask` to OpenAI's format, in which the editable area is transparent instead of white. */
async function toAlphaMask(mask: EncodedImage): Promise<EncodedImage> {
  const { data, info } = await sharp(mask.bytes)
    .threshold(8)
    .negate()
    .extractChannel(0)
    .raw()
    .toBuffer({ resolveWithObject: true });
  const { width, height } = info;
  const bytes = await sharp({ create: { width, height, channels: 3, background: "black" } })
    .joinChannel(data, { raw: { width, height, channels: 1 } })
    .png()
    .toBuffer();
  return { mime: "image/png", bytes };
}
