import type { Lock } from "../../../src/core/editing/locks";
import type { Site } from "../../sites/site";

/** The two versions of a site in one step, and the page that the step is on. */
export interface SiteStep {
  before: Site;
  after: Site;
  path: string;
}

export function nameLock({ label, selector }: Lock): string {
  return label ?? selector;
}

/** Returns the locks by the page that they are on. */
export function groupLocksByPage(locks: readonly Lock[], defaultPath: string): Map<string, Lock[]> {
  const paths = new Set(locks.map(({ path = defaultPath }) => path));
  return new Map([...paths].map((pagePath) => [pagePath, locks.filter(({ path = defaultPath }) => path === pagePath)]));
}

/** Returns the selector of each lock in the later version. It is undefined if the element is gone. */
export async function findLaterSelectors(
  locks: readonly Lock[],
  step: SiteStep,
): Promise<Map<Lock, string | undefined>> {
  const { followSelectors } = await import("./follow-selector");
  const selectorsByLock = new Map<Lock, string | undefined>();
  for (const [path, pageLocks] of groupLocksByPage(locks, step.path)) {
    const selectors = await followSelectors(
      step.before,
      step.after,
      path,
      pageLocks.map(({ selector }) => selector),
    );
    for (const [index, lock] of pageLocks.entries()) selectorsByLock.set(lock, selectors[index]);
  }
  return selectorsByLock;
}

/** Returns the locks for the later version, or undefined if they stay the same, and a warning for each that ends. */
export async function followLocks(
  locks: readonly Lock[] | undefined,
  step: SiteStep,
): Promise<{ locks?: Lock[]; warnings: string[] }> {
  if (!locks) return { warnings: [] };
  const selectors = await findLaterSelectors(locks, step);
  if (locks.every((lock) => selectors.get(lock) === lock.selector)) return { warnings: [] };
  return {
    locks: locks.flatMap((lock) => {
      const selector = selectors.get(lock);
      return selector === undefined ? [] : { ...lock, selector };
    }),
    warnings: locks.flatMap((lock) =>
      selectors.get(lock) ? [] : `The lock on ${nameLock(lock)} has ended, because that element was removed.`,
    ),
  };
}
