import { setImmediate } from "node:timers/promises";
import { groupBy } from "../../../../src/core/group-by";
import type { ChangeContext } from "../context";
import { getSignature } from "../diff/align-siblings";
import { type Edit, getEditedNode } from "../diff/edit";
import { listEdits } from "../diff/site-diff";
import { getCondition, getSelector } from "../diff/style-deltas";
import { splitSelectorList } from "../syntax/selectors";
import { isCss, isElement, listAncestry, type SourceNode } from "../syntax/source-node";
import { type AddLink, linkMoves, linkRulesToNewElements, linkSymbols } from "./dependencies";
import { areShades, getReplacementKey, listReplacements } from "./replacements";

const STATE_PATTERN = /::?(hover|focus(-\w+)?|active|visited|before|after|placeholder|marker|selection)\b/g;

/** Returns the connected components of `edits`, in which two edits are connected if they have a link in common. */
function findComponents(edits: readonly Edit[], links: ReadonlyMap<Edit, ReadonlySet<string>>): Edit[][] {
  const editsByLink = new Map<string, Edit[]>();
  for (const edit of edits)
    for (const link of links.get(edit) ?? []) if (!editsByLink.get(link)?.push(edit)) editsByLink.set(link, [edit]);
  const roots = new Map<Edit, Edit>();
  for (const root of edits) {
    for (const stack = [root]; stack.length > 0; ) {
      const edit = stack.pop() as Edit;
      if (roots.has(edit)) continue;
      roots.set(edit, root);
      for (const link of links.get(edit) ?? []) {
        for (const linkedEdit of editsByLink.get(link) ?? []) stack.push(linkedEdit);
        editsByLink.delete(link);
      }
    }
  }
  return [...groupBy(edits, (edit) => roots.get(edit)).values()];
}

/** Identifies what a CSS edit styles, whatever the state and the screen. */
export function getStyleSubject(node: SourceNode): string {
  const selector = getSelector(node);
  if (node.name.startsWith("--") && /^(:root|html|body|\[)/.test(selector)) return node.name.replace(/-rgb$/, "");
  const selectors = splitSelectorList(selector.replace(STATE_PATTERN, ""));
  const outerName =
    listAncestry(node)
      .findLast(isCss)
      ?.name.replace(/^@-\w+-/, "@") ?? "";
  return [...new Set(selectors)].sort().join() || outerName || getCondition(node);
}

/** Links the edits that replace one colour or font with another in the styles of several things, with their shades. */
function linkReplacements(edits: readonly Edit[], addLink: AddLink): void {
  const entries = edits.flatMap((edit) => {
    const subject = edit.after && isCss(edit.after) ? getStyleSubject(edit.after) : edit.after;
    return listReplacements(edit).map((replacement) => ({ edit, subject, replacement }));
  });
  const entriesBySubject = groupBy(entries, ({ subject }) => subject);
  for (const [link, group] of groupBy(entries, ({ replacement }) => getReplacementKey(replacement))) {
    const subjects = new Set(group.map(({ subject }) => subject));
    const replacement = group[0]?.replacement;
    if (subjects.size === 1 || !replacement) continue;
    const shades = [...subjects]
      .flatMap((subject) => entriesBySubject.get(subject) ?? [])
      .filter((entry) => areShades(entry.replacement, replacement));
    for (const { edit } of [...group, ...shades]) addLink(edit, link);
  }
}

/** Links the edits that do the same to the same kind of element, on one page or on several. */
function linkRepeatedEdits(edits: readonly Edit[], addLink: AddLink): void {
  for (const edit of edits) {
    const { action, before, after, parent } = edit;
    const node = getEditedNode(edit);
    if (!node || isCss(node) || !parent) continue;
    const getContent = (side?: SourceNode): string | undefined =>
      side && (action === "insert" || action === "delete" ? side.key : `${getSignature(side)} ${side.value}`);
    addLink(edit, ["repeat", action, parent.name, getContent(before), getContent(after)].join(" "));
  }
}

/** Returns what all of `edits` are about, if that is one selector or one element. */
function findCommonSubject(edits: readonly Edit[]): unknown {
  const subjects = edits.map((edit) => {
    const node = getEditedNode(edit);
    if (node && isCss(node)) return getStyleSubject(node);
    const isTagEdit = node?.type === "attribute" || (node && isElement(node) && edit.action === "update");
    return isTagEdit ? (node.type === "attribute" ? edit.parent : node) : undefined;
  });
  return new Set(subjects).size === 1 ? subjects[0] : undefined;
}

/**
 * Splits the edits of a diff into groups, each of which can be applied without the others. Formatting is omitted.
 * Without `joinsRepeats`, an edit that is repeated, such as the replacement of a colour, is one group for each subject.
 */
export async function groupEdits(context: ChangeContext, { joinsRepeats = true } = {}): Promise<Edit[][]> {
  const edits = listEdits(context.diff).filter(({ action }) => action !== "format");
  const links = new Map(edits.map((edit) => [edit, new Set(edit.links)]));
  const addLink: AddLink = (edit, link) => links.get(edit)?.add(link);
  await linkSymbols(edits, context, addLink);
  linkRulesToNewElements(edits, context, addLink);
  for (const linkEdits of joinsRepeats ? [linkMoves, linkReplacements, linkRepeatedEdits] : [linkMoves]) {
    await setImmediate();
    linkEdits(edits, addLink);
  }
  await setImmediate();
  const components = findComponents(edits, links);
  // Only whole components are joined by their subject, or one shared colour would tie all of its rules together.
  const groups = groupBy(components, (component) => findCommonSubject(component) ?? component);
  return [...groups.values()].map((group) => group.flat());
}
