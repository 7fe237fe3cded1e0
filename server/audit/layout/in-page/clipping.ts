import type { describeElement } from "./describe-element";
import type { LayoutTools } from "./tools";
import type { Box, Candidate, Content, LayoutNode, PixelCheck, Snapshot } from "./types";

/** Finds content that is cut off by a container or by the screen. */
export function findClipping(snapshot: Snapshot, tools: LayoutTools, describe: typeof describeElement): Candidate[] {
  const MIN_TEXT_CUT_PX = 4;
  const MIN_MEDIA_CUT_RATIO = 0.08;
  const CAROUSEL_PATTERN = /carousel|slider|slide(s|show)?\b|swiper|slick|marquee|ticker|flickity|splide|embla/i;
  const { intersect, getThickness, getBoxWidth, getExcess, listPath, isDisplaced } = tools;

  /** A track has slides of one width side by side, and either moves or has a slide that is wholly out of view. */
  function isTrack({ children, style, display }: LayoutNode, clip: Box): boolean {
    const [first, second] = children;
    if (!first || !second || display === "table-row" || getBoxWidth(first.box) < 80) return false;
    if (
      Math.abs(getBoxWidth(first.box) - getBoxWidth(second.box)) > 1 ||
      Math.abs(first.box.left - second.box.left) < 40
    )
      return false;
    return (
      style.transform !== "none" ||
      style.transitionProperty.includes("transform") ||
      children.some(({ box }) => box.left >= clip.right - 1 || box.right <= clip.left + 1)
    );
  }
  const hasCarouselName = ({ element }: LayoutNode): boolean =>
    !element.matches("html, body") &&
    CAROUSEL_PATTERN.test(["class", "id", "aria-roledescription"].map((name) => element.getAttribute(name)).join());
  const isTruncated = ({ style }: LayoutNode): boolean =>
    style.textOverflow !== "clip" || style.webkitLineClamp !== "none" || style.maskImage !== "none";

  /** A teaser fades out, or has a control that expands it. */
  function isTeaser({ element }: LayoutNode): boolean {
    const { content, backgroundImage } = getComputedStyle(element, "::after");
    const isExpander = (control: Element | null): boolean =>
      control !== null &&
      (control.matches("[aria-expanded=false]") ||
        /^.{0,12}\b(more|expand|all)\b.{0,12}$/i.test(control.textContent.trim()));
    return (
      (content !== "none" && backgroundImage.includes("gradient")) ||
      [element.nextElementSibling, element.lastElementChild].some(isExpander)
    );
  }

  /** A picture is cropped on purpose if it is positioned, wider than its parent by a percentage, or alone in a frame. */
  function isCropped(innerPath: LayoutNode[], clipper?: LayoutNode): boolean {
    const isEnlarged = ({ element }: LayoutNode): boolean => {
      const width = `${element.computedStyleMap().get("width")}`;
      return width.endsWith("%") && Number.parseFloat(width) > 100;
    };
    const isFrame = ({ box, index, lastIndex }: LayoutNode): boolean =>
      getBoxWidth(box) < 200 ||
      !snapshot.nodes.slice(index, lastIndex + 1).some(({ hasWords, position }) => hasWords && position !== "absolute");
    return (
      innerPath.some((step) => isDisplaced(step) || isEnlarged(step)) || (clipper !== undefined && isFrame(clipper))
    );
  }

  function checkContent({ type, node, target, boxes }: Content): Candidate | undefined {
    const { clip } = node;
    const getCut = (side: keyof Box): number =>
      boxes.reduce((cut, box) => Math.max(cut, getExcess(box, clip, side)), 0);
    const side = tools.sides.find((side) => getCut(side) >= 0.5);
    if (!side) return undefined;
    const isSideways = side === "left" || side === "right";
    const clipper = node.clippers[side];
    const path = listPath(node, clipper?.parent);
    const innerPath = path.filter((step) => step !== clipper);
    const visibleBox = boxes.map((box) => intersect(box, clip)).findLast((box) => getThickness(box) > 3);
    const isInView = ({ box }: LayoutNode): boolean => getBoxWidth(intersect(box, clip)) > 0;
    const isMovedOutOfView = (step: LayoutNode): boolean =>
      isDisplaced(step) && (!isSideways || (!isInView(step) && isInView(step.parent ?? step)));
    if (!visibleBox && (innerPath.some(isMovedOutOfView) || tools.isIndentedAway(node))) return undefined;
    if (type === "media" && (!isSideways || isCropped(innerPath, clipper))) return undefined;
    if (path.some(isTruncated) || (type === "text" && node.element.closest("[aria-hidden=true]"))) return undefined;
    if (path.some((step) => hasCarouselName(step) || (isSideways && isTrack(step, clip)))) return undefined;
    if (!isSideways && clipper && isTeaser(clipper)) return undefined;

    const isScreenEdge = !clipper || (isSideways && Math.abs(clip[side] - (side === "left" ? 0 : snapshot.width)) < 1);
    const outermost = innerPath.findLast(({ box }) => getExcess(box, clip, side) >= 0.5) ?? node;
    const clipperKey = `cut ${isSideways} ${clipper ? tools.getSignature(clipper) : ""}`;
    const minCutPx = type === "media" ? Math.max(8, getBoxWidth(node.box) * MIN_MEDIA_CUT_RATIO) : MIN_TEXT_CUT_PX;
    // Content that is wholly out of view sideways only extends a range, because it may be a closed panel.
    const hiddenSeverity = isSideways ? 0.05 : 1;
    return {
      kind: "clipped",
      node,
      relatedNode: clipper === node ? undefined : clipper,
      cause: isScreenEdge ? `cut ${tools.getSignature(outermost)}` : clipperKey,
      intentKey: clipperKey,
      severity: visibleBox ? getCut(side) / minCutPx : hiddenSeverity,
      isAmbiguous: !visibleBox || type === "media" || innerPath.some(isDisplaced),
      getMessage: (): string =>
        `${describe(node.element)} is ${visibleBox ? "cut off" : "hidden"} ${isScreenEdge ? "at the side of the screen" : "by the edge of its box"}`,
      getChecks: (): PixelCheck[] => [
        visibleBox || !clipper
          ? { expected: "visible", target, region: visibleBox ?? clip }
          : { expected: "visible", target: clipper.element, region: clipper.box },
      ],
    };
  }

  const candidates = snapshot.contents.flatMap((content) => checkContent(content) ?? []);
  // A container that hides whole items sideways may be a gallery that a script scrolls.
  const galleryKeys = new Set(
    candidates.filter(({ node }) => getBoxWidth(intersect(node.box, node.clip)) < 0).map(({ intentKey }) => intentKey),
  );
  for (const candidate of candidates) candidate.isAmbiguous ||= galleryKeys.has(candidate.intentKey);
  return candidates;
}
