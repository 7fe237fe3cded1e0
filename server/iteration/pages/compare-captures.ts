import type { Capture } from "../../../src/core/iteration/capture";
import { isRegression, type PageAudit } from "../../../src/core/iteration/page-audit";
import type { PageCheck } from "../../../src/core/iteration/pages";
import { findHiddenContent } from "../inventory/hidden-content";
import { buildInventory } from "../inventory/inventory";
import { findIntroducedFindings } from "../review/findings";

/** Compares a page before and after a change. `before` is null for a new page, whose findings are all new. */
export function compareCaptures(before: Capture | null, after: Capture, newlyHiddenTexts: string[] = []): PageCheck {
  const newFindings = findIntroducedFindings(before, after);
  const findingCount = after.findings.filter(({ kind }) => kind !== "not-checked").length;
  // With `uncheckedKinds`, the page has loaded and only its accessibility is left for the audit.
  const error = [...after.findings, ...(before?.findings ?? [])].find(
    ({ kind, uncheckedKinds }) => kind === "not-checked" && !uncheckedKinds,
  )?.message;
  return {
    status: error === undefined ? "checked" : "failed",
    newFindings,
    inheritedFindingCount: findingCount - newFindings.length,
    newlyHiddenTexts,
    becameBlank: after.blank && !before?.blank,
    error,
  };
}

/** Replaces the findings in `check` with those of the audit of the same change, if that is done. */
export function mergeAudit(check: PageCheck, { status, problems, skipped }: PageAudit): PageCheck {
  if (status !== "done") return check;
  const isUncompared = problems.some(({ sinceParent }) => sinceParent === "unknown");
  const error = skipped[0]?.reason ?? (isUncompared ? "The page’s earlier version has no complete audit." : undefined);
  return {
    ...check,
    status: error === undefined ? "checked" : "failed",
    newFindings: problems.filter(({ sinceParent }) => isRegression(sinceParent)).map(({ finding }) => finding),
    inheritedFindingCount: problems.filter(({ sinceParent }) => sinceParent === "inherited").length,
    error,
  };
}

/** Text that the earlier page did not have, such as that of a new menu which starts closed, is not reported. */
export async function findNewlyHiddenTexts(
  readEarlierHtml: () => Promise<string>,
  { hiddenTexts: earlierTexts }: Capture,
  { hiddenTexts = [] }: Capture,
): Promise<string[]> {
  const texts = earlierTexts ? hiddenTexts.filter((text) => !earlierTexts.includes(text)) : [];
  if (texts.length === 0) return [];
  const inventory = await buildInventory(await readEarlierHtml());
  return texts.filter((text) => findHiddenContent(inventory, [text]).length > 0);
}
