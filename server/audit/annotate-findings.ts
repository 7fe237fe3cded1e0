import { DESKTOP, type Finding } from "../../src/core/iteration/capture";
import type { AuditOutput } from "../render/types";
import { FindingViewer } from "./finding-viewer";
import type { AuditContext } from "./types";

/** Bounds the number of images that the findings add to a model call. */
const MAX_CROPS = 4;

/** Returns the tag name and the start of the content of the element of each selector. */
function describeElements(selectors: (string | null)[]): (string | null)[] {
  return selectors.map((selector) => {
    const element = selector && document.querySelector(selector);
    if (!element || element.matches("html, body")) return null;
    const label = ["aria-label", "alt", "src", "href", "name"].map((name) => element.getAttribute(name)).find(Boolean);
    const text = element.textContent?.replace(/\s+/g, " ").trim() || label;
    return text ? `${element.localName} “${[...text.slice(0, 120)].slice(0, 60).join("")}”` : null;
  });
}

/** Selects among the findings that a picture explains. Each kind and state gets one crop before any gets a second. */
function selectCroppedFindings(findings: readonly Finding[]): Finding[] {
  const candidates = findings.filter(({ selector, width }) => selector !== undefined && width !== undefined);
  const selectFirstBy = (field: "kind" | "selector"): Finding[] =>
    candidates.filter(
      (finding) =>
        finding === candidates.find((other) => other[field] === finding[field] && other.state === finding.state),
    );
  return [...new Set([...selectFirstBy("kind"), ...selectFirstBy("selector")])].slice(0, MAX_CROPS);
}

/** Adds `element` to `findings`, which are sorted by severity, and crops the first now so that no call waits for it. */
export async function annotateFindings(
  { openTab, page, shouldContinue }: AuditContext,
  findings: Finding[],
): Promise<Pick<AuditOutput, "findings" | "crops">> {
  const crops = new Map<number, Buffer>();
  if (!findings.some(({ selector }) => selector)) return { findings, crops };
  const selectedFindings = selectCroppedFindings(findings);
  // Most crops need a load of their own, so two viewers share the work.
  const [viewer, secondViewer] = [new FindingViewer(openTab, page), new FindingViewer(openTab, page)];
  async function cropFindings(cropViewer: FindingViewer, croppedFindings: Finding[]): Promise<void> {
    for (const finding of croppedFindings) {
      if (!(await shouldContinue())) break;
      const crop = (await cropViewer.showFinding(finding))?.crop;
      if (crop) crops.set(findings.indexOf(finding), crop);
    }
  }
  async function describeAndCrop(croppedFindings: Finding[]): Promise<(string | null)[]> {
    const tab = await viewer.loadPage(DESKTOP.width);
    const descriptions = await tab.callFunction(
      describeElements,
      findings.map(({ selector }) => selector ?? null),
    );
    await cropFindings(viewer, croppedFindings);
    return descriptions;
  }
  const splitIndex = Math.floor(selectedFindings.length / 2);
  const [elements] = await Promise.all([
    describeAndCrop(selectedFindings.slice(0, splitIndex)),
    cropFindings(secondViewer, selectedFindings.slice(splitIndex)),
  ]);
  return { findings: findings.map((finding, index) => ({ ...finding, element: elements[index] ?? undefined })), crops };
}
