import type { LayoutTools } from "../../layout/in-page/tools";
import type { Box, Content, LayoutNode, Snapshot } from "../../layout/in-page/types";
import type { Declarations } from "../types";

/** A layout problem at the current width. `squeezed` content is too narrow to read, and a `stretched` image is distorted. */
export interface Problem {
  kind: "overflow" | "clipped" | "collision" | "wrapping" | "squeezed" | "stretched";
  node: LayoutNode;
  relatedNode?: LayoutNode;
}

export type StyleChange = [node: LayoutNode, declarations: Declarations];

/** One kind of CSS change that can repair a problem. */
export interface Move {
  /** Moves are tried in ascending order, so a less invasive one has a lower rank. */
  rank: number;
  /** Completes "Fixed by …". */
  method: string;
  kinds: Problem["kind"][];
  /** Returns the changes that apply the move to `node`, or nothing if it does not apply there. */
  getChanges(node: LayoutNode, problem: Problem, snapshot: Snapshot): StyleChange[] | false | undefined;
}

/** The functions that the moves share. They are passed in, because each group of moves is serialized alone. */
export interface MoveTools extends LayoutTools {
  getWidth(node: LayoutNode): number;
  /** Returns the used value of `property` in px. */
  getPixels(node: LayoutNode, property: string): number;
  /** Returns the value of `property` before layout, such as `auto`, `50%` or `300px`. */
  getSpecified(node: LayoutNode, property: string): string;
  isMedia(node: LayoutNode): boolean;
  /** True for an SVG that is cropped when it is narrowed, and for a canvas under labels that would not move with it. */
  isRigidGraphic(node: LayoutNode): boolean;
  isDataTable(node: LayoutNode): boolean;
  /** Returns the children of `node` that take up space in its flow. */
  listItems(node: LayoutNode): LayoutNode[];
  /** Whether two items of `node` are side by side. */
  isRow(node: LayoutNode): boolean;
  listSubtree(node: LayoutNode, snapshot: Snapshot): LayoutNode[];
  listContents(node: LayoutNode, snapshot: Snapshot): Content[];
  /** Returns a node that `overflow-x: clip` on `node` would crop, other than a positioned shape with no content. */
  findCroppedNode(node: LayoutNode, snapshot: Snapshot): LayoutNode | undefined;
}

export function createMoveTools(tools: LayoutTools): MoveTools {
  const listItems = ({ children }: LayoutNode): LayoutNode[] =>
    children.flatMap((child) => {
      if (child.display === "contents") return listItems(child);
      return tools.isOutOfFlow(child) || child.box.right - child.box.left < 1 ? [] : [child];
    });
  return {
    ...tools,
    getWidth: ({ box }) => box.right - box.left,
    getPixels: ({ style }, property) => Number.parseFloat(style.getPropertyValue(property)) || 0,
    getSpecified: ({ element }, property) => `${element.computedStyleMap().get(property)}`,
    isMedia: ({ element }) => element.matches("img, video, canvas, svg[viewBox]"),
    isRigidGraphic: (node) =>
      node.element.matches("svg:not([viewBox])") ||
      (node.element.localName === "canvas" && (node.parent?.children.some(tools.isOutOfFlow) ?? false)),
    isDataTable: ({ element }) =>
      element instanceof HTMLTableElement &&
      !element.querySelector("table") &&
      (element.querySelector("th") !== null || (element.rows.length > 2 && (element.rows[0]?.cells.length ?? 0) > 2)),
    listItems,
    isRow: (node) =>
      listItems(node).some(({ box }, index, items) => {
        const nextBox = items[index + 1]?.box;
        return nextBox && nextBox.top < box.bottom - 1 && nextBox.bottom > box.top && nextBox.left !== box.left;
      }),
    listSubtree: ({ index, lastIndex }, { nodes }) => nodes.slice(index, lastIndex + 1),
    findCroppedNode: (node, { nodes, contents }) => {
      const isOutside = ({ left, right }: Box): boolean => left < node.box.left - 0.5 || right > node.box.right + 0.5;
      const isShape = (inner: LayoutNode): boolean =>
        tools.listPath(inner, node).some(tools.isOutOfFlow) && !inner.style.backgroundImage.includes("url(");
      const isExposed = (inner: LayoutNode, box: Box): boolean =>
        tools.contains(node, inner) &&
        isOutside(box) &&
        !tools
          .listPath(inner, node)
          .slice(1)
          .some(({ style }) => style.overflowX !== "visible");
      return (
        contents.find((content) => content.boxes.some((box) => isExposed(content.node, box)))?.node ??
        nodes.find((inner) => isExposed(inner, inner.box) && !isShape(inner))
      );
    },
    listContents: (node, { contents }) => contents.filter((content) => tools.contains(node, content.node)),
  };
}
