import type { Settings } from "../../src/core/iteration/settings";
import { isTextPath } from "../../src/core/site-paths";
import { loadPage, Site } from "../sites/site";
import type { IterationSource } from "./chains/iteration-source";
import { findEqualFile, findImageUrl, mentionsFile, toWebFile } from "./prompts/attachments";
import type { TransitionResult } from "./transition";
import type { MediaServices } from "./write-page";

async function isReferenced(site: Site, path: string): Promise<boolean> {
  for (const textPath of site.publicPaths.filter(isTextPath))
    if (mentionsFile(await site.readText(textPath), path)) return true;
  return false;
}

/**
 * Sets `removed_images` to the attached images that the step took out of the page. Deletes the file of each, unless the
 * Original has it or another file refers to it.
 */
export async function detachRemovedImages(
  { chain, page, path }: IterationSource,
  settings: Settings,
  result: TransitionResult,
  { assets, images }: MediaServices,
): Promise<TransitionResult> {
  const attachments = settings.images.filter(({ use }) => use === "place");
  let { outputPage, artifacts } = result;
  if (page === null || !artifacts.input_capture || attachments.length === 0) return result;
  const inputPage = await loadPage(assets, page, path);
  for (const { asset } of attachments) {
    const file = await toWebFile(asset, images);
    if (!(await findImageUrl(inputPage, file)) || (await findImageUrl(outputPage, file))) continue;
    artifacts = { ...artifacts, removed_images: [...(artifacts.removed_images ?? []), asset] };
    const filePath = await findEqualFile(outputPage, file.bytes);
    if (!filePath || (await isReferenced(outputPage.site, filePath))) continue;
    if (chain.original !== null && (await Site.load(assets, chain.original)).files.has(filePath)) continue;
    outputPage = await outputPage.withFiles({ [filePath]: null });
    artifacts.changed_files = outputPage.site.listChangedPaths(inputPage.site);
  }
  return { ...result, outputPage, artifacts };
}
