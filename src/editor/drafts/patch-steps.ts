import { api } from "../../client/api";
import type { PatchRequest } from "../../core/api/endpoints/editing";
import type { DraftStep } from "../../core/editing/draft";
import type { Patch, Refusal } from "../../core/editing/patch";
import { truncateText } from "../../core/format";
import { showErrorToast } from "../../ui/toast";
import { addDraftStep, type DraftTarget } from "./edit-drafts";

const STORAGE_PREFIX = "burnish-unsent-edit ";
const UNLOAD_TIMEOUT_MS = 500;
const STRUCTURAL_TYPES: Patch["type"][] = ["duplicate", "remove", "move"];

/** The edits that were in the storage when this document loaded. Any later one has a request of its own. */
const interruptedKeys = Object.keys(globalThis.sessionStorage ?? {}).filter((key) => key.startsWith(STORAGE_PREFIX));
let editCount = 0;

interface UnsentEdit {
  target: DraftTarget;
  body: PatchRequest;
  gestureId: string;
}

/** The server cannot make a patch in the site's source. */
export class PatchRefusal extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.message);
  }
}

export function isStructuralRequest({ patches = [], files = {} }: PatchRequest): boolean {
  return (
    patches.some(({ type }) => STRUCTURAL_TYPES.includes(type)) ||
    Object.keys(files).some((path) => !path.endsWith(".css"))
  );
}

/** Applies `body` to the page value `page`. Throws a `PatchRefusal` unless each of its patches applies. */
export async function createPatchStep(page: string, body: PatchRequest): Promise<DraftStep> {
  const { asset, results } = await api.patchPage({ assetId: page, body });
  const summaries = results.map((result) => {
    if (result.status === "refused") throw new PatchRefusal(result);
    return result.summary;
  });
  const sentences = [...Object.keys(body.files ?? {}).map((path) => `Edited ${path}`), ...summaries];
  const label = sentences.map((sentence) => sentence.replace(/\.?$/, ".")).join(" ");
  return { page: asset, label: truncateText(label, 400), isStructural: isStructuralRequest(body) };
}

/** Keeps `edit` in the tab's storage until `request` has ended, so that a reload in between does not lose it. */
export function keepUntilSent(edit: UnsentEdit, request: Promise<void>): Promise<void> {
  const key = `${STORAGE_PREFIX}${Date.now()} ${editCount++}`;
  try {
    sessionStorage.setItem(key, JSON.stringify(edit));
  } catch {
    // A file that exceeds the quota is protected only by the browser's warning on leaving.
  }
  const removeEdit = (): void => sessionStorage.removeItem(key);
  // A reload makes the request fail too, but then the timeout never elapses.
  request.then(removeEdit, () => setTimeout(removeEdit, UNLOAD_TIMEOUT_MS));
  return request;
}

/** Sends the edits that a reload interrupted. One that did arrive replaces its own step, which has its `gestureId`. */
export function resendInterruptedEdits(workflowId: string): void {
  for (const key of interruptedKeys.sort(new Intl.Collator("en", { numeric: true }).compare)) {
    const edit = JSON.parse(sessionStorage.getItem(key) ?? "null") as UnsentEdit | null;
    if (edit?.target.workflowId !== workflowId) continue;
    const { target, body, gestureId } = edit;
    sessionStorage.removeItem(key);
    const request = addDraftStep(
      target,
      (current, latest) => createPatchStep((body.files ? latest : current).page, body),
      gestureId,
    );
    keepUntilSent(edit, request).catch(showErrorToast);
  }
}
