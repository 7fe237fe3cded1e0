import { create } from "zustand";
import { parseWebAddress } from "../../core/url-import";
import { addImportedFiles, loadFiles } from "../../editor/file-import/drop";
import { createAndOpenWorkflow } from "../../editor/session/library";
import { importUrl } from "../../editor/url-import/url-import";

const MAX_NAME_LENGTH = 48;

/** The goal entered on the home screen. It survives navigation, and is cleared only once it is stored in a workflow. */
export const useGoalDraft = create(() => ({ goal: "" }));

export function isMarkup(text: string): boolean {
  return /^\s*<[!a-z][\s\S]*>\s*$/i.test(text);
}

/**
 * Splits `text` into a web address and the goal that follows it. Before a goal, a bare domain is not an address,
 * because it may be a name, as in “Booking.com for boats”.
 */
export function splitWebAddress(text: string): { url: string; goal: string } | undefined {
  const [, url = "", goal = ""] = /^\s*(\S+)\s*(.*?)\s*$/s.exec(text) ?? [];
  const isAddress = parseWebAddress(url) && (goal === "" || /^(https?:|www\.|localhost)|:\d/i.test(url));
  return isAddress ? { url, goal } : undefined;
}

function deriveWorkflowName(goal: string): string {
  const [sentence = ""] = goal.split(/[.!?]\s|\n/);
  return sentence.length > MAX_NAME_LENGTH ? `${sentence.slice(0, MAX_NAME_LENGTH).replace(/\s+\S*$/, "")}…` : sentence;
}

/**
 * Opens a single workflow file as a new workflow. Adds any other `files` to an empty one, with `goal` for a page.
 * The files are read first, so that a rejected file creates no workflow.
 */
export async function startFromFiles(files: File[], goal: string): Promise<void> {
  const importedFiles = await loadFiles(files);
  if (!importedFiles) return;
  const [firstItem, secondItem] = importedFiles.items;
  if (firstItem?.type === "workflow" && !secondItem) return createAndOpenWorkflow(firstItem.workflow);
  await createAndOpenWorkflow({ nodes: [], edges: [] }, () => addImportedFiles(importedFiles, { goal }));
  if (importedFiles.items.some(({ type }) => type === "page")) useGoalDraft.setState({ goal: "" });
}

export function startFromHtml(html: string, goal: string): Promise<void> {
  return startFromFiles([new File([html], "Pasted page.html")], goal);
}

/** `maxPages` applies if `text` is a web address. */
export async function startFromText(text: string, maxPages: number): Promise<void> {
  if (isMarkup(text)) return startFromHtml(text, "");
  const address = splitWebAddress(text);
  if (address) return void importUrl({ ...address, maxPages, onAdded: () => useGoalDraft.setState({ goal: "" }) });
  const nodes = [{ id: "iterate", type: "iterate", data: { overall_goal: text } }];
  await createAndOpenWorkflow({ name: deriveWorkflowName(text), nodes, edges: [] });
  useGoalDraft.setState({ goal: "" });
}
