import { hash } from "node:crypto";
import type { Change } from "../../../src/core/editing/changes";
import { isPagePath } from "../../../src/core/site-paths";
import { yieldIfDue } from "../../sites/css/yielder";
import type { Site } from "../../sites/site";
import { type ChangeContext, createContext } from "./context";
import type { Edit } from "./diff/edit";
import { diffSites, listEdits } from "./diff/site-diff";
import { listPagesFrom, PageTargets } from "./edit-targets";
import { combineGroups, type NamedGroup } from "./grouping/combine-groups";
import { groupEdits } from "./grouping/group-edits";
import { listAncestry, type SourceNode } from "./syntax/source-node";

export interface EditedChange {
  change: Change;
  edits: Edit[];
}

/** The changes between two versions of a site. Each edit of the diff is in exactly one of them. */
export interface ChangeSet {
  context: ChangeContext;
  changes: EditedChange[];
}

const MAX_SELECTORS_PER_PAGE = 60;

/** The id depends only on the two versions and on which edits the change has. */
export function createChangeId(edits: readonly Edit[], { diff }: ChangeContext): string {
  const keys = edits.map(({ path, action, before, after }) => {
    const assets = [diff.before, diff.after].map(({ files }) => files.get(path)?.asset);
    return JSON.stringify([path, assets, action, before?.start, after?.start]);
  });
  return hash("sha256", keys.sort().join()).slice(0, 16);
}

function findLocation(edits: readonly Edit[], { diff }: ChangeContext): Change["location"] {
  const edit = edits.find(({ after }) => after) ?? (edits[0] as Edit);
  const { path, before, after, parent } = edit;
  const file = diff.files.get(path);
  const previousSibling = before?.parent?.children.findLast(
    (node) => node.start < before.start && file?.counterparts.has(node),
  );
  const node = after ?? (previousSibling && file?.counterparts.get(previousSibling)) ?? parent;
  return { path, line: node && file?.after ? file.after.text.slice(0, node.start).split("\n").length : null };
}

function isInBody(element: SourceNode): boolean {
  return !listAncestry(element).some(({ name }) => /^(head|script|style|link|meta|title)$/.test(name));
}

async function addPages(
  changes: readonly EditedChange[],
  { diff, pagePath, ruleTargets }: ChangeContext,
): Promise<void> {
  for (const path of listPagesFrom(diff.after, pagePath)) {
    const page = await PageTargets.load(diff, path);
    if (!page) continue;
    for (const { change, edits } of changes) {
      const matches = new Set<SourceNode>();
      for (const edit of edits) {
        for (const element of page.findElements(edit, ruleTargets.get(edit) ?? [])) matches.add(element);
        await yieldIfDue();
      }
      const elements = [...matches].filter(isInBody).sort((a, b) => a.start - b.start);
      const selectors = elements.slice(0, MAX_SELECTORS_PER_PAGE).map((element) => page.finder.buildSelector(element));
      if (matches.size > 0) change.pages.push({ path, selectors, elementCount: elements.length });
    }
  }
}

/** Splits the difference between two versions into changes. `pagePath` is the page whose elements name them. */
export async function splitChanges(before: Site, after: Site, pagePath: string): Promise<ChangeSet> {
  const context = await createContext(await diffSites(before, after), pagePath);
  const groups: NamedGroup[] = await combineGroups(await groupEdits(context), context);
  const formattingEdits = listEdits(context.diff).filter(({ action }) => action === "format");
  if (formattingEdits.length > 0)
    groups.push({ edits: formattingEdits, kind: "formatting", summary: "Code formatting and comments", details: [] });
  const changes = groups.map(({ edits, summary, kind, details }): EditedChange => {
    const paths = [...new Set(edits.map(({ path }) => path))];
    const location = findLocation(edits, context);
    return {
      edits,
      change: { id: createChangeId(edits, context), summary, paths, kind, details, location, pages: [] },
    };
  });
  await addPages(changes, context);
  return { context, changes };
}

/**
 * Returns the smallest groups of edits that can be removed by themselves. Of the markup, it returns only that of
 * `pagePaths`, so that an edit which is repeated on many pages can stay on the others.
 */
export async function splitIndependentEdits(
  before: Site,
  after: Site,
  pagePath: string,
  pagePaths: ReadonlySet<string>,
): Promise<{ context: ChangeContext; groups: Edit[][] }> {
  const context = await createContext(await diffSites(before, after), pagePath);
  const formattingEdits = listEdits(context.diff).filter(({ action }) => action === "format");
  const groups = [...(await groupEdits(context)), formattingEdits].map((edits) =>
    edits.every(({ path }) => isPagePath(path)) ? edits.filter(({ path }) => pagePaths.has(path)) : edits,
  );
  return { context, groups: groups.filter((edits) => edits.length > 0) };
}
