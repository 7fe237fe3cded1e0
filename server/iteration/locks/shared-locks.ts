import type { Lock } from "../../../src/core/editing/locks";
import type { SitePage } from "../../sites/site";
import { ElementFinder } from "../changes/syntax/selectors";
import { loadSourceFile } from "../changes/syntax/source-file";
import { getText, listAncestry, type SourceNode } from "../changes/syntax/source-node";
import { groupLocksByPage, nameLock } from "./follow-locks";

/** The lock on an element that repeats the element of `source`, which is on another page. */
export interface SharedLock extends Lock {
  path: string;
  source: { path: string; selector: string };
}

interface LockedElement {
  lock: Lock;
  element: SourceNode;
  finder: ElementFinder;
  source: SharedLock["source"];
}

/** Attributes are ignored if there is text, because a shared menu marks another link as current on each page. */
export function getIdentity(element: SourceNode): string {
  return [...listAncestry(element).map(({ name }) => name), getText(element) || element.key].join("\0");
}

export async function loadFinder({ site, path }: Pick<SitePage, "site" | "path">): Promise<ElementFinder | undefined> {
  const file = await loadSourceFile(site, path);
  return file && new ElementFinder(file.root);
}

export async function listLockedElements(
  locks: readonly Lock[],
  { site, path: defaultPath }: Pick<SitePage, "site" | "path">,
): Promise<LockedElement[]> {
  const lockedElements: LockedElement[] = [];
  for (const [path, pageLocks] of groupLocksByPage(locks, defaultPath)) {
    const finder = await loadFinder({ site, path });
    if (!finder) continue;
    for (const lock of pageLocks)
      for (const element of finder.findRendered(lock.selector))
        lockedElements.push({ lock, element, finder, source: { path, selector: finder.buildSelector(element) } });
  }
  return lockedElements;
}

/** Returns the elements of the page `path` that repeat one of `lockedElements`, and that have no lock of their own. */
export function findCopies(
  lockedElements: readonly LockedElement[],
  finder: ElementFinder,
  path: string,
): Map<SourceNode, SharedLock> {
  const copies = new Map<SourceNode, SharedLock>();
  for (const { lock, element: lockedElement, source } of lockedElements) {
    if (source.path === path) continue;
    const identity = getIdentity(lockedElement);
    const [element, ...others] = finder.elements.filter(
      (candidate) => candidate.name === lockedElement.name && getIdentity(candidate) === identity,
    );
    if (!element || others.length > 0 || copies.has(element)) continue;
    const selector = finder.buildSelector(element);
    if (!lockedElements.some((other) => other.source.path === path && other.source.selector === selector))
      copies.set(element, { label: nameLock(lock), path, selector, source });
  }
  return copies;
}

/** Returns `locks`, and a lock for each element of `page` that repeats one that is locked on another page. */
export async function addSharedLocks(locks: readonly Lock[], page: SitePage): Promise<Lock[]> {
  const finder = locks.some(({ path = page.path }) => path !== page.path) && (await loadFinder(page));
  if (!finder) return [...locks];
  const copies = findCopies(await listLockedElements(locks, page), finder, page.path);
  return [...locks, ...Array.from(copies.values(), ({ source: _, ...lock }) => lock)];
}
