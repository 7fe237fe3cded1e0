import { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import { type Capture, DESKTOP, type Screenshot, WIDTHS, type Width } from "../../../src/core/iteration/capture";
import type { Review } from "../../../src/core/iteration/record";
import { getRequestText, type RequestCheck } from "../../../src/core/iteration/request-check";
import type { Settings } from "../../../src/core/iteration/settings";
import { createExcerpt } from "../../models/text-format";
import type { Part } from "../../models/types";
import type { AssetStore } from "../../storage/assets/asset-store";
import { describeRequest } from "../prompts/user-prompts";

/** The request that produced the page under review. It is not part of a review's key, so the next step reuses the review. */
export interface ReviewedRequest {
  settings: Settings;
  /** Null if the page was written from a goal. */
  inputCapture: Capture | null;
}

export const VERDICT_LINE =
  /^[ \t#*_]*request[*_]*:[ \t*_]*(met|partly(?: met)?|not met|unclear)\b[ \t*_.:,–—-]*(.*)\n*/im;
/** The height of the unchanged area that the image of the earlier page includes above the first difference. */
const CONTEXT_HEIGHT = 200;
const MAX_REASON_LENGTH = 400;

function findChangedWidth(before: Capture, after: Capture): Width | undefined {
  return (["desktop", "phone"] as const).find((width) => before[width].asset !== after[width].asset);
}

/** Returns one viewport of `before`, starting just above the first pixel row that differs in `after`. */
async function cropFirstDifference(
  assets: AssetStore,
  before: Screenshot,
  after: Screenshot,
): Promise<{ top: number; height: number; bytes: Buffer }> {
  const { sharp } = await import("../../storage/assets/sharp");
  const decodePixels = ({ asset }: Screenshot): Promise<Buffer> =>
    sharp(assets.getVerifiedPath(asset)).removeAlpha().raw().toBuffer();
  const [oldPixels, newPixels] = await Promise.all([decodePixels(before), decodePixels(after)]);
  const { width } = before;
  const getRows = (pixels: Buffer, top: number, count: number): Buffer =>
    pixels.subarray(top * width * 3, (top + count) * width * 3);
  let row = 0;
  while (row < before.height && getRows(oldPixels, row, 1).equals(getRows(newPixels, row, 1))) row++;
  const height = Math.min(DESKTOP.height, before.height);
  const top = Math.max(0, Math.min(row - CONTEXT_HEIGHT, before.height - height));
  const raw = { width, height, channels: 3 } as const;
  return {
    top,
    height,
    bytes: await sharp(getRows(oldPixels, top, height), { raw })
      .jpeg({ quality: 80 })
      .toBuffer(),
  };
}

/** Builds the prompt parts that ask whether the page in `capture` meets the request. */
export async function buildRequestCheckParts(
  { settings, inputCapture }: ReviewedRequest,
  capture: Capture,
  assets: AssetStore,
): Promise<Part[]> {
  const text = `This page is the result of a request of the designer's:

<request>
${new AssetSubstitution().substituteAssets(describeRequest(settings))}
</request>

Begin your answer with one more line, which says whether the page meets it: "Request: met", "Request: partly", "Request: not met" or, if screenshots cannot show it, "Request: unclear", in English, followed by a full stop and one sentence of evidence. Then review the page as a whole, as you would without the request.`;
  const width = inputCapture && findChangedWidth(inputCapture, capture);
  if (!width) return [{ text: inputCapture ? `${text} The screenshots were the same before the request.` : text }];
  const { top, height, bytes } = await cropFirstDifference(assets, inputCapture[width], capture[width]);
  return [
    { text },
    {
      text: `For that line only, the page BEFORE the request, where it first differs. ${WIDTHS[width]}: ${top} to ${top + height} px from the top.`,
    },
    { image: { mime: "image/jpeg", bytes } },
  ];
}

/** Splits `reply` into its verdict line and the critique, which the next step must get without that line. */
export function extractRequestCheck(reply: string, settings: Settings): { critique: string; check?: RequestCheck } {
  const [line, word, reason = ""] = VERDICT_LINE.exec(reply) ?? [];
  if (!line || !word) return { critique: reply };
  const verdict = word.toLowerCase().replace("partly met", "partly").replace(" ", "-") as RequestCheck["verdict"];
  const check = { request: getRequestText(settings), verdict, reason: createExcerpt(reason, MAX_REASON_LENGTH) };
  return { critique: reply.replace(line, ""), check };
}

/** Adapts the `review` of another page with equal screenshots, whose verdict holds only for an equal request. */
export function adaptRequestCheck(
  review: Review,
  reviewedRequest: ReviewedRequest | undefined,
  capture: Capture,
): Review {
  const { request_check, ...otherFields } = review;
  if (!reviewedRequest) return otherFields;
  const { settings, inputCapture } = reviewedRequest;
  const request = getRequestText(settings);
  if (inputCapture && !findChangedWidth(inputCapture, capture)) {
    const reason = "The screenshots are the same as before this card.";
    return { ...otherFields, request_check: { request, verdict: "unclear", reason } };
  }
  return request_check?.request === request ? review : otherFields;
}
