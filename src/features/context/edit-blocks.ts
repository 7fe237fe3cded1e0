import { type ContextBlock, getAllBlocks } from "../../core/workflow/document";
import { editWorkflow, useDocument } from "../../editor/document/document";
import { withField } from "../../editor/document/structural-sharing";
import { createLastEditUndo } from "../../editor/history/undo-history";
import { getSession } from "../../editor/session/active-session";
import { showToast } from "../../ui/toast";

function setBlock(key: string, block: ContextBlock | undefined, gesture?: string): void {
  editWorkflow(({ context }) => ({ context: { ...context, blocks: withField(context.blocks, key, block) } }), gesture);
}

/** If the block `key` is inherited, this creates a local override and does not change the parent workflow. */
export function updateBlock(key: string, changes: Partial<ContextBlock>): void {
  const block = useDocument.getState().graph.blocks[key];
  if (block) setBlock(key, { ...block, ...changes }, `context.${key}.${Object.keys(changes)}`);
}

/** Returns the new key. It derives from `name` and never changes, because prompts and other workflows reference it. */
export function addBlock(name: string): string {
  const { workflow, inheritedBlocks } = useDocument.getState();
  const existingBlocks = getAllBlocks({ ...workflow, inherited: inheritedBlocks });
  const baseKey =
    name
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "block";
  let key = baseKey;
  for (let suffix = 2; key in existingBlocks; suffix++) key = `${baseKey}-${suffix}`;
  setBlock(key, { name, content: "", injection: "ai-only" });
  return key;
}

export function removeBlock(key: string, displayName: string): void {
  getSession().autosave.queueVersion("delete", useDocument.getState().workflow);
  setBlock(key, undefined);
  const message =
    key in useDocument.getState().inheritedBlocks
      ? `“${displayName}” is inherited again.`
      : `Removed “${displayName}”.`;
  showToast(message, { label: "Undo", onClick: createLastEditUndo() });
}
