import { ImageDown } from "lucide-react";
import { type ReactElement, useState } from "react";
import { api } from "../../../client/api";
import { joinLabels } from "../../../core/format";
import { type ChainEntry, toChainEntry } from "../../../core/iteration/chain-entries";
import { SCHEME_LABELS, type Viewport } from "../../../core/iteration/viewport";
import { Button } from "../../../ui/Button";
import { startDownload } from "../../../ui/download";
import { showErrorToast } from "../../../ui/toast";

interface ComparisonProps {
  before: ChainEntry;
  after: ChainEntry;
  path: string | null;
  viewport: Viewport;
}

const MARGIN = 40;
const HEADER_HEIGHT = 112;
const COLORS = {
  light: { background: "#f4f3f0", text: "#1b1b1f", detail: "#62626b", border: "#d4d2cb" },
  dark: { background: "#131316", text: "#ececf0", detail: "#a0a0ab", border: "#3c3c44" },
};

/** Draws both full pages side by side, each under its label. */
async function drawComparison({ before, after, path, viewport }: ComparisonProps): Promise<Blob> {
  const { width, scheme } = viewport;
  const images = await Promise.all(
    [before, after].map(async ({ page }) => {
      const response = await api.getScreenshot({ assetId: page as string, path: path ?? undefined, width, scheme });
      return createImageBitmap(await response.blob());
    }),
  );
  const pageHeight = Math.max(...images.map(({ height }) => height));
  const canvas = new OffscreenCanvas(2 * width + 3 * MARGIN, HEADER_HEIGHT + pageHeight + MARGIN);
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  const { fontFamily } = getComputedStyle(document.body);
  const colors = COLORS[scheme];
  context.fillStyle = colors.background;
  context.fillRect(0, 0, canvas.width, canvas.height);
  for (const [index, image] of images.entries()) {
    const entry = index === 0 ? before : after;
    // The dialog's own titles name models and scores, which are not for a client.
    const title = entry.card ? toChainEntry(entry.card, entry.index).title : entry.title;
    const left = MARGIN + index * (width + MARGIN);
    Object.assign(context, { font: `650 30px ${fontFamily}`, fillStyle: colors.text });
    context.fillText(index === 0 ? "Before" : "After", left, 62);
    Object.assign(context, { font: `16px ${fontFamily}`, fillStyle: colors.detail });
    context.fillText(joinLabels(title, path, `${width} px`, SCHEME_LABELS[scheme]), left, 90, width);
    context.fillStyle = colors.border;
    context.fillRect(left - 1, HEADER_HEIGHT - 1, width + 2, image.height + 2);
    context.drawImage(image, left, HEADER_HEIGHT, width, image.height);
    image.close();
  }
  return canvas.convertToBlob({ type: "image/png" });
}

export function ComparisonImageButton(props: ComparisonProps): ReactElement {
  const [isPending, setIsPending] = useState(false);
  async function downloadImage(): Promise<void> {
    const { width, scheme } = props.viewport;
    setIsPending(true);
    await drawComparison(props)
      .then((png) => startDownload(png, `before and after ${width} ${scheme}.png`))
      .catch(showErrorToast);
    setIsPending(false);
  }
  return (
    <Button icon={ImageDown} disabled={isPending} onClick={downloadImage}>
      Download image
    </Button>
  );
}
