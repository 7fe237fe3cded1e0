import { groupBy } from "../../../../src/core/group-by";
import { listAncestry, type NodeText, type SourceNode, serializeNode } from "../syntax/source-node";
import type { Operation } from "./edit";

type Insertion = Extract<Operation, { position: unknown }>;

/** A piece of a list of siblings. `node` is absent for the tag of a wrapper. */
interface Piece {
  text: string;
  node?: SourceNode;
}

/** Joins `pieces`, and terminates each declaration that was the last of its rule and no longer is. */
function joinPieces(pieces: readonly Piece[]): string {
  const lastIndex = pieces.findLastIndex(({ node }) => node?.type !== "comment");
  const isUnterminated = ({ node, text }: Piece): boolean => node?.type === "declaration" && !text.endsWith(";");
  return pieces.map((piece, index) => piece.text + (index < lastIndex && isUnterminated(piece) ? ";" : "")).join("");
}

/** Serializes `parts` with their ancestors up to `node`. */
function serializeParts(node: SourceNode, parts: ReadonlySet<SourceNode>, ancestors: ReadonlySet<SourceNode>): string {
  if (parts.has(node)) return serializeNode(node);
  const children = node.children.filter((child) => ancestors.has(child));
  const content = joinPieces(children.map((child) => ({ node: child, text: serializeParts(child, parts, ancestors) })));
  return serializeNode({ ...node, middle: node.middle + content, children: [] });
}

function toPieces(insertions: readonly Insertion[]): Piece[] {
  const sortedInsertions = insertions.toSorted((a, b) => a.order - b.order);
  const groups = groupBy(sortedInsertions, (insertion) => (insertion.type === "wrap" ? insertion : insertion.content));
  return [...groups].map(([key, group]) => {
    if ("tag" in key) return { text: key.tag };
    const parts = group.flatMap((insertion) => (insertion.type === "insert" ? insertion.part : []));
    return { node: key, text: serializeParts(key, new Set(parts), new Set(parts.flatMap(listAncestry))) };
  });
}

/** Returns the text of the file `root` after `operations`, which refer to its nodes. */
export function applyOperations(root: SourceNode, operations: readonly Operation[]): string {
  const operationsByNode = groupBy(operations, (operation) =>
    "node" in operation ? operation.node : operation.position.parent,
  );

  function renderNode(node: SourceNode): string {
    const text: NodeText = { ...node };
    const insertions: Insertion[] = [];
    let isUnwrapped = false;
    for (const operation of operationsByNode.get(node) ?? []) {
      if (operation.type === "set") Object.assign(text, operation.text);
      else if ("position" in operation) insertions.push(operation);
      else isUnwrapped = true;
    }
    const isAttribute = (insertion: Insertion): boolean =>
      insertion.type === "insert" && insertion.content.type === "attribute";
    const children = renderList(
      node.children,
      insertions.filter((insertion) => !isAttribute(insertion)),
    );
    if (isUnwrapped) return children;
    const attributes = renderList(node.attributes, insertions.filter(isAttribute));
    return text.leading + text.open + attributes + text.middle + children + text.trailing + text.close;
  }

  function renderList(nodes: readonly SourceNode[], insertions: readonly Insertion[]): string {
    if (nodes.length + insertions.length === 0) return "";
    const insertionsByPrevious = groupBy(insertions, ({ position }) => position.previous);
    const getInsertedPieces = (previous?: SourceNode): Piece[] => {
      const list = insertionsByPrevious.get(previous);
      return list ? toPieces(list) : [];
    };
    const pieces = getInsertedPieces();
    for (const node of nodes) {
      if (!operationsByNode.get(node)?.some(({ type }) => type === "delete"))
        pieces.push({ node, text: renderNode(node) });
      for (const piece of getInsertedPieces(node)) pieces.push(piece);
    }
    return joinPieces(pieces);
  }

  return renderNode(root);
}
