import { AppError } from "../../../src/core/errors";
import type { Artifacts } from "../../../src/core/iteration/record";
import { createSinglePage, type SitePage } from "../../sites/site";
import { toRelativeUrl } from "../../sites/urls";
import type { AssetStore } from "../../storage/assets/asset-store";
import { describeLostAssets, describeUnplacedImages, type PlaceableImage } from "../prompts/attachments";
import type { SiteView } from "../prompts/site-view";
import type { PageReply } from "./parse-reply";
import { ReplyRejectedError } from "./rejection";
import { resolveReplyPaths } from "./resolve-paths";
import { getLanguage } from "./shown-text";
import { toMarkup, validateReply } from "./validate-reply";

interface ReplyContext {
  view: SiteView;
  placeableImages: readonly PlaceableImage[];
  /** If set, the reply may change only these files. */
  editablePaths?: readonly string[];
  assets: AssetStore;
}

/** Stores the files that `reply` changes or creates, and the images that it places. Throws `ReplyRejectedError`. */
export async function applyReply(
  reply: PageReply,
  { view, placeableImages, editablePaths, assets }: ReplyContext,
): Promise<{ page: SitePage } & Pick<Artifacts, "change" | "warnings">> {
  const { tokens, pageText } = view;
  const resolvedReply = view.page ? resolveReplyPaths(reply, view.page) : reply;
  const namedPaths = "edits" in resolvedReply ? resolvedReply.edits.flatMap(({ path }) => path ?? []) : [];
  const { editedTexts, change } = validateReply(resolvedReply, pageText, await view.listOtherTexts(namedPaths), tokens);
  const lockedText = editablePaths && [...editedTexts.keys()].find(({ path }) => !editablePaths.includes(path));
  if (lockedText) throw new ReplyRejectedError(`“${lockedText.path}” cannot be changed or created in this step.`);

  const oldCode = Array.from(editedTexts.keys(), (text) => toMarkup(text, text.pieces)).join("\n");
  const newCode = Array.from(editedTexts, ([text, pieces]) => toMarkup(text, pieces)).join("\n");
  const warnings = [
    ...describeLostAssets(oldCode, newCode, tokens),
    ...describeUnplacedImages(placeableImages, newCode),
  ];
  if (view.page && editedTexts.size === 0) return { page: view.page, change, warnings };

  const placedImages = placeableImages.filter(({ token }) => newCode.includes(token));
  const media = await Promise.all(
    placedImages.map(async ({ attachment: { name }, file }) => ({
      name,
      asset: await assets.put(file.bytes, file.extension),
    })),
  );
  const basePage = view.page ?? (await createSinglePage(assets, newCode));
  const { site, paths } = await basePage.site.withMediaFiles(media);
  const files = view.restoreFiles(editedTexts, (path) => {
    // A URL in a script or in data is resolved against the page.
    const referrerPath = getLanguage(path) === "other" ? basePage.path : path;
    return new Map(placedImages.map(({ token }, index) => [token, toRelativeUrl(referrerPath, paths[index] ?? "")]));
  });
  const outputSite = await site.withFiles(files).catch((error: unknown) => {
    throw error instanceof AppError && error.code === "invalid" ? new ReplyRejectedError(error.message) : error;
  });
  return { page: await outputSite.getPage(basePage.path), change, warnings };
}
