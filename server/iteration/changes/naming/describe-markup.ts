import { formatNames } from "../../../../src/core/format";
import type { Edit } from "../diff/edit";
import { isMove } from "../grouping/dependencies";
import { findTextBlock, getText, isElement, type SourceNode } from "../syntax/source-node";
import { getNoun, nameElement, nameElements, quoteText } from "./element-names";

const MAX_TEXT_LENGTH = 56;

function withVerb(elements: readonly SourceNode[], predicate: string): string {
  const { name, isPlural } = nameElements(elements);
  return `${name} ${isPlural ? "are" : "is"} ${predicate}`;
}

function describeMove(deletion: Edit, insertion: Edit): string {
  const [before, after] = [deletion.before, insertion.after] as [SourceNode, SourceNode];
  const getIndex = (node: SourceNode): number => node.parent?.children.filter(isElement).indexOf(node) ?? 0;
  const direction = getIndex(after) < getIndex(before) ? "earlier" : "later";
  const isReordered = deletion.parent === insertion.parent;
  const destination = isReordered ? direction : after.parent ? `into the ${nameElement(after.parent)}` : "";
  return `${nameElement(after)} is moved ${destination}`;
}

/** Returns the text from shortly before the first word that differs, so that a long paragraph shows its change. */
function excerptDifference(before: string, after: string): string {
  const [beforeWords, afterWords] = [before.split(" "), after.split(" ")];
  const index = afterWords.findIndex((word, wordIndex) => word !== beforeWords[wordIndex]);
  return after.length > MAX_TEXT_LENGTH && index > 3 ? `…${afterWords.slice(index - 2).join(" ")}` : after;
}

function describeText({ before, after, parent }: Edit): string {
  if ((after ?? before)?.name === "doctype") return "document type is changed";
  if (parent?.name === "script") return "script in the page is changed";
  const block = parent && findTextBlock(parent);
  if (!block) return `text ${quoteText(before?.value ?? "")} is removed`;
  const beforeBlock = before?.parent && findTextBlock(before.parent);
  const text = excerptDifference(beforeBlock ? getText(beforeBlock) : "", getText(block));
  return `${isElement(block) ? getNoun(block) : "text"} reads ${quoteText(text, MAX_TEXT_LENGTH)}`;
}

function describeAttributes(edits: readonly Edit[]): string {
  const { before, after } = edits[0] as Edit;
  const { name } = (after ?? before) as SourceNode;
  const { name: subject, isPlural } = nameElements([...new Set(edits.flatMap(({ parent }) => parent ?? []))]);
  const has = `${subject} ${isPlural ? "have" : "has"}`;
  if (/src|poster/.test(name)) return `${subject} ${isPlural ? "are" : "is"} replaced`;
  if (name === "href" && after)
    return `${subject} ${isPlural ? "lead" : "leads"} to ${quoteText(after.value, MAX_TEXT_LENGTH)}`;
  if (/^(alt|aria-label|title)$/.test(name)) return `${has} ${after ? "a new" : "no"} description`;
  if (name !== "class") return `${has} ${after ? "a new" : "no"} “${name}” attribute`;
  const [beforeClasses, afterClasses] = [before, after].map((node) => node?.value.split(" ") ?? []) as [
    string[],
    string[],
  ];
  const addedClasses = afterClasses.filter((className) => !beforeClasses.includes(className));
  const removedClasses = beforeClasses.filter((className) => !afterClasses.includes(className));
  return addedClasses.length > 0
    ? `${has} the style ${formatNames(addedClasses)}`
    : `${subject} no longer ${isPlural ? "have" : "has"} the style ${formatNames(removedClasses)}`;
}

/** Describes edits to HTML by the most noticeable of them. */
export function describeMarkup(edits: readonly Edit[]): string {
  const isInText = ({ links }: Edit): boolean => links.some((link) => link.startsWith("text "));
  const textEdit = edits.find(({ before, after }) => (after ?? before)?.type === "text");
  const elementEdits = edits.filter(
    (edit) => isElement((edit.after ?? edit.before) as SourceNode) && !(textEdit && isInText(edit)),
  );
  const [insertions = [], deletions = [], updates = [], wraps = []] = ["insert", "delete", "update", "wrap"].map(
    (action) => elementEdits.filter((edit) => edit.action === action),
  );
  for (const deletion of deletions.slice(0, 20)) {
    const insertion = insertions.find((edit) => isMove(deletion, edit));
    const isAtSameLocation = insertion?.links.some((link) => link.startsWith("gap ") && deletion.links.includes(link));
    if (insertion && !isAtSameLocation) return describeMove(deletion, insertion);
  }
  const [added, removed] = [
    insertions.flatMap(({ after }) => after ?? []),
    deletions.flatMap(({ before }) => before ?? []),
  ];
  if (added.length > 0 && removed.length > 0) {
    const [addedName, removedName] = [nameElements(added).name, nameElements(removed).name];
    return withVerb(removed, addedName === removedName ? "rebuilt" : `replaced with ${addedName}`);
  }
  if (added.length > 0) return withVerb(added, "added");
  if (removed.length > 0) return withVerb(removed, "removed");
  if (textEdit) return describeText(textEdit);
  const [wrap] = wraps;
  if (wrap)
    return wrap.after
      ? `elements are grouped in a new ${getNoun(wrap.after).replace("main content", "main area")}`
      : `${nameElement(wrap.before as SourceNode)} is ungrouped`;
  const [update] = updates;
  if (update?.before && update.after)
    return `${nameElement(update.before)} is now <${update.after.name}>, was <${update.before.name}>`;
  return describeAttributes(edits);
}
