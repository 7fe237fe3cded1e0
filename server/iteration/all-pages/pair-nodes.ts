import {
  getAttribute,
  getChildren,
  getNodeText,
  getStyleClasses,
  isElement,
  listElements,
  type Node,
} from "./parsed-page";

/** Elements that differ in one of these have different purposes, such as two `<meta>` elements. */
const IDENTIFYING_ATTRIBUTES = ["name", "property", "rel", "http-equiv"];
/** Pairing takes time in proportion to the product of the lengths of both lists. */
const MAX_COMPARISONS = 100_000;

interface Features {
  node: Node;
  key: string;
  purpose: string;
  id: string | undefined;
  classes: string;
  words: Set<string>;
}

function extractFeatures(node: Node, key: string): Features {
  if (!isElement(node)) return { node, key, purpose: "", id: undefined, classes: "", words: new Set() };
  const texts = listElements(node).flatMap((element) => [
    ...getChildren(element).map(getNodeText),
    getAttribute(element, "href") ?? getAttribute(element, "src") ?? "",
  ]);
  return {
    node,
    key,
    purpose: IDENTIFYING_ATTRIBUTES.map((name) => getAttribute(node, name)).join(),
    id: getAttribute(node, "id"),
    classes: getStyleClasses(node).join(),
    words: new Set(texts.join(" ").match(/[\p{L}\p{N}]+/gu)),
  };
}

/** Returns 0 for nodes that cannot be versions of each other. */
function scorePair(first: Features, second: Features): number {
  if (first.key === second.key) return 100;
  if (first.purpose !== second.purpose) return 0;
  const sharedWordCount = [...first.words].filter((word) => second.words.has(word)).length;
  const similarity = sharedWordCount / Math.max(first.words.size, second.words.size, 1);
  const hasSameId = first.id !== undefined && first.id === second.id;
  const hasSameName = first.node.nodeName === second.node.nodeName;
  if (!hasSameId && !hasSameName && similarity < 0.5) return 0;
  const hasSameClasses = first.classes !== "" && first.classes === second.classes;
  return Number(hasSameId) * 20 + Number(hasSameName) * 2 + Number(hasSameClasses) * 4 + similarity * 10;
}

/** Returns, for each of `firstNodes` that has one, its most similar node in `secondNodes`. The order is preserved. */
export function pairNodes<Item extends Node>(
  firstNodes: readonly Item[],
  getFirstKey: (node: Node) => string,
  secondNodes: readonly Item[],
  getSecondKey: (node: Node) => string,
): Map<Item, Item> {
  const pairs = new Map<Item, Item>();
  if (firstNodes.length * secondNodes.length > MAX_COMPARISONS) return pairs;
  const secondFeatures = secondNodes.map((node) => extractFeatures(node, getSecondKey(node)));
  const scores = firstNodes.map((node) => {
    const features = extractFeatures(node, getFirstKey(node));
    return secondFeatures.map((otherFeatures) => scorePair(features, otherFeatures));
  });
  // `totals[row][column]` is the best total score of the nodes from those indexes on.
  const totals = Array.from({ length: firstNodes.length + 1 }, () => new Float64Array(secondNodes.length + 1));
  const getTotal = (row: number, column: number): number => totals[row]?.[column] ?? 0;
  const getPairedTotal = (row: number, column: number): number =>
    scores[row]?.[column] ? scores[row][column] + getTotal(row + 1, column + 1) : -1;
  for (let row = firstNodes.length - 1; row >= 0; row--) {
    for (let column = secondNodes.length - 1; column >= 0; column--) {
      const total = Math.max(getPairedTotal(row, column), getTotal(row + 1, column), getTotal(row, column + 1));
      (totals[row] as Float64Array)[column] = total;
    }
  }
  for (let row = 0, column = 0; row < firstNodes.length && column < secondNodes.length; ) {
    const total = getTotal(row, column);
    if (total === getPairedTotal(row, column)) pairs.set(firstNodes[row++] as Item, secondNodes[column++] as Item);
    else if (total === getTotal(row + 1, column)) row++;
    else column++;
  }
  return pairs;
}
