import type { describeElement } from "./describe-element";
import type { LayoutTools } from "./tools";
import type { Box, Candidate, Content, LayoutNode, PixelCheck, Snapshot } from "./types";

/** Finds content in the flow that sticks out of a container with visible edges. */
export function findProtrusions(snapshot: Snapshot, tools: LayoutTools, describe: typeof describeElement): Candidate[] {
  const MIN_PROTRUSION_PX = 5;
  const MIN_CONTAINER_SIZE = 12;
  const { intersect, getThickness, getExcess } = tools;

  /** Returns the part of `box` that is beyond `side` of `limit`. */
  function getOutsidePart(box: Box, limit: Box, side: keyof Box): Box {
    const oppositeSide = ({ left: "right", right: "left", top: "bottom", bottom: "top" } as const)[side];
    return intersect(box, { ...box, [oppositeSide]: limit[side] });
  }

  function checkContainer({ type, node, target }: Content, boxes: Box[], container: LayoutNode): Candidate | undefined {
    const limit = container.box;
    let worst: { box: Box; side: keyof Box; excess: number } | undefined;
    for (const side of type === "media" ? (["right", "left"] as const) : tools.sides) {
      for (const box of boxes) {
        const excess = getExcess(box, limit, side);
        if (excess > (worst?.excess ?? 0.5)) worst = { box, side, excess };
      }
    }
    if (!worst || container.display === "inline" || getThickness(limit) < MIN_CONTAINER_SIZE) return undefined;
    const { box, side, excess } = worst;
    const path = tools.listPath(node, container);
    if (!tools.isPainted(container) || path.some(tools.isDisplaced) || tools.isIndentedAway(node)) return undefined;
    const isSideways = side === "left" || side === "right";
    const subject = (isSideways && path.findLast((step) => getExcess(step.box, limit, side) >= 0.5)) || node;
    const containerName = container.element.matches("header, footer")
      ? `the ${container.element.localName}`
      : "its box";
    return {
      kind: "clipped",
      node: subject,
      relatedNode: container === subject ? undefined : container,
      cause: `protrusion ${tools.getSignature(container)}`,
      severity: excess / MIN_PROTRUSION_PX,
      isAmbiguous: type === "media" || boxes.every((box) => getThickness(intersect(box, limit)) <= 0),
      isSymptom: true,
      getMessage: (): string => `${describe(subject.element)} sticks out of ${containerName}`,
      getChecks: (): PixelCheck[] => [{ expected: "visible", target, region: getOutsidePart(box, limit, side) }],
    };
  }

  return snapshot.contents.flatMap((content) => {
    const { type, node } = content;
    const boxes = content.boxes.map((box) => intersect(box, node.clip)).filter((box) => getThickness(box) > 0);
    // The root element and the body are the page itself.
    for (
      let container = type === "text" ? node : node.parent;
      container?.parent?.parent;
      container = container.parent
    ) {
      if (container === node.scroller) break;
      const candidate = checkContainer(content, boxes, container);
      if (candidate) return candidate;
    }
    return [];
  });
}
