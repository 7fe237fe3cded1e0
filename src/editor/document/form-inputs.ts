import type { WorkflowInput } from "../../core/workflow/document";
import type { GraphNode } from "../../core/workflow/graph-node";
import { findAvailableInputName, withInputs } from "../../core/workflow/inputs";
import { showErrorToast } from "../../ui/toast";
import { flushSave } from "../autosave/autosave";
import { navigateToView } from "../session/route";
import { commitEdit, useDocument } from "./document";

/** Replaces the workflow's inputs with the result of `update`, as one undoable edit. */
export function editInputs(update: (inputs: WorkflowInput[]) => WorkflowInput[], gesture?: string): void {
  const { workflow } = useDocument.getState();
  commitEdit(withInputs(workflow, update(workflow.inputs ?? [])), gesture);
}

export function isInputForField(input: WorkflowInput, nodeId: string, field: string): boolean {
  return input.nodeId === nodeId && input.field === field;
}

/** Adds the field to the form, or removes it. An input node has one field, so its title is the better label. */
export function toggleInput({ id: nodeId, title, definition }: GraphNode, field: string, fieldLabel: string): void {
  editInputs((inputs) => {
    const otherInputs = inputs.filter((input) => !isInputForField(input, nodeId, field));
    if (otherInputs.length < inputs.length) return otherInputs;
    const label = definition?.family === "input" ? title : fieldLabel;
    const name =
      label
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu)
        ?.join("-") ?? field;
    return [...inputs, { name: findAvailableInputName(name, inputs), label, nodeId, field }];
  });
}

/** The form reads the saved workflow, so pending edits are saved first. */
export function openForm(): void {
  const { id } = useDocument.getState();
  flushSave().then(() => navigateToView(id, "form"), showErrorToast);
}
