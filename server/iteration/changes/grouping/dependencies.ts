import { groupBy } from "../../../../src/core/group-by";
import { yieldIfDue } from "../../../sites/css/yielder";
import type { Site } from "../../../sites/site";
import type { ChangeContext } from "../context";
import { getSignature, measureSimilarity } from "../diff/align-siblings";
import type { Edit } from "../diff/edit";
import { getCondition, getSelector } from "../diff/style-deltas";
import { loadSourceFile } from "../syntax/source-file";
import { isElement, isStyleRule, listAncestry, listNodes, type SourceNode } from "../syntax/source-node";
import { addOwnSymbols, addScriptSymbols, addSymbols, createSymbols, type Symbols } from "./symbols";

type Side = "before" | "after";
export type AddLink = (edit: Edit, link: string) => void;

const MAX_MOVE_COMPARISONS = 5_000;
const MIN_MOVE_SIMILARITY = 0.7;

/** Returns the symbols in the part of `site` that `edit` covers. */
export async function collectSymbols(edit: Edit, side: Side, site: Site): Promise<Symbols> {
  const symbols = createSymbols();
  const { path, action, [side]: node } = edit;
  if (action === "file" && site.files.has(path)) {
    symbols.defined.add(`file ${path}`);
    const file = await loadSourceFile(site, path);
    if (file) addSymbols(symbols, file.root, site, path);
    else if (/\.[cm]?js$/i.test(path)) addScriptSymbols(symbols, await site.readText(path));
  } else if (action === "wrap") {
    for (const operation of edit.operations) {
      const wrapper =
        side === "after" ? "wrapper" in operation && operation.wrapper : "node" in operation && operation.node;
      if (wrapper) addOwnSymbols(symbols, wrapper, site, path);
    }
  } else if (node && action === "update") addOwnSymbols(symbols, { ...node, attributes: [] }, site, path);
  else if (node) addSymbols(symbols, node, site, path);
  return symbols;
}

/** Links a definition and its uses, if the edits introduce both or remove both. */
export async function linkSymbols(
  edits: readonly Edit[],
  { diff, styles }: ChangeContext,
  addLink: AddLink,
): Promise<void> {
  const mentions: { edit: Edit; side: Side; role: keyof Symbols; symbol: string }[] = [];
  for (const edit of edits) {
    const before = await collectSymbols(edit, "before", diff.before);
    const after = await collectSymbols(edit, "after", diff.after);
    for (const role of ["defined", "used"] as const) {
      for (const symbol of after[role])
        if (!before[role].has(symbol)) mentions.push({ edit, side: "after", role, symbol });
      for (const symbol of before[role])
        if (!after[role].has(symbol)) mentions.push({ edit, side: "before", role, symbol });
    }
    await yieldIfDue();
  }
  for (const [link, group] of groupBy(mentions, ({ side, symbol }) => `${side} ${symbol}`)) {
    const { side, symbol } = group[0] as (typeof mentions)[number];
    const { defined, used } = styles[side === "after" ? "before" : "after"].symbols;
    const hasBothRoles = new Set(group.map(({ role }) => role)).size === 2;
    if (hasBothRoles && !(defined.has(symbol) && used.has(symbol))) for (const { edit } of group) addLink(edit, link);
  }
}

/** Links the deletion of an element or a rule to its insertion elsewhere, also as part of another one. */
export function linkMoves(edits: readonly Edit[], addLink: AddLink): void {
  const getMoveKeys = (node: SourceNode, path: string): string[] => {
    if (isStyleRule(node)) return [`${getCondition(node)} ${getSelector(node)}`];
    const hasContent = node.children.length > 0 || /^(img|link|script|video|iframe)$/.test(node.name);
    return isElement(node) && hasContent ? [`${path} ${node.key}`] : [];
  };
  const entries = edits.flatMap((edit) => {
    const root = edit.action === "delete" ? edit.before : edit.action === "insert" ? edit.after : undefined;
    return (root ? listNodes(root) : []).flatMap((node) =>
      getMoveKeys(node, edit.path).map((key) => ({ edit, key, isRoot: node === root || isStyleRule(node) })),
    );
  });
  for (const [key, group] of groupBy(entries, (entry) => entry.key))
    if (new Set(group.map(({ edit }) => edit.action)).size === 2 && group.some(({ isRoot }) => isRoot))
      for (const { edit } of group) addLink(edit, `move ${key}`);

  const deletions = edits.filter(({ action, before }) => action === "delete" && before && isElement(before));
  const insertions = edits.filter(({ action, after }) => action === "insert" && after && isElement(after));
  if (deletions.length * insertions.length > MAX_MOVE_COMPARISONS) return;
  for (const [index, deletion] of deletions.entries())
    for (const insertion of insertions.filter((edit) => isMove(deletion, edit)))
      for (const edit of [deletion, insertion]) addLink(edit, `move ${index}`);
}

export function isMove({ path, before }: Edit, { path: otherPath, after }: Edit): boolean {
  if (!before || !after || path !== otherPath) return false;
  if (before.key === after.key) return true;
  const isAlike = before.name === after.name || getSignature(before) === getSignature(after);
  return isAlike && measureSimilarity(before, after) >= MIN_MOVE_SIMILARITY;
}

/** Links a new rule to the new markup that has all of its elements. */
export function linkRulesToNewElements(edits: readonly Edit[], { elements }: ChangeContext, addLink: AddLink): void {
  const insertions = edits.filter(({ action }) => action === "insert");
  const editsByElement = new Map(
    insertions.flatMap((edit) => (edit.after && isElement(edit.after) ? [[edit.after, edit]] : [])),
  );
  for (const [index, edit] of (editsByElement.size > 0 ? insertions : []).entries()) {
    if (edit.after?.type !== "rule") continue;
    const owners = (elements.get(edit) ?? []).map(
      (element) => listAncestry(element).flatMap((node) => editsByElement.get(node) ?? [])[0],
    );
    if (owners.every((owner) => owner !== undefined))
      for (const owner of [edit, ...owners]) addLink(owner, `rule ${index}`);
  }
}
