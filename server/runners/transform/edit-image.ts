import { AppError } from "../../../src/core/errors";
import { type editImage, MASK_ASPECT_MESSAGE } from "../../../src/nodes/transform/edit-image";
import type { Runner } from "../../engine/runner";
import { flattenOnBackground } from "../background";
import { requestImage } from "../image-model";
import { getInputValue, getInputValues } from "../inputs";
import { blendWithMask, createMask, hasSameAspectRatio } from "./edit-mask";

const MAX_SOURCE_EDGE = 2048;

export const runEditImage: Runner<typeof editImage> = async (step) => {
  const { params, tools } = step;
  const originalImage = getInputValue(step, "image", "image");
  const maskAsset = (getInputValues(step, "mask", "image")[0] ?? params.mask)?.asset;
  // A template variable can set `aspect`, which the validation before the run cannot detect.
  if (maskAsset && params.aspect !== "auto") throw new AppError("invalid", MASK_ASPECT_MESSAGE);
  const encodedImage = await tools.images.encodeForModel(originalImage.asset, MAX_SOURCE_EDGE);
  const { image: source, background } = params.transparent
    ? { image: encodedImage, background: undefined }
    : await flattenOnBackground(encodedImage);
  const mask = maskAsset ? await createMask(tools.images, maskAsset, source) : undefined;

  const { image, details } = await requestImage(step, { source, mask });
  if (background)
    details.flags.push(
      `The image was edited on ${background}. To keep it transparent, turn on “Transparent background”.`,
    );
  if (!maskAsset) return { outputs: { output: image }, details };
  if (!hasSameAspectRatio(image, originalImage))
    details.flags.push("The model changed the image’s aspect ratio, so its edit may not line up with the rest.");
  return { outputs: { output: await blendWithMask(tools.images, maskAsset, originalImage, image) }, details };
};
