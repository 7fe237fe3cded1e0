import { yieldIfDue } from "../../../sites/css/yielder";
import {
  findTextBlock,
  isCss,
  isElement,
  isInline,
  isStyleRule,
  type NodeText,
  type SourceNode,
  serializeNode,
} from "../syntax/source-node";
import { alignSiblings } from "./align-siblings";
import type { Edit, Operation, Position, TreeDiff } from "./edit";
import { findWrappers } from "./wrappers";

/** An entry of a list of siblings in which each wrapper is replaced by its tags and its children. */
interface Item {
  node: SourceNode;
  tag?: "start" | "end";
}

function flattenWrappers(nodes: readonly SourceNode[], wrappers: ReadonlySet<SourceNode>): Item[] {
  return nodes.flatMap((node): Item[] =>
    wrappers.has(node)
      ? [{ node, tag: "start" }, ...flattenWrappers(node.children, wrappers), { node, tag: "end" }]
      : [{ node }],
  );
}

/** A new `<style>`, `@media` or list of variables holds unrelated parts, which are edits of their own. */
function listParts(node: SourceNode): SourceNode[] {
  const children = node.children.filter(({ type }) => type !== "comment");
  const isContainer =
    (isElement(node) && node.name === "style") ||
    (node.type === "rule" &&
      (/^@(media|supports|layer|container)/.test(node.name) || children.some(({ name }) => name.startsWith("--"))));
  return isContainer && children.length > 0 ? node.children.flatMap(listParts) : [node];
}

function createSetOperation(
  before: SourceNode,
  after: SourceNode,
  names: readonly (keyof NodeText)[],
  replacement?: SourceNode,
): Operation {
  return { type: "set", node: before, text: Object.fromEntries(names.map((name) => [name, after[name]])), replacement };
}

/** The last declaration of a rule needs no semicolon, so it can gain or lose one when another is added or removed. */
function differsInTerminator({ type, open }: SourceNode, after: SourceNode): boolean {
  return type === "declaration" && (`${open};` === after.open || open === `${after.open};`);
}

class TreeDiffer {
  readonly result: TreeDiff = { edits: [], counterparts: new Map() };
  readonly #formatting: Edit;
  #order = 0;

  constructor(private readonly path: string) {
    this.#formatting = { path, action: "format", operations: [], links: [] };
  }

  async diffRoots(before: SourceNode, after: SourceNode): Promise<TreeDiff> {
    await this.#diffPair(before, after);
    if (this.#formatting.operations.length > 0) this.result.edits.push(this.#formatting);
    return this.result;
  }

  #addEdit(action: Edit["action"], fields: Pick<Edit, "before" | "after" | "parent">): Edit {
    const edit: Edit = { path: this.path, action, ...fields, operations: [], links: [] };
    const { before, after, parent } = fields;
    const node = (after ?? before) as SourceNode;
    const block = isInline(node) && parent && (findTextBlock(parent) ?? (node.type === "text" && parent));
    if (block) edit.links.push(`text ${this.path} ${block.start}`);
    this.result.edits.push(edit);
    return edit;
  }

  /** `previousEdit` inserted or deleted the node before this one, and so owns the whitespace between them. */
  async #diffPair(before: SourceNode, after: SourceNode, previousEdit?: Edit, isAfterText = false): Promise<void> {
    this.result.counterparts.set(before, after);
    const fields = { before, after, parent: after.parent };
    const setText = (edit: Edit, names: (keyof NodeText)[], replacement?: SourceNode): unknown =>
      edit.operations.push(createSetOperation(before, after, names, replacement));

    const isUpdated = before.name !== after.name || before.value !== after.value;
    let update = isUpdated ? this.#addEdit("update", fields) : undefined;
    if (update) setText(update, ["open", "close"], after);
    if (before.leading !== after.leading) {
      const isInText =
        isInline(after) && (isAfterText || (after.type === "text" && after.parent?.children[0] !== after));
      const isVisible = isInText && (!before.leading || !after.leading);
      if (isVisible && !previousEdit) update ??= this.#addEdit("update", fields);
      setText(previousEdit ?? (isVisible && update ? update : this.#formatting), ["leading"]);
    }
    const hasOwnText = isUpdated || differsInTerminator(before, after);
    const ownNames = hasOwnText ? (["middle"] as const) : (["open", "middle", "close"] as const);
    const reformattedNames = ownNames.filter((name) => before[name] !== after[name]);
    if (reformattedNames.length > 0) setText(this.#formatting, reformattedNames);

    const firstEditIndex = this.result.edits.length;
    if (before.attributes.length + after.attributes.length > 0) await this.#diffList(before, after, "attributes");
    if (before.children.length + after.children.length > 0 || before.trailing !== after.trailing)
      await this.#diffList(before, after, "children");
    // The declarations of a rule were written for its selector.
    if (update && isStyleRule(after))
      for (const edit of [update, ...this.result.edits.slice(firstEditIndex)])
        edit.links.push(`rule ${this.path} ${after.start}`);
  }

  async #diffList(beforeParent: SourceNode, parent: SourceNode, list: "attributes" | "children"): Promise<void> {
    await yieldIfDue();
    const canWrap = list === "children" && beforeParent.key !== parent.key && !parent.children.some(isCss);
    const flattenNodes = (nodes: SourceNode[], otherNodes: SourceNode[]): Item[] =>
      flattenWrappers(nodes, canWrap && !findTextBlock(parent) ? findWrappers(nodes, otherNodes) : new Set());
    const [beforeItems, afterItems] = [
      flattenNodes(beforeParent[list], parent[list]),
      flattenNodes(parent[list], beforeParent[list]),
    ];
    const listNodes = (items: Item[]): SourceNode[] => items.flatMap(({ node, tag }) => (tag ? [] : node));
    const [beforeNodes, afterNodes] = [listNodes(beforeItems), listNodes(afterItems)];
    const listEdits: Edit[] = [];
    let position: Position = { parent: beforeParent };
    let [beforeIndex, afterIndex] = [0, 0];
    /** Formatting that belongs to the next insertion or deletion, if one follows at once. */
    let pendingOperations: Operation[] = [];
    // All wrappers of a list are one edit, because the tags of a subset could overlap.
    let wrapEdit: Edit | undefined;
    const getWrapEdit = (side: "before" | "after", node: SourceNode): Edit => {
      wrapEdit ??= this.#addEdit("wrap", { [side]: node, parent });
      wrapEdit[side] ??= node;
      return wrapEdit;
    };

    for (const pair of [...alignSiblings(beforeNodes, afterNodes), undefined]) {
      const [before, after] = pair ? [beforeNodes[pair[0]], afterNodes[pair[1]]] : [];
      const firstEditIndex = listEdits.length;
      const addOperation = (side: "before" | "after", node: SourceNode, operation: Operation): void => {
        pendingOperations.push(operation);
        if (node.type === "comment") return;
        const edit = this.#addEdit(side === "before" ? "delete" : "insert", { [side]: node, parent });
        [edit.operations, pendingOperations] = [pendingOperations, []];
        listEdits.push(edit);
      };
      for (let item = beforeItems[beforeIndex++]; item && item.node !== before; item = beforeItems[beforeIndex++]) {
        const { node, tag } = item;
        if (tag === "start") getWrapEdit("before", node).operations.push({ type: "unwrap", node });
        else if (!tag) addOperation("before", node, { type: "delete", node });
        position = tag === "start" ? { parent: node } : { parent: node.parent as SourceNode, previous: node };
      }
      for (let item = afterItems[afterIndex++]; item && item.node !== after; item = afterItems[afterIndex++]) {
        const { node, tag } = item;
        if (tag) {
          const text = tag === "end" ? node.trailing + node.close : serializeStartTag(node);
          const operation: Operation = { type: "wrap", position, order: this.#order++, wrapper: node, tag: text };
          getWrapEdit("after", node).operations.push(operation);
          continue;
        }
        for (const part of listParts(node))
          addOperation("after", part, { type: "insert", position, order: this.#order++, content: node, part });
      }
      const gapEdits = listEdits.slice(firstEditIndex);
      if (!pair && list === "children" && beforeParent.trailing !== parent.trailing)
        pendingOperations.push(createSetOperation(beforeParent, parent, ["trailing"]));
      for (const operation of pendingOperations.splice(0))
        (gapEdits.at(-1) ?? this.#formatting).operations.push(operation);
      // Adjacent elements are added, removed or replaced together.
      for (const edit of gapEdits)
        if (list === "children" && parent.name !== "head" && !isCss((edit.after ?? edit.before) as SourceNode))
          edit.links.push(`gap ${this.path} ${parent.start} ${afterIndex}`);
      if (!before || !after) break;
      await this.#diffPair(
        before,
        after,
        gapEdits.at(-1) ?? wrapEdit,
        afterItems[afterIndex - 2]?.node.type === "text",
      );
      if (differsInTerminator(before, after)) pendingOperations.push(createSetOperation(before, after, ["open"]));
      position = { parent: before.parent as SourceNode, previous: before };
    }
    this.#joinReorderedLeaves(listEdits, parent);
  }

  /** An attribute or a declaration that moved in its list is one edit, which is formatting if its value is the same. */
  #joinReorderedLeaves(edits: readonly Edit[], parent: SourceNode): void {
    const isLeaf = (node?: SourceNode): boolean => node?.type === "attribute" || node?.type === "declaration";
    const deletions = new Map(edits.flatMap((edit) => (isLeaf(edit.before) ? [[edit.before?.name, edit]] : [])));
    for (const insertion of edits) {
      const { after } = insertion;
      const deletion = after && isLeaf(after) ? deletions.get(after.name) : undefined;
      if (!after || !deletion || after.name.startsWith("@") || insertion.parent !== after.parent) continue;
      deletions.delete(after.name);
      // The order of a shorthand and its longhands decides which of them wins.
      const hasOverlap = ({ name }: SourceNode): boolean =>
        name.startsWith(`${after.name}-`) || after.name.startsWith(`${name}-`);
      const isFormatting = deletion.before?.value === after.value && !parent.children.some(hasOverlap);
      const operations = [...deletion.operations.splice(0), ...insertion.operations.splice(0)];
      (isFormatting ? this.#formatting : insertion).operations.push(...operations);
      Object.assign(insertion, { action: "update", before: deletion.before });
    }
  }
}

function serializeStartTag({ leading, open, attributes, middle }: SourceNode): string {
  return leading + open + attributes.map(serializeNode).join("") + middle;
}

/** Returns the edits that turn `before` into `after`, byte for byte. */
export async function diffTrees(path: string, before: SourceNode, after: SourceNode): Promise<TreeDiff> {
  const { edits, counterparts } = await new TreeDiffer(path).diffRoots(before, after);
  return { edits: edits.filter(({ operations }) => operations.length > 0), counterparts };
}
