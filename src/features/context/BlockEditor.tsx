import { Trash2, Undo2 } from "lucide-react";
import type { ReactElement } from "react";
import type { ContextBlock } from "../../core/workflow/document";
import { useDocument } from "../../editor/document/document";
import { IconButton } from "../../ui/Button";
import { copyText } from "../../ui/clipboard";
import { Select, TextArea } from "../../ui/form";
import { Badge } from "../../ui/status";
import styles from "./context.module.css";
import { removeBlock, updateBlock } from "./edit-blocks";

const INJECTION_LABELS: Record<ContextBlock["injection"], string> = {
  "ai-only": "Every model reads it",
  all: "Every model, and Compose too",
  manual: "Only where named or wired",
};

interface BlockEditorProps {
  blockKey: string;
  block: ContextBlock;
  autoFocus: boolean;
}

export function BlockEditor({ blockKey: key, block, autoFocus }: BlockEditorProps): ReactElement {
  const isInherited = useDocument((state) => key in state.inheritedBlocks);
  const isDefinedLocally = useDocument((state) => key in state.workflow.context.blocks);
  const displayName = block.name || key;
  const variable = `{{context.${key}}}`;
  return (
    <fieldset className={styles.block} aria-label={displayName}>
      <div className={styles.header}>
        <input
          aria-label="Name"
          placeholder={key}
          value={block.name}
          onChange={(event) => updateBlock(key, { name: event.target.value })}
        />
        {isInherited && (
          <Badge variant={isDefinedLocally ? "accent" : "neutral"}>
            {isDefinedLocally ? "overridden" : "inherited"}
          </Badge>
        )}
        {isDefinedLocally && (
          <IconButton
            icon={isInherited ? Undo2 : Trash2}
            size="small"
            label={isInherited ? `Inherit ${displayName} again` : `Remove ${displayName}`}
            onClick={() => removeBlock(key, displayName)}
          />
        )}
      </div>
      <TextArea
        aria-label="Content"
        rows={3}
        autoFocus={autoFocus}
        placeholder="Warm, plain, open. Never use stock-photo smiles."
        value={block.content}
        onChange={(event) => updateBlock(key, { content: event.target.value })}
      />
      <Select
        aria-label="Where it is used"
        options={INJECTION_LABELS}
        value={block.injection}
        onChange={(injection) => updateBlock(key, { injection })}
      />
      <button
        type="button"
        className={styles.variable}
        title="Copy, to place this block in a prompt"
        onClick={() => copyText(variable)}
      >
        {variable}
      </button>
    </fieldset>
  );
}
