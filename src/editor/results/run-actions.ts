import { api } from "../../client/api";
import { AppError } from "../../core/errors";
import { formatCount } from "../../core/format";
import type { Chain } from "../../core/iteration/chain";
import { getOutputEntry } from "../../core/iteration/chain-entries";
import { isBlockingProblem, type Problem } from "../../core/workflow/problem";
import type { Path, RunRequest, RunSummary } from "../../core/workflow/run";
import { showErrorToast, showToast } from "../../ui/toast";
import { flushSave } from "../autosave/autosave";
import { getVisibleChain } from "../chains/chains";
import { useDocument } from "../document/document";
import { getCardTarget, getEditDraft } from "../drafts/edit-drafts";
import { fetchAutoReviewPreference } from "../queries/queries";
import { defineSessionStore } from "../session/active-session";
import { openPageView, showNode } from "../session/view";
import { findStepAtPath, getNodeResults, useResults } from "./result-store";

const runStartStore = defineSessionStore<{ pendingRequest?: Promise<void> }>(() => ({}));

export function isRunActive(run: RunSummary | null): run is RunSummary {
  return run?.status === "running" || run?.status === "waiting";
}

function reportProblems(problems: Problem[]): void {
  const [firstProblem, ...otherProblems] = problems.filter(isBlockingProblem);
  if (!firstProblem) return;
  const node = useDocument.getState().graph.nodes.get(firstProblem.nodeId ?? "");
  if (node) showNode(node.id);
  const suffix = otherProblems.length > 0 ? ` (${otherProblems.length} more to fix.)` : "";
  showToast(`Not run. ${node ? `${node.title}: ` : ""}${firstProblem.message}${suffix}`);
}

/** Saves the open workflow, calls `sendRequest` with its id, and shows any error as a toast. */
async function sendAfterSave(sendRequest: (workflowId: string) => Promise<unknown>): Promise<void> {
  const { id } = useDocument.getState();
  try {
    await flushSave();
    await sendRequest(id);
  } catch (error) {
    if (error instanceof AppError && error.details.problems) reportProblems(error.details.problems as Problem[]);
    else showErrorToast(error);
  }
}

/** With automatic reviews on, only the visible chain of each Iterate node is reviewed, which limits a Fan-out's cost. */
async function sendRunRequest(workflowId: string, request: RunRequest): Promise<void> {
  const visibleChains = [...useDocument.getState().graph.nodes.values()].flatMap(
    ({ id, definition }) => (definition?.view === "chain" && getVisibleChain(id)) || [],
  );
  const visiblePaths = Object.fromEntries(visibleChains.map(({ nodeId, path }) => [nodeId, path]));
  const review = (await fetchAutoReviewPreference()) ? { visiblePaths } : undefined;
  await api.startRun({ workflowId, body: { ...request, review } });
  for (const chain of visibleChains) reportUnsavedEdits(chain);
}

/** A run reads cards, so what it makes would otherwise lack edits that the page view shows. */
function reportUnsavedEdits(chain: Chain): void {
  const entry = getOutputEntry(chain);
  const { editCount } = getEditDraft(getCardTarget(chain, entry));
  if (editCount === 0) return;
  showToast(`This run leaves out ${formatCount(editCount, "unsaved edit")} of ${entry.title}.`, {
    label: "Show",
    onClick: () => openPageView(entry, "edit"),
  });
}

/** Starts a run. Calls during the request share it, so a double click starts only one run. */
export function startRun(request: RunRequest = {}): Promise<void> {
  const pendingRequest =
    runStartStore.getState().pendingRequest ??
    sendAfterSave((workflowId) => sendRunRequest(workflowId, request)).finally(() =>
      runStartStore.setState({ pendingRequest: undefined }),
    );
  runStartStore.setState({ pendingRequest });
  return pendingRequest;
}

/** Starts a run that bypasses the cache for the node `nodeId`, or only for its item at `path`. */
export function runFrom(nodeId: string, path?: Path): Promise<void> {
  return startRun({ from: nodeId, path });
}

export async function stopRun(): Promise<void> {
  const { run } = useResults.getState();
  if (isRunActive(run)) await api.cancelRun({ runId: run.id }).catch(showErrorToast);
}

export function raiseSpendLimit(runId: string): Promise<void> {
  return sendAfterSave(() => api.continueRun({ runId }));
}

export function pinNode(nodeId: string, pinned: boolean): Promise<void> {
  return sendAfterSave((workflowId) => api.setPinned({ workflowId, nodeId, body: { pinned } }));
}

export function restoreResult(nodeId: string, resultId: string): Promise<void> {
  return sendAfterSave((workflowId) => api.restoreResult({ workflowId, nodeId, body: { resultId } }));
}

/** Sends the displayed candidate with `index`, since the list may be reordered before the request arrives. */
export function chooseCandidate(nodeId: string, path: Path, index: number | null): Promise<void> {
  const step = findStepAtPath(getNodeResults(useResults.getState(), nodeId).steps, path);
  const candidate = step?.details?.choice?.candidates[index ?? -1] ?? undefined;
  return sendAfterSave((workflowId) => api.chooseCandidate({ workflowId, nodeId, body: { path, index, candidate } }));
}
