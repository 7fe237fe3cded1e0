import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { formatCount } from "../../src/core/format";
import { type Finding, MAX_FINDINGS_PER_KIND } from "../../src/core/iteration/capture";
import type { OpenTab } from "../render/browser/browser-pool";
import type { RemoteHandle } from "../render/browser/remote-call";
import type { Tab } from "../render/browser/tab";
import { collectRenderWarnings, loadPageAtSize } from "../render/capture/screenshot";
import { buildSelector } from "../render/in-page/selector";
import { findUndrawableText } from "../render/in-page/undrawable-text";
import { withTimeout } from "../render/timeout";
import type { LayoutCheck, ServedPage, Size } from "../render/types";
import { collectAxeFindings, truncateDocument } from "./in-page/axe-findings";
import { type AuditResult, type DomFinding, findBrokenImages, summarizeFindings } from "./in-page/findings";
import { measureImageScales } from "./in-page/image-scales";
import { findOverflowingText } from "./in-page/overflowing-text";

// axe-core is read as text, because it runs only in the browser.
const AXE_SOURCE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const AXE_SCRIPT = `${AXE_SOURCE};axe.configure({ noHtml: true })`;
const WCAG_AA_TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];

/** Runs axe-core on a tab that has loaded `WARMUP_HTML`, because compiling it takes as long as an audit. */
export async function warmUpAudit(tab: Tab): Promise<void> {
  await runAxe(tab);
}

/** Runs axe-core. With `maxElements`, later elements are not audited and remain hidden afterwards. */
async function runAxe(
  tab: Tab,
  maxElements?: number,
): Promise<{ domFindings: RemoteHandle<DomFinding[]>; isPartial: boolean }> {
  const [restoreHandle] = await Promise.all([
    maxElements ? tab.evaluateHandle(truncateDocument, maxElements) : null,
    tab.loadLibrary("axe", AXE_SCRIPT),
  ]);
  const domFindings = await tab.evaluateHandle(collectAxeFindings, WCAG_AA_TAGS);
  const isPartial = await tab.callFunction((restoreElements: (() => void) | null) => {
    restoreElements?.();
    return restoreElements !== null;
  }, restoreHandle);
  return { domFindings, isPartial };
}

export function serializeFindings(tab: Tab, domFindings: RemoteHandle<DomFinding[]>): Promise<AuditResult> {
  return tab.callFunction(summarizeFindings, domFindings, buildSelector, MAX_FINDINGS_PER_KIND);
}

function createNotCheckedFinding(message: string): Finding {
  return { kind: "not-checked", message, uncheckedKinds: ["accessibility"] };
}

/**
 * Checks accessibility. Adds a `not-checked` finding if `timeoutMs` or `maxElements` is exceeded. It
 * modifies the DOM, so it must be the last operation on the page.
 */
export async function auditPage(tab: Tab, timeoutMs: number, maxElements?: number): Promise<AuditResult> {
  async function runAudit(): Promise<AuditResult> {
    const { domFindings, isPartial } = await runAxe(tab, maxElements);
    const { findings, notes } = await serializeFindings(tab, domFindings);
    if (!isPartial) return { findings, notes };
    const message = `Accessibility was checked only in the first ${formatCount(maxElements ?? 0, "element")}.`;
    return { findings: [...findings, createNotCheckedFinding(message)], notes };
  }
  const timeoutFinding = createNotCheckedFinding("The check of accessibility timed out.");
  return (await withTimeout(timeoutMs, runAudit())) ?? { findings: [timeoutFinding], notes: [] };
}

/** Loads `page` at `size`, and returns its overflowing text, broken images and missing resources. */
export async function checkLayout(openTab: OpenTab, page: ServedPage, size: Size): Promise<LayoutCheck> {
  const { tab, height } = await loadPageAtSize(openTab, page, { ...size, scale: 1 });
  const [overflowingTexts, brokenImages, warnings, textProblems, drawnImages] = await Promise.all([
    tab.callFunction(findOverflowingText, height !== undefined),
    tab.callFunction(
      (findImages: typeof findBrokenImages) => findImages().map(({ message }) => message),
      findBrokenImages,
    ),
    collectRenderWarnings(tab),
    tab.callFunction(findUndrawableText),
    tab.callFunction(measureImageScales),
  ]);
  return {
    overflowingTexts,
    brokenImages,
    drawnImages,
    ...warnings,
    problems: [...warnings.problems, ...textProblems],
  };
}
