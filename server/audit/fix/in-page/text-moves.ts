import type { LayoutNode, Snapshot } from "../../layout/in-page/types";
import type { Move, MoveTools, Problem, StyleChange } from "./moves";

/** Returns the moves that change how text wraps, or its size. */
export function createTextMoves({ getPixels, listSubtree, contains }: MoveTools): Move[] {
  const MIN_HEADING_SIZE = 20;
  const MIN_MENU_SIZE = 13;
  /** A longer word is an address or a code, which can break anywhere without looking wrong. */
  const LONG_WORD_PATTERN = /\S{20,}/;
  const kinds: Move["kinds"] = ["overflow", "clipped", "collision"];
  const isPartOf = (node: LayoutNode, problem: Problem): boolean =>
    contains(problem.node, node) || (problem.kind === "collision" && node === problem.relatedNode);

  /** The size follows the width of the screen, so that the heading is reduced only as much as each width needs. */
  function shrinkHeading(node: LayoutNode, factor: number, { width }: Snapshot): StyleChange[] | false {
    const fontSize = getPixels(node, "font-size");
    if (!node.hasWords || fontSize * factor < MIN_HEADING_SIZE) return false;
    const viewportSize = Math.floor((fontSize * factor * 1000) / width) / 10;
    return [[node, { "font-size": `min(${Math.round(fontSize)}px, ${viewportSize}vw)` }]];
  }

  function shrinkMenuText(row: LayoutNode, { relatedNode }: Problem, snapshot: Snapshot): StyleChange[] | false {
    const texts = listSubtree(row, snapshot).filter(({ hasWords }) => hasWords);
    const getSize = (node: LayoutNode): number => Math.round(getPixels(node, "font-size") * 0.9);
    const isAllowed = row === relatedNode && texts.every((node) => getSize(node) >= MIN_MENU_SIZE);
    return isAllowed && texts.map((node) => [node, { "font-size": `${getSize(node)}px` }]);
  }

  return [
    {
      rank: 13,
      method: "letting the text wrap",
      kinds,
      getChanges: (node) =>
        node.style.whiteSpace === "nowrap" &&
        node.parent?.style.whiteSpace !== "nowrap" && [[node, { "white-space": "normal" }]],
    },
    {
      rank: 15,
      method: "letting a long word break",
      kinds,
      getChanges: (node, problem) =>
        isPartOf(node, problem) &&
        node.hasWords &&
        getPixels(node, "font-size") < 28 &&
        LONG_WORD_PATTERN.test(node.element.textContent) && [[node, { "overflow-wrap": "anywhere" }]],
    },
    ...[0.88, 0.75, 0.62, 0.5].map(
      (factor, index): Move => ({
        rank: [22, 32, 52, 54][index] as number,
        method: "reducing a large heading",
        kinds,
        getChanges: (node, problem, snapshot) => isPartOf(node, problem) && shrinkHeading(node, factor, snapshot),
      }),
    ),
    { rank: 45, method: "reducing the text slightly", kinds: ["wrapping"], getChanges: shrinkMenuText },
    {
      rank: 70,
      method: "letting a long word break",
      kinds,
      getChanges: (node, problem) =>
        isPartOf(node, problem) &&
        node.hasWords &&
        /\S{14,}/.test(node.element.textContent) && [[node, { "overflow-wrap": "anywhere", hyphens: "auto" }]],
    },
  ];
}
