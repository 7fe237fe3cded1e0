import type { FeedbackFile } from "../../../../src/core/iteration/client-feedback";

export type Draft = Pick<FeedbackFile, "name" | "approved" | "comments">;

export interface FeedbackForm {
  draft: Draft;
  /** Stores `draft` in the browser, and updates the buttons that depend on it. */
  saveDraft(): void;
}

export type GetElement = <Target extends HTMLElement>(id: string) => Target;

/** Keeps the client's work across reloads, and saves it as a feedback file. `onReload` follows another tab's edit. */
export function createFeedbackForm(
  getElement: GetElement,
  header: Pick<FeedbackFile, "format" | "version" | "chainId" | "page">,
  onReload: () => void,
): FeedbackForm {
  const storageKey = `${header.format} ${header.chainId} ${header.page}`;
  const draft: Draft = { name: "", approved: false, comments: [] };
  const dialog = getElement<HTMLDialogElement>("send-dialog");
  const nameInput = getElement<HTMLInputElement>("name");
  const approvalInput = getElement<HTMLInputElement>("approval");
  const listComments = (): Draft["comments"] => draft.comments.filter(({ text }) => text.trim());

  function accessStorage(operation: () => void): void {
    try {
      operation();
    } catch {
      // Private windows and attachment previews can deny storage.
      getElement("storage-warning").hidden = false;
    }
  }

  function renderStatus(): void {
    const commentCount = listComments().length;
    const countLabel = `${commentCount || "No"} comment${commentCount === 1 ? "" : "s"}`;
    getElement("status").textContent = countLabel;
    getElement("send-summary").textContent = `${countLabel} · ${draft.approved ? "Approved" : "Not approved yet"}`;
    getElement("approve").textContent = draft.approved ? "✓ Approved" : "Approve";
    getElement<HTMLButtonElement>("download").disabled = commentCount === 0 && !draft.approved;
    getElement("saved").hidden = true;
    approvalInput.checked = draft.approved;
  }

  function loadDraft(): void {
    accessStorage(() => Object.assign(draft, JSON.parse(localStorage.getItem(storageKey) ?? "{}")));
    nameInput.value = draft.name;
    renderStatus();
  }

  function saveDraft(changes: Partial<Draft> = {}): void {
    Object.assign(draft, changes);
    accessStorage(() => localStorage.setItem(storageKey, JSON.stringify({ ...draft, comments: listComments() })));
    renderStatus();
  }

  function downloadFeedback(): void {
    const file: FeedbackFile = { ...header, ...draft, savedAt: new Date().toISOString(), comments: listComments() };
    const href = URL.createObjectURL(new Blob([JSON.stringify(file, null, 2)], { type: "application/json" }));
    const siteName = getElement("title").textContent?.replace(/[^\p{L}\p{N}]+/gu, " ");
    const download = `${siteName?.slice(0, 40).trim()} feedback.json`;
    Object.assign(document.createElement("a"), { href, download }).click();
    getElement("file-name").textContent = download;
    getElement("saved").hidden = false;
  }

  nameInput.oninput = (): void => saveDraft({ name: nameInput.value.trim() });
  approvalInput.onchange = (): void => saveDraft({ approved: approvalInput.checked });
  getElement("approve").onclick = (): void => {
    saveDraft({ approved: true });
    dialog.showModal();
  };
  getElement("send").onclick = (): void => dialog.showModal();
  getElement("close").onclick = (): void => dialog.close();
  getElement("download").onclick = downloadFeedback;
  addEventListener("storage", ({ key }) => {
    if (key !== storageKey) return;
    loadDraft();
    onReload();
  });
  loadDraft();
  return { draft, saveDraft };
}
