import type { PatchOfType } from "../../../src/core/editing/patch";
import type { Element } from "../markup";
import { CSS_URL, rewriteCssUrls } from "../references";
import { toRelativeUrl } from "../urls";
import { reloadWithEdits } from "./content-patches";
import { type AppliedPatch, type EditSession, getSourceSelector, requireSource, type View } from "./edit-session";
import { readTargetImage } from "./in-page/elements";
import { createUnmappedRefusal, PatchRefusal } from "./refusal";
import type { Range, SourcePage } from "./source/source-page";
import { listChildElements, removeElement } from "./source/structure-edits";
import { applyEdits, type FileEdit } from "./source/text-edits";
import { applyStylePatch } from "./style/style-patch";

/** An uploaded image, stored in a format that browsers decode. */
export interface WebImage {
  asset: string;
  width: number;
  height: number;
}

/** These attributes name other versions of the old image. */
const VARIANT_ATTRIBUTES = ["srcset", "sizes", "data-srcset", "data-sizes"];

/** The content of these elements would cover a background image. */
const OPAQUE_TAG_PATTERN = /^(svg|image|video|canvas|iframe|object|embed)$/;

/** The last layer is the picture, and earlier ones are overlays. */
function findLastUrl(value: string): Range | undefined {
  const match = [...value.matchAll(new RegExp(CSS_URL, "gi"))].at(-1);
  return match && !value.includes("image-set(")
    ? { start: match.index, end: match.index + match[0].length }
    : undefined;
}

function planImageEdits(page: SourcePage, element: Element, url: string, image: WebImage): FileEdit[] {
  const parent = element.parentNode as Element;
  const sources =
    parent.tagName === "picture" ? listChildElements(parent).filter(({ tagName }) => tagName === "source") : [];
  const [width = 0, height = 0] = ["width", "height"].map((name) => Number(page.getAttributeValue(element, name)));
  // With the old aspect ratio, the new image would be distorted.
  const newHeight = width > 0 && height > 0 ? String(Math.round((width * image.height) / image.width)) : undefined;
  return [
    ...sources.map((source) => removeElement(page, source)),
    ...page.setAttribute(element, "src", url),
    ...(page.getAttribute(element, "data-src") ? page.setAttribute(element, "data-src", url) : []),
    ...VARIANT_ATTRIBUTES.flatMap((name) => page.setAttribute(element, name, null)),
    ...(newHeight ? page.setAttribute(element, "height", newHeight) : []),
  ];
}

export async function applyImagePatch(
  session: EditSession,
  view: View,
  { selector, name }: PatchOfType<"image">,
  image: WebImage,
): Promise<AppliedPatch> {
  const { page, tab } = session;
  const selectedTarget = await session.requireTarget(selector);
  if (OPAQUE_TAG_PATTERN.test(selectedTarget.tagName))
    throw new PatchRefusal("invalid", `A <${selectedTarget.tagName}> draws its own content. Select an image or a box.`);
  if (page.basePath === undefined) throw createUnmappedRefusal("The page's <base> loads its images from another site");
  const { basePath } = page;
  const { background, imageIndex } = await tab.callFunction(readTargetImage);
  const innerSelector = selectedTarget.tagName === "picture" ? `:is(${selector}) > img` : undefined;
  const imageSelector = imageIndex === undefined ? innerSelector : getSourceSelector(imageIndex);
  const target = imageSelector ? await session.requireTarget(imageSelector) : selectedTarget;
  const {
    site,
    paths: [path = ""],
  } = await session.site.withMediaFiles([{ asset: image.asset, name }]);
  session.setSite(site);
  const url = toRelativeUrl(basePath, path);
  const fileName = `“${path.replace(/.*\//, "")}”`;

  if (target.tagName !== "img") {
    const token = `url("${url}")`;
    const { origin } = new URL(tab.page.url());
    const layers = rewriteCssUrls(background, (layerUrl) => {
      const layerPath = layerUrl.startsWith(`${origin}/`) ? site.findPath(new URL(layerUrl).pathname) : undefined;
      return layerPath && `"${toRelativeUrl(basePath, layerPath)}"`;
    });
    const range = findLastUrl(layers);
    const value = range ? applyEdits(layers, [{ ...range, text: token }]) : token;
    const patch = { type: "style", selector, property: "background-image", value, scope: "element" } as const;
    const { locations } = await applyStylePatch(session, view, patch, { url: token, findToken: findLastUrl });
    // A first background image would repeat at its own size.
    if (!range) await applyStylePatch(session, view, { ...patch, property: "background-size", value: "cover" });
    return { summary: `Replaced the background of ${target.label} with ${fileName}.`, locations };
  }

  const element = requireSource(target);
  const edits = planImageEdits(page, element, url, image);
  const removedCount = edits.filter(({ start, text }) => text === "" && start < page.getRange(element).start).length;
  const newSelector = getSourceSelector((target.sourceIndex ?? 0) - removedCount);
  const { locations, target: newTarget } = await reloadWithEdits(session, view, edits, newSelector);
  const shownImage = newTarget && (await tab.callFunction(readTargetImage));
  if (!shownImage?.isLoaded || site.findPath(new URL(shownImage.url).pathname) !== path)
    throw createUnmappedRefusal("A script chooses this image");
  return {
    summary: `Replaced ${target.attributes.alt ? `the image ${target.label}` : "an image"} with ${fileName}.`,
    locations,
  };
}
