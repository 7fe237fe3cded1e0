import { yieldIfDue } from "../../sites/css/yielder";
import type { Edit } from "./diff/edit";
import { listEdits, type SiteDiff } from "./diff/site-diff";
import { findFirstTargets, listRuleTargets, type RuleTarget } from "./edit-targets";
import { StyleIndex } from "./style-index";
import type { SourceNode } from "./syntax/source-node";

/** What grouping and naming need to know about the two versions. */
export interface ChangeContext {
  diff: SiteDiff;
  /** The page that the card is on. */
  pagePath: string;
  styles: { before: StyleIndex; after: StyleIndex };
  ruleTargets: Map<Edit, RuleTarget[]>;
  /** The elements of an edit on the first page that shows it. */
  elements: Map<Edit, SourceNode[]>;
}

export async function createContext(diff: SiteDiff, pagePath: string): Promise<ChangeContext> {
  const before = await StyleIndex.create(diff.before, pagePath, diff.files.keys());
  const after = await StyleIndex.create(diff.after, pagePath, diff.files.keys());
  const ruleTargets = new Map<Edit, RuleTarget[]>();
  for (const edit of listEdits(diff)) {
    ruleTargets.set(edit, listRuleTargets(edit, after));
    await yieldIfDue();
  }
  const elements = await findFirstTargets(diff, pagePath, ruleTargets);
  return { diff, pagePath, styles: { before, after }, ruleTargets, elements };
}

export function listGroupElements(edits: readonly Edit[], { elements }: ChangeContext): SourceNode[] {
  return [...new Set(edits.flatMap((edit) => elements.get(edit) ?? []))];
}
