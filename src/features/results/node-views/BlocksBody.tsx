import type { ReactElement } from "react";
import { findBlockKey } from "../../../core/workflow/context";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { showPanel } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { updateBlock } from "../../context/edit-blocks";
import { useBlocks } from "../../context/use-blocks";
import bodyStyles from "./body.module.css";
import styles from "./text.module.css";

export function BlocksBody({ node }: { node: GraphNode }): ReactElement {
  const blocks = useBlocks();
  const selectedKeys = (node.params.blockNames as string[]).map((name) => findBlockKey(blocks, name));
  const visibleBlocks = Object.entries(blocks).filter(
    ([key]) => selectedKeys.length === 0 || selectedKeys.includes(key),
  );
  if (visibleBlocks.length === 0) {
    return (
      <div className={bodyStyles.placeholder}>
        <p>Write your brand, audience or rules once, for every prompt to use.</p>
        <Button size="small" className="nodrag" onClick={() => showPanel("context")}>
          Add a block…
        </Button>
      </div>
    );
  }
  return (
    <div className={`${styles.blocks} nowheel`}>
      {visibleBlocks.map(([key, { name, content }]) => (
        <label key={key}>
          <b>{name || key}</b>
          <textarea
            className={`${styles.textArea} nodrag`}
            readOnly={!node.params.editable}
            placeholder="Empty"
            value={content}
            onChange={(event) => updateBlock(key, { content: event.target.value })}
          />
        </label>
      ))}
    </div>
  );
}
