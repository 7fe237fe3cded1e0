// Off-brand findings are derived on each read, and enter only API responses. So a stored audit, Auto's verdict and every
// prompt are the same with any kit.

import { LRUCache } from "lru-cache";
import type { BrandKit } from "../../../src/core/brand/kit";
import type { Finding } from "../../../src/core/iteration/capture";
import type { AuditProblem, FindingChange } from "../../../src/core/iteration/page-audit";
import { isPagePath } from "../../../src/core/site-paths";
import type { PageTheme } from "../../sites/editing/theme/theme-selectors";
import { hashLoadedFiles } from "../../sites/hash-loaded-files";
import type { Site } from "../../sites/site";

export interface BrandReport {
  problems: AuditProblem[];
  resolvedFindings: Finding[];
}

/** The badges of a chain read each card's theme on every audit event. */
const themeCache = new LRUCache<string, Promise<PageTheme>>({ max: 500 });

export async function findBrandFindings(site: Site, path: string, kit: BrandKit): Promise<Finding[]> {
  const [{ getValueKey, readPageTheme }, { findOffBrandValues }] = await Promise.all([
    import("../../sites/editing/theme/theme-selectors"),
    import("../../../src/core/brand/off-brand"),
  ]);
  const sharedPaths = site.publicPaths.filter((filePath) => !isPagePath(filePath));
  const cacheKey = path + hashLoadedFiles(site, path, sharedPaths);
  const pendingTheme = themeCache.get(cacheKey) ?? readPageTheme(site, path);
  themeCache.set(cacheKey, pendingTheme);
  pendingTheme.catch(() => themeCache.delete(cacheKey));
  const theme = await pendingTheme;
  return findOffBrandValues(theme, kit).map((finding) => {
    const { type, from } = finding.offBrand;
    const [selector, ...otherSelectors] = theme.selectors.get(getValueKey(type, from)) ?? [];
    return { ...finding, path, selector, ...(otherSelectors.length > 0 && { otherSelectors }) };
  });
}

/** Whether one of `findings` is about the same color or font as `finding`. */
export function hasSameValue(findings: readonly Finding[], { offBrand }: Finding): boolean {
  return findings.some((other) => other.offBrand?.from.toLowerCase() === offBrand?.from.toLowerCase());
}

/** Compares the page `path` across its versions. A version is null if the chain started from a goal. */
export async function buildBrandReport(
  versions: Record<"current" | "parent" | "original", Site | null>,
  path: string,
  kit: BrandKit,
): Promise<BrandReport> {
  const findInVersion = async (site: Site | null): Promise<Finding[]> =>
    site?.files.has(path) ? findBrandFindings(site, path, kit) : [];
  const findings = await findInVersion(versions.current);
  const parentFindings = await findInVersion(versions.parent);
  const originalFindings = await findInVersion(versions.original);
  const getChange = (earlierFindings: Finding[], finding: Finding): FindingChange =>
    hasSameValue(earlierFindings, finding) ? "inherited" : "new";
  return {
    problems: findings.map((finding) => ({
      finding,
      sinceParent: getChange(parentFindings, finding),
      sinceOriginal: getChange(originalFindings, finding),
    })),
    resolvedFindings: parentFindings.filter((finding) => !hasSameValue(findings, finding)),
  };
}
