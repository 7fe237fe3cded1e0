import type { Audit, AuditCheck } from "../../../src/core/audit";
import { AppError } from "../../../src/core/errors";
import { formatNames } from "../../../src/core/format";
import type { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import type { Capture, Finding } from "../../../src/core/iteration/capture";
import { describeFindings } from "../../../src/core/iteration/describe-finding";
import { isBlockedRequest, selectFixableFindings } from "../../../src/core/iteration/network-findings";
import type { Part } from "../../models/types";
import type { Renderer } from "../../render/types";
import type { SitePage } from "../../sites/site";
import type { AuditService, AuditSubject } from "../audits/audit-service";
import { listFindings } from "../review/findings";
import { formatRules } from "./comment-parts";

const MAX_FINDING_LINES = 40;
const MAX_BLOCKED_URLS = 8;
/** Each takes a page load, which the designer waits for. */
const MAX_INSPECTED_FINDINGS = 4;
const OUTLINE_NOTE = "The dashed magenta outline marks the element, and is not part of the page.";
const NETWORK_NOTE =
  "The page network is off here, so files from the web, such as fonts, icons and scripts, did not load. They load for visitors. That is no fault of the page: keep those links, and do not work around what they leave missing.";
const CHECK_LABELS: Record<AuditCheck, string> = {
  page: "scripts, images and accessibility",
  widths: "the layout at other widths",
  contrast: "contrast",
  dark: "dark mode",
  hover: "hover",
  focus: "keyboard focus",
  open: "menus and dialogs",
};

/** What a model is told about a page's problems. No part of it may enter a key, because it depends on timing. */
export interface Measurements {
  /** The value of `{findings}`. */
  lines: string[];
  cropParts: Part[];
}

/** Returns one line for each finding of `audit`, and one for each check that did not finish. */
export function listAuditLines({ findings, skipped }: Audit): string[] {
  const lines = describeFindings(findings);
  const omittedCount = lines.length - MAX_FINDING_LINES;
  return [
    ...lines.slice(0, MAX_FINDING_LINES),
    ...(omittedCount > 0 ? [`And ${omittedCount} more, which are less severe.`] : []),
    ...skipped.map(({ check, reason }) => `Not checked: ${CHECK_LABELS[check]}. ${reason}`),
  ];
}

/** A model would answer a blocked file by removing its link, so such findings are replaced with a note. */
function listFixableLines(findings: readonly Finding[], formatLines: (findings: Finding[]) => string[]): string[] {
  const urls = findings.filter(isBlockedRequest).flatMap(({ message }) => /https?:\S+/.exec(message)?.[0] ?? []);
  const notes = urls.length > 0 ? [`${NETWORK_NOTE} The files: ${formatNames(urls, MAX_BLOCKED_URLS)}`] : [];
  return [...formatLines(selectFixableFindings(findings)), ...notes];
}

/** Returns the stored audit of `page`, or else what its capture measured. It never waits. */
export function getMeasurements(audits: AuditService, page: AuditSubject, capture: Capture): Measurements {
  const audit = audits.findAudit(page);
  if (!audit) {
    // A capture of release 0.1.0 has contrast findings, which were not measured from pixels and can be false.
    const lines = listFixableLines(
      capture.findings.filter(({ kind }) => kind !== "contrast"),
      listFindings,
    );
    return {
      lines: [...lines, "Not measured yet: contrast, other widths, dark mode, hover and menus."],
      cropParts: [],
    };
  }
  const cropParts = audits.listCrops(audit).flatMap(({ finding, jpeg }): Part[] => [
    {
      text: `\nA measured finding, in a window ${finding.width} px wide. ${OUTLINE_NOTE} ${describeFindings([finding])}`,
    },
    { image: { mime: "image/jpeg", bytes: jpeg } },
  ]);
  return { lines: listFixableLines(audit.findings, (findings) => listAuditLines({ ...audit, findings })), cropParts };
}

/** Builds the box, winning rules and crop of each finding that the designer asks to have fixed. */
export async function buildFixParts(
  findings: readonly Finding[],
  page: SitePage,
  tokens: AssetSubstitution,
  renderer: Renderer,
  signal: AbortSignal,
): Promise<Part[]> {
  const inspectedFindings = findings.filter(({ selector }) => selector).slice(0, MAX_INSPECTED_FINDINGS);
  if (inspectedFindings.length === 0) return [];
  const inspections = await renderer.inspectFindings(page, inspectedFindings, signal).catch((error: unknown) => {
    // The model can still find each element by its selector.
    if (error instanceof AppError && (error.code === "limit" || error.code === "render-failed")) return [];
    throw error;
  });
  return inspections.flatMap((inspection, index): Part[] => {
    const finding = inspectedFindings[index] as Finding;
    const subject = `The element of problem ${findings.indexOf(finding) + 1}`;
    if (!inspection) return [{ text: `\n${subject} was not found by its selector.` }];
    const { width, box, rules, relatedRules, crop } = inspection;
    const text = [
      `\n${subject} is ${box.width} × ${box.height} px at x ${box.x}, y ${box.y}, in a window ${width} px wide and in the state that has the problem.`,
      "The declarations that win on it there, strongest first. They are a summary: copy SEARCH text from the files.",
      ...formatRules(rules, page, tokens),
      ...(relatedRules.length > 0
        ? [`Those on ${finding.relatedSelector ? "the related element" : "its parent"}:`]
        : []),
      ...formatRules(relatedRules, page, tokens),
    ].join("\n");
    if (!crop) return [{ text }];
    return [{ text }, { text: `\n${subject}. ${OUTLINE_NOTE}` }, { image: { mime: "image/jpeg", bytes: crop } }];
  });
}
