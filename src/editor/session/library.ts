import { api } from "../../client/api";
import type { WorkflowFile } from "../../core/workflow/document";
import type { WorkflowSummary } from "../../core/workflow/library";
import { showErrorToast, showToast } from "../../ui/toast";
import { navigateTo, navigateToView } from "./route";

export async function createAndOpenWorkflow(file: WorkflowFile, onOpen?: () => void): Promise<void> {
  const { id } = await api.createWorkflow({ body: file });
  navigateTo(id, onOpen);
}

/** A template that has inputs opens as its form. */
export async function createAndOpenTemplate(template: WorkflowFile): Promise<void> {
  const { id, inputs } = await api.createWorkflow({ body: template });
  navigateToView(id, inputs ? "form" : "canvas");
}

export async function renameWorkflow(id: string, name: string): Promise<void> {
  const workflow = await api.getWorkflow({ workflowId: id });
  await api.saveWorkflow({ workflowId: id, body: { ...workflow, name } });
}

export async function moveToTrash({ id, name }: WorkflowSummary): Promise<void> {
  await api.trashWorkflow({ workflowId: id });
  showToast(`“${name}” is in the trash.`, { label: "Undo", onClick: () => restoreFromTrash(id) });
}

export function restoreFromTrash(id: string): void {
  api.restoreWorkflow({ workflowId: id }).catch(showErrorToast);
}
