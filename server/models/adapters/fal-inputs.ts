import { AppError } from "../../../src/core/errors";
import { OPENAI_IMAGE_SIZES } from "../pricing";
import type { EncodedImage, ImageRequest } from "../types";
import { buildMaskPrompt } from "./adapter";

/** These endpoints take a real mask, in which white is the editable area. */
const MASK_ENDPOINTS = ["fal-ai/flux-pro/v1/fill", "fal-ai/ideogram/v3/edit"];

/** Returns the endpoint and the JSON input for `request`. `upload` returns the address of an image. */
export async function buildFalInput(
  request: ImageRequest,
  upload: (image: EncodedImage) => Promise<string>,
): Promise<{ endpoint: string; input: object }> {
  const { model, source, mask, aspect, transparent, scale } = request;
  if (!/^[\w-]+(\/[\w-][\w.-]*)+$/.test(model))
    throw new AppError("invalid", `“${model}” is not a fal endpoint. Write it like fal-ai/flux-2-pro.`);
  // Background removal and upscaling have no prompt.
  if (source && !request.prompt)
    return { endpoint: model, input: { image_url: await upload(source), upscale_factor: scale, output_format: "png" } };
  if (transparent)
    throw new AppError(
      "invalid",
      "fal cannot draw on a transparent background. Turn that off, and add a Remove background node.",
    );
  if (MASK_ENDPOINTS.includes(model)) {
    if (!source || !mask || request.references.length > 0)
      throw new AppError(
        "invalid",
        `${model} needs an image and a mask, and takes no references. Use it in Edit image with a mask.`,
      );
    const [image_url, mask_url] = await Promise.all([upload(source), upload(mask)]);
    return { endpoint: model, input: { prompt: request.prompt, image_url, mask_url } };
  }
  const { prompt, images } = buildMaskPrompt(request);
  const [width, height] = aspect === "auto" ? [] : OPENAI_IMAGE_SIZES[aspect];
  const input = { prompt, image_size: width && { width, height }, output_format: "png" };
  if (images.length === 0) return { endpoint: model, input };
  return {
    endpoint: model.replace(/(\/edit)?$/, "/edit"),
    input: { ...input, image_urls: await Promise.all(images.map(upload)) },
  };
}
