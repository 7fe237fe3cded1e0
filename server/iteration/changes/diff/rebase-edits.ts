import { isCss, isElement, listNodes, type SourceNode } from "../syntax/source-node";
import type { Edit, Operation, Position, TreeDiff } from "./edit";
import { mergeColors } from "./merge-colors";
import { getDeltaKey, listStyleDeltas, type StyleDelta } from "./style-deltas";

/** An edit cannot be applied to a target. `message` completes "It cannot be added, because …". */
export class ConflictError extends Error {}

function nameNode(node: SourceNode): string {
  if (isCss(node)) return `the rule ${(node.type === "rule" ? node : node.parent)?.name || node.name}`;
  if (node.type === "attribute") return `the ${node.name} of the same <${node.parent?.name}>`;
  return isElement(node) ? `the same <${node.name}>` : "the same text";
}

function areColorsMergeable({ before, after }: StyleDelta, target: StyleDelta): boolean {
  if (!before || !after || !target.after || target.before !== before) return false;
  return mergeColors(before, after, target.after) !== undefined;
}

/** Equal for edits of one version that do the same at the same location. */
function getEditKey({ action, before, after, operations }: Edit): string {
  const offsets = operations.map((operation) =>
    "position" in operation ? [operation.position.parent.start, operation.position.previous?.start] : [],
  );
  const content = action === "wrap" ? [after?.name, after?.attributes.map(({ key }) => key)] : after?.key;
  return JSON.stringify([action, before?.start, content, action === "format" ? operations.length : offsets.flat()]);
}

/** Adds the counterparts of the subtrees that were moved with no other change. */
export function includeMovedNodes({ edits, counterparts }: TreeDiff): Map<SourceNode, SourceNode> {
  const result = new Map(counterparts);
  const listUnpairedNodes = (side: "before" | "after", action: string): SourceNode[] =>
    edits.flatMap((edit) => (edit.action === action ? listNodes(edit[side] as SourceNode) : []));
  const indexUniqueNodes = (nodes: SourceNode[]): Map<string, SourceNode | null> => {
    const nodesByKey = new Map<string, SourceNode | null>();
    for (const node of nodes)
      if (isElement(node) || node.type === "rule") nodesByKey.set(node.key, nodesByKey.has(node.key) ? null : node);
    return nodesByKey;
  };
  function addPair(before: SourceNode, after: SourceNode | null | undefined): void {
    if (!after || result.has(before)) return;
    result.set(before, after);
    for (const attribute of before.attributes)
      addPair(
        attribute,
        after.attributes.find(({ name }) => name === attribute.name),
      );
    const listContent = ({ children }: SourceNode): SourceNode[] => children.filter(({ type }) => type !== "comment");
    const afterChildren = listContent(after);
    for (const [index, child] of listContent(before).entries()) addPair(child, afterChildren[index]);
  }
  const insertedNodes = indexUniqueNodes(listUnpairedNodes("after", "insert"));
  for (const [key, node] of indexUniqueNodes(listUnpairedNodes("before", "delete")))
    if (node) addPair(node, insertedNodes.get(key));
  return result;
}

/** Translates edits of a file into operations on another version of it, the target: a three-way merge. */
export class EditRebaser {
  readonly #counterparts: Map<SourceNode, SourceNode>;
  readonly #targetDeltas: Map<string, StyleDelta>;
  readonly #targetEditKeys: Set<string>;
  readonly #insertedNodes = new Set<SourceNode>();

  /** `targetDiff` is from the version that the edits refer to, to the target. */
  constructor(private readonly targetDiff: TreeDiff) {
    this.#counterparts = includeMovedNodes(targetDiff);
    this.#targetDeltas = new Map(listStyleDeltas(targetDiff.edits).map((delta) => [getDeltaKey(delta), delta]));
    this.#targetEditKeys = new Set(targetDiff.edits.map(getEditKey));
    for (const operation of targetDiff.edits.flatMap(({ operations }) => operations))
      if (operation.type === "insert") this.#insertedNodes.add(operation.content);
  }

  /** Omits what the target already has. Throws a `ConflictError` if the target changed the same part differently. */
  rebase(edits: readonly Edit[]): Operation[] {
    for (const delta of listStyleDeltas(edits)) {
      const targetDelta = !delta.element && this.#targetDeltas.get(getDeltaKey(delta));
      if (targetDelta && targetDelta.after !== delta.after && !areColorsMergeable(delta, targetDelta))
        throw new ConflictError(
          targetDelta.after === undefined
            ? `this card has no ${delta.property} for ${delta.selector || delta.condition}`
            : `this card sets ${delta.property} of ${delta.selector || delta.condition} to ${targetDelta.after.slice(0, 60)}`,
        );
    }
    if (edits.every((edit) => this.#targetEditKeys.has(getEditKey(edit)))) return [];
    const operations = edits.flatMap((edit) => (this.#isPresent(edit) ? [] : this.#rebaseEdit(edit)));
    const replacedNode = edits.find(
      ({ action, before }) => action === "delete" && before && !isCss(before) && !this.#counterparts.has(before),
    )?.before;
    if (replacedNode && operations.some(({ type }) => type === "insert"))
      throw new ConflictError(`this card has replaced or removed ${nameNode(replacedNode)}`);
    return operations;
  }

  #isPresent(edit: Edit): boolean {
    const deltas = edit.after && isCss(edit.after) ? listStyleDeltas([edit]) : [];
    const isInTarget = (delta: StyleDelta): boolean => {
      const targetDelta = this.#targetDeltas.get(getDeltaKey(delta));
      return targetDelta !== undefined && targetDelta.after === delta.after;
    };
    if (deltas.length > 0) return deltas.every(isInTarget);
    return edit.action === "wrap" && this.#targetEditKeys.has(getEditKey(edit));
  }

  #rebaseEdit({ action, operations }: Edit): Operation[] {
    const rebasedOperations = operations.flatMap((operation) => this.#rebaseOperation(operation, action));
    // The two tags of a wrapper must stay in one parent.
    for (const operation of action === "wrap" ? operations : []) {
      const { parent, previous } = "position" in operation ? operation.position : { parent: operation.node };
      const anchor = previous ?? parent.children[0];
      if (anchor && this.targetDiff.counterparts.get(anchor)?.parent !== this.#counterparts.get(parent))
        throw new ConflictError("this card has rearranged the same elements");
    }
    return rebasedOperations;
  }

  #rebaseOperation(operation: Operation, action: Edit["action"]): Operation[] {
    if ("position" in operation) {
      if (action === "format" && !this.#counterparts.has(operation.position.parent)) return [];
      const position = this.#rebasePosition(
        operation.position,
        operation.type === "insert" ? operation.content : undefined,
      );
      if (operation.type === "wrap") return [{ ...operation, position }];
      const { content } = operation;
      const siblings = content.type === "attribute" ? position.parent.attributes : position.parent.children;
      const newSiblings = siblings.filter((node) => this.#insertedNodes.has(node));
      if (newSiblings.some(({ key }) => key === content.key)) return [];
      const rival = content.type === "attribute" && newSiblings.find(({ name }) => name === content.name);
      if (rival) throw new ConflictError(`this card has changed ${nameNode(rival)}`);
      return [{ ...operation, position }];
    }
    const { node } = operation;
    const target = this.#counterparts.get(node);
    const hasSameValue = (other: SourceNode): boolean => target?.name === other.name && target.value === other.value;
    if (operation.type === "set" && !operation.replacement)
      return target && hasSameValue(node) ? [{ ...operation, node: target }] : [];
    if (!target && operation.type === "delete") return [];
    if (!target) throw new ConflictError(`this card has replaced or removed ${nameNode(node)}`);
    if (operation.type === "set" && operation.replacement && hasSameValue(operation.replacement)) return [];
    if (operation.type === "set" && operation.replacement?.type === "declaration" && !hasSameValue(node)) {
      const open = mergeColors(node.open, operation.replacement.open, target.open);
      if (open) return open === target.open ? [] : [{ ...operation, node: target, text: { open } }];
    }
    if (operation.type === "delete" && this.#insertedNodes.has(target) && action !== "format")
      throw new ConflictError(`this card has moved ${nameNode(node)}`);
    if (operation.type === "delete" ? target.key !== node.key : !hasSameValue(node))
      throw new ConflictError(`this card has changed ${nameNode(node)}`);
    return [{ ...operation, node: target }];
  }

  /** Content goes after what the target has inserted at the same position, so that a later CSS rule wins. */
  #rebasePosition({ parent, previous }: Position, content: SourceNode | undefined): Position {
    const list = content?.type === "attribute" ? "attributes" : "children";
    const earlierSiblings = parent[list].slice(0, previous ? parent[list].indexOf(previous) + 1 : 0);
    const isInPlace = (node: SourceNode): boolean => {
      const target = this.#counterparts.get(node);
      const hasMovedWithParent =
        !this.targetDiff.counterparts.has(parent) && target?.parent === this.#counterparts.get(parent);
      return target !== undefined && (this.targetDiff.counterparts.has(node) || hasMovedWithParent);
    };
    const anchor = earlierSiblings.findLast(isInPlace);
    let targetPrevious = anchor && this.#counterparts.get(anchor);
    const targetParent = targetPrevious?.parent ?? this.#counterparts.get(parent);
    if (!targetParent) throw new ConflictError(`this card has replaced or removed ${nameNode(parent)}`);
    const siblings = targetParent[list];
    let index = targetPrevious ? siblings.indexOf(targetPrevious) + 1 : 0;
    while (this.#insertedNodes.has(siblings[index] as SourceNode)) targetPrevious = siblings[index++];
    return { parent: targetParent, previous: targetPrevious };
  }
}
