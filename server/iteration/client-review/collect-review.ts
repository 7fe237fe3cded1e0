import { LRUCache } from "lru-cache";
import type { Change } from "../../../src/core/editing/changes";
import { AppError } from "../../../src/core/errors";
import type { Width } from "../../../src/core/iteration/capture";
import { REVIEW_LIMITS } from "../../../src/core/iteration/client-feedback";
import { getPageLabels } from "../../../src/core/iteration/page-labels";
import { Site } from "../../sites/site";
import type { PageSource } from "../chains/iteration-source";
import { splitChanges } from "../changes/split-changes";
import { findChangedPages } from "../pages/find-changed-pages";
import { readPageTitle } from "../pages/page-title";
import type { RenderServices } from "./client-review-service";
import { getReviewImage, type ReviewImage } from "./render-page";

type DeviceImages = Record<Width, ReviewImage>;

export interface ReviewPage {
  path: string;
  label: string;
  /** Says why there is no `before`, if the review has an earlier version. */
  note?: string;
  before?: DeviceImages;
  after: DeviceImages;
}

/** All that a review file contains. It is derived from the sites' files alone, so no setting or reply can enter it. */
export interface Review {
  chainId: string;
  page: string;
  title: string;
  pages: ReviewPage[];
  /** The page that the file opens on. */
  firstPath: string;
  omittedPages: { label: string; isChanged: boolean }[];
  changes: { summary: string; pageLabels: string[] }[];
}

/** By both versions and the page. With cached screenshots, comparing the sources would take most of the time. */
const changesCache = new LRUCache<string, Change[]>({ max: 20 });

async function getDeviceImages(services: RenderServices, asset: string, path: string): Promise<DeviceImages> {
  const [desktop, phone] = await Promise.all([
    getReviewImage(services, asset, path, "desktop"),
    getReviewImage(services, asset, path, "phone"),
  ]);
  return { desktop, phone };
}

function ignoreRenderFailure(error: unknown): undefined {
  if (!(error instanceof AppError) || error.code !== "render-failed") throw error;
}

function countImageBytes({ before, after }: ReviewPage): number {
  return [...Object.values(before ?? {}), ...Object.values(after)].reduce((sum, { webp }) => sum + webp.length, 0);
}

export async function collectReview(
  services: RenderServices,
  beforePage: string | null,
  target: PageSource,
  { signal, reportProgress }: { signal: AbortSignal; reportProgress(doneCount: number, totalCount: number): void },
): Promise<Review> {
  const after = await Site.load(services.assets, target.page);
  const before = beforePage && beforePage !== target.page ? await Site.load(services.assets, beforePage) : undefined;
  const titledPages = [];
  for (const path of after.pagePaths) titledPages.push({ path, title: await readPageTitle(after, path) });
  const labels = getPageLabels(titledPages);
  const getLabel = (path: string): string => labels.get(path) ?? path;
  const changedPaths = before ? await findChangedPages(before, after) : [];

  async function renderPage(path: string): Promise<ReviewPage> {
    const label = getLabel(path);
    const renderAfter = (): Promise<DeviceImages> => getDeviceImages(services, target.page, path);
    if (!before || !beforePage) return { path, label, after: await renderAfter() };
    if (!before.files.has(path)) return { path, label, after: await renderAfter(), note: "This page is new." };
    if (!changedPaths.includes(path))
      return { path, label, after: await renderAfter(), note: "This page has not changed." };
    const pendingBefore = getDeviceImages(services, beforePage, path).catch(ignoreRenderFailure);
    const [afterImages, beforeImages] = await Promise.all([renderAfter(), pendingBefore]);
    const note = beforeImages ? undefined : "The earlier version of this page could not be shown.";
    return { path, label, after: afterImages, before: beforeImages, note };
  }

  const paths = [...new Set([target.path, ...changedPaths, ...after.pagePaths])].slice(0, REVIEW_LIMITS.pageCount);
  const pagesByPath = new Map<string, ReviewPage>();
  let imageBytes = 0;
  function startPage(path: string | undefined): Promise<ReviewPage | undefined> | undefined {
    if (path === undefined) return undefined;
    // A page that cannot be rendered, such as a redirect, is named as omitted and does not block the others.
    const pendingPage = path === target.path ? renderPage(path) : renderPage(path).catch(ignoreRenderFailure);
    // The loop can end before it awaits this page.
    pendingPage.catch(() => {});
    return pendingPage;
  }
  // The browser renders one page ahead, so that it is not idle while screenshots are compressed.
  const pendingPages = [startPage(paths[0])];
  for (const [index, path] of paths.entries()) {
    signal.throwIfAborted();
    reportProgress(index, paths.length);
    pendingPages.push(startPage(paths[index + 1]));
    const page = await pendingPages[index];
    if (!page) continue;
    imageBytes += countImageBytes(page);
    if (imageBytes > REVIEW_LIMITS.imageBytes && pagesByPath.size > 0) break;
    pagesByPath.set(path, page);
  }

  const cacheKey = `${beforePage} ${target.page} ${target.path}`;
  const changes =
    changesCache.get(cacheKey) ??
    (before ? (await splitChanges(before, after, target.path)).changes.map(({ change }) => change) : []);
  changesCache.set(cacheKey, changes);
  return {
    chainId: target.chain.id,
    page: target.page,
    title: titledPages[0]?.title || "Your page",
    pages: after.pagePaths.flatMap((path) => pagesByPath.get(path) ?? []),
    firstPath: target.path,
    omittedPages: after.pagePaths
      .filter((path) => !pagesByPath.has(path))
      .map((path) => ({ label: getLabel(path), isChanged: changedPaths.includes(path) })),
    changes: changes
      .filter(({ kind }) => kind !== "formatting")
      .map(({ summary, pages }) => ({ summary, pageLabels: pages.map(({ path }) => getLabel(path)) })),
  };
}
