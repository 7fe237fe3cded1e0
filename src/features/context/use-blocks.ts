import { useShallow } from "zustand/react/shallow";
import { type Blocks, getAllBlocks } from "../../core/workflow/document";
import { useDocument } from "../../editor/document/document";

/** Returns the workflow's local and inherited blocks, with their template variables unresolved. */
export function useBlocks(): Blocks {
  return useDocument(
    useShallow(({ workflow, inheritedBlocks }) => getAllBlocks({ ...workflow, inherited: inheritedBlocks })),
  );
}
