import { getAssetUrl } from "../../client/assets";
import { copyToClipboard } from "../../ui/clipboard";
import type { VisualValue } from "./cells";

/** Converts the image at `url` to PNG, the only image format that the clipboard accepts. */
async function convertToPng(url: string, size: { width: number; height: number }): Promise<Blob> {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const canvas = new OffscreenCanvas(size.width, size.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, size.width, size.height);
  return canvas.convertToBlob();
}

/** Copies an image to the clipboard as a PNG, or a page as its HTML source. */
export function copyVisualValue(value: VisualValue): void {
  const url = getAssetUrl(value.asset);
  if (value.type === "image") copyToClipboard("image/png", convertToPng(url, value));
  else
    copyToClipboard(
      "text/plain",
      fetch(url).then((response) => response.text()),
    );
}
