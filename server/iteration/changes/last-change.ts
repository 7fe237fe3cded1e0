import { includeMovedNodes } from "./diff/rebase-edits";
import { getEditedElement, PageTargets } from "./edit-targets";
import type { ChangeSet, EditedChange } from "./split-changes";
import { listAncestry, type SourceNode } from "./syntax/source-node";

/** A node is identified by its offset, because the same file can be parsed more than once. */
function findElementAt({ finder }: PageTargets, offset: number): SourceNode | undefined {
  return finder.elements.find(({ start }) => start === offset);
}

/**
 * Returns the change that alters the element at `offset` of the page `path`, through its markup or a rule that styles
 * it. If there is none, returns the element's offset in the earlier version, if it has one.
 */
export async function traceElement(
  { context, changes }: ChangeSet,
  path: string,
  offset: number,
): Promise<EditedChange | number | undefined> {
  const page = await PageTargets.load(context.diff, path);
  const element = page && findElementAt(page, offset);
  const file = context.diff.files.get(path);
  if (!page || !element) return offset;
  const ancestry = listAncestry(element);
  const change = changes.find(({ edits }) =>
    edits.some((edit) => {
      if (edit.path === path && edit.action === "file") return true;
      const editedElement = edit.path === path ? getEditedElement(edit) : undefined;
      if (!editedElement) return page.findElements(edit, context.ruleTargets.get(edit) ?? []).includes(element);
      const isInserted = edit.action === "insert" && ancestry.includes(edit.after as SourceNode);
      return isInserted || listAncestry(editedElement).includes(element);
    }),
  );
  if (change || !file?.before) return change ?? offset;
  for (const [before, after] of includeMovedNodes(file)) if (after === element) return before.start;
  return undefined;
}
