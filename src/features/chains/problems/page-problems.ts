import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import type { AuditStatus, PageAudit } from "../../../core/iteration/page-audit";
import { queries } from "../../../editor/queries/queries";
import { defineSessionStore } from "../../../editor/session/active-session";
import { setViewport, usePageViewport } from "../../../editor/session/page-viewport";
import { openPageView, showCardTab, updatePageView, useView } from "../../../editor/session/view";
import { getProblemViewport, type Problem, toProblems } from "./problem";

export interface PageProblems
  extends Pick<PageAudit, "error" | "checked" | "skipped" | "resolvedFindings" | "fixResults"> {
  status: AuditStatus;
  /** Until `status` is `done`, these are only the findings of the page's capture. */
  problems: Problem[];
}

const EMPTY_LISTS = { checked: [], skipped: [], resolvedFindings: [], fixResults: [] };

/** Returns the audit of the page `entry.path`. The server starts it if it is missing. */
export function usePageProblems(entry: ChainEntry): PageProblems {
  const { data: audit, error } = useQuery(queries.pageAudit(entry));
  const captureFindings = entry.capture?.findings;
  return useMemo(() => {
    if (audit?.status === "done") return { ...audit, problems: toProblems(audit.problems) };
    const problems = toProblems(
      (captureFindings ?? []).map((finding) => ({ finding, sinceParent: "unknown", sinceOriginal: "unknown" })),
    );
    const status = audit?.status ?? (error ? "failed" : "queued");
    return { ...EMPTY_LISTS, status, error: audit?.error ?? error?.message, problems };
  }, [audit, error, captureFindings]);
}

/** A problem belongs to one version of one page, so it is not shown on another card or page. */
const useProblemSelection = defineSessionStore<{ page?: string | null; path?: string | null; problem?: Problem }>(
  () => ({}),
);

export function useSelectedProblem(entry: ChainEntry): Problem | undefined {
  return useProblemSelection(({ page, path, problem }) =>
    page === entry.page && path === entry.path ? problem : undefined,
  );
}

export function clearSelectedProblem(): void {
  useProblemSelection.setState({ problem: undefined });
}

/** Shows `problem` in the live page, at its width and in its state, and in the Problems tab. */
export function showProblem(entry: ChainEntry, problem: Problem): void {
  if (useView.getState().pageView) updatePageView({ path: entry.path ?? undefined });
  else openPageView(entry);
  useProblemSelection.setState({ page: entry.page, path: entry.path, problem });
  setViewport(getProblemViewport(problem, usePageViewport.getState().width));
  showCardTab("Problems");
}
