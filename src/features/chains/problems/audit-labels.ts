import { AUDIT_WIDTHS, type AuditCheck } from "../../../core/audit";
import { formatCount, joinLabels } from "../../../core/format";
import { PHONE } from "../../../core/iteration/capture";
import type { Card } from "../../../core/iteration/chain";
import type { AuditStatus, AuditSummary } from "../../../core/iteration/page-audit";
import { countNewProblems, type PageSummary } from "../../../core/iteration/pages";
import type { CardBadge } from "../cards/badges";
import type { PageProblems } from "./page-problems";
import type { StripStatus } from "./WidthStrip";

const WIDTH_RANGE_LABEL = `${AUDIT_WIDTHS.min} to ${AUDIT_WIDTHS.max} px`;

export const CHECK_LABELS: Record<AuditCheck, string> = {
  widths: `Layout from ${WIDTH_RANGE_LABEL}`,
  contrast: "Text contrast",
  dark: "Dark mode",
  hover: "Hover",
  focus: "Keyboard focus",
  open: "Opened menus, tabs and dialogs",
  page: `Images, scripts, accessibility, and text size and tap targets at ${PHONE.width} px`,
};

const CHECKED_TOOLTIP = ["Checked:", ...Object.values(CHECK_LABELS)].join("\n");

const STATUS_LABELS = { unaudited: "Not checked", queued: "Checking…", running: "Checking…", failed: "Check failed" };

export function isChecking(status: AuditStatus): boolean {
  return status === "queued" || status === "running";
}

const BLOCKED_TOOLTIP = "The only problems are files from the web, which did not load because the page network is off.";

function hasOnlyBlockedFindings({ status, findingCount, blockedCount, skippedCount }: AuditSummary): boolean {
  return status === "done" && findingCount > 0 && blockedCount === findingCount && skippedCount === 0;
}

function createNewProblemBadge(problemCount: number): CardBadge {
  return { text: formatCount(problemCount, "new problem"), variant: "danger" };
}

/** Without an audit, only the new problems that the card's capture found are known. */
function getUnauditedBadges(status: keyof typeof STATUS_LABELS, card: Card | null): CardBadge[] {
  const newCount = card?.artifacts.new_findings.length ?? 0;
  return [
    ...(newCount > 0 ? [createNewProblemBadge(newCount)] : []),
    { text: STATUS_LABELS[status], variant: "neutral" },
  ];
}

/** Returns a card's badges. One is green only for what was measured. A status stands for a summary that is not loaded. */
export function getAuditBadges(summary: AuditSummary | "queued" | "failed", card: Card | null): CardBadge[] {
  if (typeof summary === "string") return getUnauditedBadges(summary, card);
  const { status, findingCount, newCount, unknownCount, skippedCount, resolvedCount } = summary;
  if (status !== "done") return getUnauditedBadges(status, card);
  const tooltip = skippedCount > 0 ? `${formatCount(skippedCount, "check")} did not finish.` : CHECKED_TOOLTIP;
  const fixedBadges: CardBadge[] =
    resolvedCount > 0 ? [{ text: `${resolvedCount} fixed`, variant: "success", tooltip }] : [];
  if (newCount === 0 && hasOnlyBlockedFindings(summary))
    return [{ text: "OK offline", variant: "neutral", tooltip: BLOCKED_TOOLTIP }, ...fixedBadges];
  const otherCount = findingCount - newCount;
  const isInherited = card !== null && unknownCount === 0;
  const badges: (CardBadge | false)[] = [
    newCount > 0 && createNewProblemBadge(newCount),
    otherCount > 0 &&
      (isInherited
        ? {
            text: newCount > 0 ? `${otherCount} inherited` : formatCount(otherCount, "inherited problem"),
            variant: "neutral",
          }
        : { text: formatCount(otherCount, newCount > 0 ? "other problem" : "problem"), variant: "danger" }),
    skippedCount > 0 && { text: "Partly checked", variant: "neutral" },
    findingCount + skippedCount === 0 && { text: "Widths, states, contrast OK", variant: "success" },
    ...fixedBadges,
  ];
  return badges.flatMap((badge) => (badge ? { ...badge, tooltip } : []));
}

/** Counts the page's problems that the Original does not have. All newly hidden texts count as one. */
export function countNewPageProblems({ audit, check }: PageSummary): number {
  return (
    countNewProblems({ ...check, newFindings: [] }) +
    (audit.status === "done" ? audit.newSinceOriginalCount : check.newFindings.length)
  );
}

/** Returns the badge of a page in a list of pages. As on a card, inherited problems are red only in the Original. */
export function getPageBadge(page: PageSummary, isOriginal = false): CardBadge {
  const { status, findingCount, skippedCount } = page.audit;
  const newCount = countNewPageProblems(page);
  if (newCount > 0) return createNewProblemBadge(newCount);
  if (page.check.status === "failed") return { text: "check failed", variant: "neutral", tooltip: page.check.error };
  const pendingStatus = page.check.status === "checking" ? "running" : status;
  if (pendingStatus !== "done") return { text: STATUS_LABELS[pendingStatus].toLowerCase(), variant: "neutral" };
  if (hasOnlyBlockedFindings(page.audit))
    return { text: "passed offline", variant: "neutral", tooltip: BLOCKED_TOOLTIP };
  if (findingCount > 0)
    return { text: formatCount(findingCount, "problem"), variant: isOriginal ? "danger" : "neutral" };
  if (skippedCount > 0) return { text: "partly checked", variant: "neutral" };
  return { text: "passed", variant: "success", tooltip: CHECKED_TOOLTIP };
}

/** The audit is of the card, and the live page shows its draft. */
export const DRAFT_STRIP_STATUS: StripStatus = {
  state: "unchecked",
  text: "Your edits are checked when you save them",
};

/** `cardTitle` names the audited card, where several are in view. */
export function getStripStatus({ status, checked }: PageProblems, cardTitle?: string): StripStatus {
  const state = isChecking(status) ? "checking" : checked.includes("widths") ? "checked" : "unchecked";
  const text = {
    checking: "Checking every width…",
    checked: `No layout problem found from ${WIDTH_RANGE_LABEL}`,
    unchecked: "The widths were not checked",
  }[state];
  return { state, text: joinLabels(cardTitle, text) };
}
