import type { Lock } from "../../../src/core/editing/locks";
import { AppError } from "../../../src/core/errors";
import { formatNames } from "../../../src/core/format";
import type { Renderer } from "../../render/types";
import type { Site, SitePage } from "../../sites/site";
import { loadChangeOperations } from "../changes/change-service";
import type { Edit } from "../changes/diff/edit";
import { ReplyRejectedError } from "../reply/rejection";
import { findViolations, type Violation } from "./find-violations";
import { nameLock, type SiteStep } from "./follow-locks";
import { describeViolations } from "./lock-prompts";

function listViolatedPaths(violations: readonly Violation[]): string[] {
  return [...new Set(violations.flatMap(({ path, otherPaths = [] }) => [path, ...otherPaths]))];
}

function nameViolatedLocks(violations: readonly Violation[]): string {
  return formatNames([...new Set(violations.map(({ lock }) => nameLock(lock)))]);
}

/** Throws a `ReplyRejectedError` with the evidence if `output` alters a locked element of `input`. */
export async function assertLocksHold(
  locks: readonly Lock[] | undefined,
  input: SitePage,
  output: SitePage,
  renderer: Renderer,
  signal: AbortSignal,
): Promise<void> {
  const step = { before: input.site, after: output.site, path: input.path };
  const violations = locks ? await findViolations(locks, step, renderer, signal) : [];
  if (violations.length > 0) throw new ReplyRejectedError(describeViolations(violations));
}

/**
 * For edits that no model can be asked to redo. Returns the later version of `step` without those of its changes that
 * alter a locked element, and a warning that names them. `keptSummaries` is set if any was removed.
 */
export async function removeLockedChanges(
  locks: readonly Lock[] | undefined,
  step: SiteStep,
  renderer: Renderer,
  signal: AbortSignal,
): Promise<{ site: Site; warnings: string[]; keptSummaries?: string[] }> {
  const violations = locks ? await findViolations(locks, step, renderer, signal) : [];
  if (!locks || violations.length === 0) return { site: step.after, warnings: [] };
  const { splitIndependentEdits, describeEdits, removeEdits } = await loadChangeOperations();
  const lockedPaths = new Set(listViolatedPaths(violations));
  const { context, groups } = await splitIndependentEdits(
    step.before,
    step.after,
    violations[0]?.path ?? step.path,
    lockedPaths,
  );
  const omittedGroups = new Set(groups);
  const buildSite = (): Promise<Site> => removeEdits(context.diff, [...omittedGroups].flat());
  const isValid = async (): Promise<boolean> =>
    (await findViolations(locks, { ...step, after: await buildSite() }, renderer, signal)).length === 0;

  /** Finds by bisection which of `candidates`, which alter a lock together, can be kept. */
  async function keepValidGroups(candidates: readonly Edit[][]): Promise<void> {
    const middle = candidates.length >> 1;
    for (const half of middle === 0 ? [] : [candidates.slice(0, middle), candidates.slice(middle)]) {
      for (const group of half) omittedGroups.delete(group);
      if (await isValid()) continue;
      for (const group of half) omittedGroups.add(group);
      await keepValidGroups(half);
    }
  }

  await keepValidGroups(groups);
  const describeGroups = (list: readonly Edit[][]): string[] =>
    list.flatMap((edits) => (edits[0]?.action === "format" ? [] : describeEdits(edits, context)));
  const omittedSummaries = [...new Set(describeGroups([...omittedGroups]))].map((summary) => `“${summary}”`);
  const names = nameViolatedLocks(violations);
  return {
    site: await buildSite(),
    warnings: [`Left out because of the lock on ${names}: ${formatNames(omittedSummaries) || "formatting"}.`],
    keptSummaries: describeGroups(groups.filter((group) => !omittedGroups.has(group))),
  };
}

/**
 * For the designer's own edits, which a lock does not stop. Returns a warning if they alter a locked element, as a
 * replaced colour or a change from another take can do unnoticed.
 */
export async function warnOfAlteredLocks(
  locks: readonly Lock[],
  step: SiteStep,
  renderer: Renderer,
  signal: AbortSignal,
): Promise<string[]> {
  if (locks.length === 0) return [];
  try {
    const violations = await findViolations(locks, step, renderer, signal);
    const paths = formatNames(listViolatedPaths(violations));
    return violations.length > 0 ? [`Your edits changed the locked ${nameViolatedLocks(violations)} in ${paths}.`] : [];
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof AppError)) throw error;
    return ["Whether your edits changed a locked element could not be checked."];
  }
}
