import { isElement, type SourceNode } from "../syntax/source-node";
import { getSignature, measureSimilarity } from "./align-siblings";

const MAX_WRAPPER_DEPTH = 3;
const MAX_COMPARISONS = 2_500;
const MIN_SIMILARITY = 0.5;

function listChildSignatures({ children }: SourceNode): string {
  return children.filter(isElement).map(getSignature).join();
}

/**
 * Returns the elements among `siblings` that only this version has, and that enclose siblings of the other version,
 * `otherSiblings`. Comparing their children instead keeps the edits inside them apart.
 */
export function findWrappers(siblings: readonly SourceNode[], otherSiblings: readonly SourceNode[]): Set<SourceNode> {
  const wrappers = new Set<SourceNode>();
  const [keys, otherKeys] = [siblings, otherSiblings].map((nodes) => new Set(nodes.map(({ key }) => key)));
  const candidates = siblings.filter((node) => isElement(node) && !otherKeys?.has(node.key));
  const missingElements = otherSiblings.filter((node) => isElement(node) && !keys?.has(node.key));
  if (candidates.length * missingElements.length > MAX_COMPARISONS) return wrappers;

  const isVersion = (node: SourceNode, other: SourceNode): boolean =>
    node.key === other.key ||
    (getSignature(node) === getSignature(other) && measureSimilarity(node, other) >= MIN_SIMILARITY);
  const enclosedCandidates = missingElements.filter((other) => !candidates.some((node) => isVersion(node, other)));

  function addIfWrapper(node: SourceNode, depth: number): boolean {
    if (!isElement(node) || !node.close || depth > MAX_WRAPPER_DEPTH) return false;
    const enclosingChildren = node.children.filter(
      (child) => enclosedCandidates.some((other) => isVersion(child, other)) || addIfWrapper(child, depth + 1),
    );
    if (enclosingChildren.length > 0) wrappers.add(node);
    return enclosingChildren.length > 0;
  }

  for (const node of enclosedCandidates.length > 0 ? candidates : []) {
    const hasOwnVersion = missingElements.some(
      (other) =>
        other.name === node.name &&
        (getSignature(other) === getSignature(node) || listChildSignatures(other) === listChildSignatures(node)),
    );
    if (!hasOwnVersion) addIfWrapper(node, 1);
  }
  return wrappers;
}
