import { formatCount } from "../../../core/format";
import type { Card, Chain } from "../../../core/iteration/chain";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import type { AffectedPage } from "../../../core/iteration/pages";
import type { Artifacts } from "../../../core/iteration/record";
import { parseSlug } from "../../../core/models";

export interface CardBadge {
  text: string;
  variant: "neutral" | "success" | "danger" | "accent";
  tooltip?: string;
}

const MAX_NAMED_PAGES = 3;
const MAX_TOOLTIP_PAGES = 12;

export function getScores({ original, iterations }: Chain): (number | null)[] {
  return [original, ...iterations].map((page) => page?.review?.score ?? null);
}

/** Compares the score only with those of the same page, because a chain can move between the pages of a site. */
export function getScoreBadge(chain: Chain, { index, path, review }: ChainEntry): CardBadge | undefined {
  const score = review?.score ?? null;
  if (score === null) return undefined;
  const scores = [chain.original, ...chain.iterations]
    .map((page) => (page?.path === path ? page.review?.score : null) ?? null)
    .with(index + 1, score);
  const numericScores = scores.filter((value) => value !== null);
  const roundedScore = Math.round(score);
  if (numericScores.length > 1 && scores.indexOf(Math.max(...numericScores)) === index + 1) {
    return { text: `Best · ${roundedScore}`, variant: "accent" };
  }
  const parentScore = Math.round(scores[index] ?? score);
  if (roundedScore === parentScore) return { text: `Score ${roundedScore}`, variant: "neutral" };
  return roundedScore > parentScore
    ? { text: `Score ${roundedScore} ↑`, variant: "success" }
    : { text: `Score ${roundedScore} ↓`, variant: "danger" };
}

/** Describes the check of one page. Only a finished check can report that there is no new problem. */
function describeCheck({ status, newProblemCount }: Omit<AffectedPage, "path">): string {
  if (newProblemCount > 0) return formatCount(newProblemCount, "new problem");
  return { unchecked: "not checked", checking: "checking…", checked: "no new problems", failed: "check failed" }[
    status
  ];
}

/**
 * Summarizes the other pages that a card changed, starting with the one that has the most new problems. `pages` is null
 * while they are being determined.
 */
export function describeAffectedPages(
  pages: AffectedPage[] | null,
): { label: string; badge: CardBadge; firstPath?: string } | undefined {
  if (!pages) return { label: "Other pages", badge: { text: "checking…", variant: "neutral" } };
  if (pages.length === 0) return undefined;
  const sortedPages = pages.toSorted((a, b) => b.newProblemCount - a.newProblemCount);
  const newProblemCount = pages.reduce((sum, page) => sum + page.newProblemCount, 0);
  const statuses = ["checking", "failed", "unchecked"] as const;
  const status = statuses.find((candidate) => pages.some((page) => page.status === candidate)) ?? "checked";
  const names = sortedPages.map(({ path }) => path.replace(/(\/index)?\.\w+$/, ""));
  const lines = sortedPages.map((page) => `${page.path}: ${describeCheck(page)}`);
  if (lines.length > MAX_TOOLTIP_PAGES) lines.push(`and ${lines.splice(MAX_TOOLTIP_PAGES).length} more`);
  return {
    label: `Also changed ${names.length > MAX_NAMED_PAGES ? formatCount(names.length, "page") : names.join(", ")}`,
    badge: {
      text: describeCheck({ status, newProblemCount }),
      variant: newProblemCount > 0 ? "danger" : status === "checked" ? "success" : "neutral",
      tooltip: lines.join("\n"),
    },
    firstPath: sortedPages[0]?.path,
  };
}

/** An agent's own edit has no call, unlike a card that the agent asked a model for. */
export function isModelGenerated({ change, agent, spend }: Card["artifacts"]): boolean {
  return change.kind !== "by-hand" && (!agent || spend.calls > 0);
}

/** Returns the code model's name if the card has sibling takes, because takes often compare models. */
export function getTakeModelName({ takes, settings, artifacts }: Card): string | false {
  return takes.length > 1 && isModelGenerated(artifacts) && parseSlug(settings.code_model).model;
}

export function describeChange({ kind, edits }: Artifacts["change"]): string {
  const labels = { created: "first page", rewritten: "rewritten", none: "no change", "by-hand": "edited by hand" };
  return kind === "edits" ? formatCount(edits, "edit") : labels[kind];
}
