import { getAttribute, isElement, listNodes, type SourceNode } from "../syntax/source-node";

/** Indexes into the two lists. */
export type IndexPair = readonly [before: number, after: number];

/** Scoring every pair takes time in proportion to the product of the lengths, so longer lists are split first. */
const MAX_COMPARISONS = 2_500;
const MAX_FEATURES = 300;
const IDENTIFYING_ATTRIBUTES = ["name", "property", "rel", "http-equiv"];

const featureCache = new WeakMap<SourceNode, Set<string>>();

/** Returns the words and addresses in an element, or the keys of a rule's children. */
function getFeatures(node: SourceNode): Set<string> {
  let features = featureCache.get(node);
  if (features) return features;
  features = new Set();
  for (const item of isElement(node) ? listNodes(node) : node.children) {
    if (features.size >= MAX_FEATURES) break;
    const address = getAttribute(item, "src") ?? getAttribute(item, "href");
    if (address) features.add(address.slice(-100));
    if (item.type === "text") for (const word of item.value.slice(0, 2_000).split(" ")) features.add(word);
    else if (item.type === "rule" || item.type === "declaration") features.add(isElement(node) ? item.name : item.key);
  }
  featureCache.set(node, features);
  return features;
}

/** Returns the share of their content that two nodes have in common, from 0 to 1. */
export function measureSimilarity(first: SourceNode, second: SourceNode): number {
  const [firstFeatures, secondFeatures] = [getFeatures(first), getFeatures(second)];
  let sharedCount = 0;
  for (const feature of firstFeatures) if (secondFeatures.has(feature)) sharedCount++;
  return (2 * sharedCount) / Math.max(firstFeatures.size + secondFeatures.size, 1);
}

/** Identifies the role of a node among its siblings, whatever its content. */
export function getSignature(node: SourceNode): string {
  if (!isElement(node)) return `${node.type} ${node.name}`;
  const id = getAttribute(node, "id");
  return id ? `#${id}` : `${node.name}.${getAttribute(node, "class") ?? ""}`;
}

function scoreElements(before: SourceNode, after: SourceNode): number {
  const hasSameName = before.name === after.name;
  if (hasSameName && /^(html|head|body|main)$/.test(before.name)) return 50;
  const hasOtherPurpose = IDENTIFYING_ATTRIBUTES.some(
    (name) => getAttribute(before, name) !== getAttribute(after, name),
  );
  // The content of these is not markup, and an element without an end tag cannot take over the content of another.
  const isSpecial = ({ name, close }: SourceNode): boolean =>
    /^(style|script|textarea|title|pre)$/.test(name) || !close;
  if (hasOtherPurpose && /^(meta|link)$/.test(before.name)) return 0;
  if (!hasSameName && (isSpecial(before) || isSpecial(after))) return 0;
  const similarity = measureSimilarity(before, after);
  const signature = getSignature(before);
  if (signature === getSignature(after)) return (signature.startsWith("#") ? 20 : 6) + similarity * 10;
  const isContainer = [before, after].some(({ children }) => children.filter(isElement).length > 1);
  return similarity >= (hasSameName ? (isContainer ? 0.25 : 0) : 0.6) ? 1 + Number(hasSameName) + similarity * 10 : 0;
}

/** Returns 0 for nodes that cannot be versions of each other. */
function scorePair(before: SourceNode, after: SourceNode): number {
  if (before.type !== after.type) return 0;
  if (before.type === "comment") return before.key === after.key ? 0.5 : 0;
  if (before.key === after.key) return before.type === "text" ? 10 : 60;
  if (isElement(before)) return scoreElements(before, after);
  if (before.name === after.name) return 6 + measureSimilarity(before, after) * 10;
  if (before.type !== "rule" || before.name.startsWith("@") !== after.name.startsWith("@")) return 0;
  return measureSimilarity(before, after) >= 0.8 ? 1 : 0;
}

function countBy(nodes: readonly SourceNode[], getKey: (node: SourceNode) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const node of nodes) counts.set(getKey(node), (counts.get(getKey(node)) ?? 0) + 1);
  return counts;
}

/** Returns the order-preserving pairs with the highest total score. */
function alignByScore(before: readonly SourceNode[], after: readonly SourceNode[]): IndexPair[] {
  const [beforeCounts, afterCounts] = [countBy(before, ({ key }) => key), countBy(after, ({ key }) => key)];
  // An element that both lists have was moved, and must not be taken for a version of another.
  const isInBoth = (node: SourceNode): boolean =>
    isElement(node) && beforeCounts.get(node.key) === afterCounts.get(node.key);
  const width = after.length + 1;
  const totals = new Float64Array((before.length + 1) * width);
  const isPaired = new Uint8Array(totals.length);
  const getTotal = (row: number, column: number): number => totals[row * width + column] as number;
  for (let row = before.length - 1; row >= 0; row--) {
    for (let column = after.length - 1; column >= 0; column--) {
      const [first, second] = [before[row] as SourceNode, after[column] as SourceNode];
      const score = first.key !== second.key && (isInBoth(first) || isInBoth(second)) ? 0 : scorePair(first, second);
      const pairedTotal = score > 0 ? score + getTotal(row + 1, column + 1) : -1;
      const total = Math.max(pairedTotal, getTotal(row + 1, column), getTotal(row, column + 1));
      totals[row * width + column] = total;
      isPaired[row * width + column] = Number(total === pairedTotal);
    }
  }
  const pairs: IndexPair[] = [];
  for (let row = 0, column = 0; row < before.length && column < after.length; ) {
    if (isPaired[row * width + column]) pairs.push([row++, column++]);
    else if (getTotal(row, column) === getTotal(row + 1, column)) row++;
    else column++;
  }
  return pairs;
}

/** Returns the longest subsequence of `pairs` whose second indexes increase. */
function findIncreasingPairs(pairs: readonly IndexPair[]): IndexPair[] {
  interface Link {
    pair: IndexPair;
    previous?: Link;
  }
  const tails: Link[] = [];
  for (const pair of pairs) {
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((tails[middle] as Link).pair[1] < pair[1]) low = middle + 1;
      else high = middle;
    }
    tails[low] = { pair, previous: tails[low - 1] };
  }
  const sequence: IndexPair[] = [];
  for (let link = tails.at(-1); link; link = link.previous) sequence.push(link.pair);
  return sequence.reverse();
}

/** Pairs the nodes with equal keys. With `isUniqueOnly`, it skips a key that occurs twice in a list. */
function findAnchors(
  before: readonly SourceNode[],
  after: readonly SourceNode[],
  getKey: (node: SourceNode) => string,
  isUniqueOnly: boolean,
): IndexPair[] {
  const [beforeCounts, afterCounts] = [countBy(before, getKey), countBy(after, getKey)];
  const indexesByKey = new Map<string, number[]>();
  for (let index = after.length - 1; index >= 0; index--) {
    const key = getKey(after[index] as SourceNode);
    if (!indexesByKey.get(key)?.push(index)) indexesByKey.set(key, [index]);
  }
  const pairs = before.flatMap((node, index): IndexPair[] => {
    const key = getKey(node);
    const isUsable = !isUniqueOnly || (beforeCounts.get(key) === 1 && afterCounts.get(key) === 1);
    const afterIndex = isUsable ? indexesByKey.get(key)?.pop() : undefined;
    return afterIndex !== undefined && scorePair(node, after[afterIndex] as SourceNode) > 0
      ? [[index, afterIndex]]
      : [];
  });
  return findIncreasingPairs(pairs);
}

const ANCHOR_STRATEGIES = [
  { getKey: (node: SourceNode): string => node.key, isUniqueOnly: true },
  { getKey: getSignature, isUniqueOnly: true },
  { getKey: (node: SourceNode): string => node.key, isUniqueOnly: false },
  { getKey: getSignature, isUniqueOnly: false },
];

/** Pairs each node of `before` with its version in `after`, if it has one. The pairs preserve the order of both. */
export function alignSiblings(before: readonly SourceNode[], after: readonly SourceNode[], level = 0): IndexPair[] {
  if (before.length === 0 || after.length === 0) return [];
  const isSame = (node: SourceNode, index: number): boolean => node.key === after[index]?.key;
  if (before.length === after.length && before.every(isSame)) return before.map((_, index) => [index, index]);
  if (before.length * after.length <= MAX_COMPARISONS) return alignByScore(before, after);
  const strategy = ANCHOR_STRATEGIES[level];
  if (!strategy) return [];
  const pairs: IndexPair[] = [];
  let [row, column] = [0, 0];
  const end: IndexPair = [before.length, after.length];
  for (const anchor of [...findAnchors(before, after, strategy.getKey, strategy.isUniqueOnly), end]) {
    for (const pair of alignSiblings(before.slice(row, anchor[0]), after.slice(column, anchor[1]), level + 1))
      pairs.push([row + pair[0], column + pair[1]]);
    if (anchor !== end) pairs.push(anchor);
    [row, column] = [anchor[0] + 1, anchor[1] + 1];
  }
  return pairs;
}
