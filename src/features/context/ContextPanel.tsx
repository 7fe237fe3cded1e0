import { useQuery } from "@tanstack/react-query";
import { FileText } from "lucide-react";
import { type ReactElement, useState } from "react";
import { BRAND_BLOCK_KEY } from "../../core/brand/context-block";
import { editWorkflow, useDocument } from "../../editor/document/document";
import { withField } from "../../editor/document/structural-sharing";
import { queries } from "../../editor/queries/queries";
import { Button } from "../../ui/Button";
import { Field, Input, Select } from "../../ui/form";
import { Panel, PanelBody } from "../../ui/Panel";
import { EmptyState } from "../../ui/status";
import { WorkflowBrand } from "../brand/WorkflowBrand";
import { BlockEditor } from "./BlockEditor";
import styles from "./context.module.css";
import { addBlock } from "./edit-blocks";
import { useBlocks } from "./use-blocks";

function NewBlockForm({ onAdd }: { onAdd(key: string): void }): ReactElement {
  const [name, setName] = useState("");
  return (
    <form
      className={styles.newBlockForm}
      onSubmit={(event) => {
        event.preventDefault();
        onAdd(addBlock(name.trim() || "Brand"));
        setName("");
      }}
    >
      <Input
        aria-label="Name of a new block"
        placeholder="Brand, Tone…"
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <Button type="submit">Add block</Button>
    </form>
  );
}

function ParentWorkflowField(): ReactElement | null {
  const id = useDocument((state) => state.id);
  const parentId = useDocument((state) => state.workflow.context.extends) ?? "";
  const { data: workflows } = useQuery(queries.contextParents());
  if (!workflows) return null;
  const candidates = workflows.filter(
    (candidate) => candidate.id !== id && (!candidate.trashed || candidate.id === parentId),
  );
  const missingParentOption =
    parentId && !candidates.some((candidate) => candidate.id === parentId)
      ? { [parentId]: "A workflow that is gone" }
      : {};
  const options = {
    "": "No other workflow",
    ...Object.fromEntries(candidates.map((candidate) => [candidate.id, candidate.name])),
    ...missingParentOption,
  };
  return (
    <Field
      label="Inherit blocks from"
      help="Its blocks stay up to date here. Edit one to override it in this workflow alone."
    >
      {(fieldId) => (
        <Select
          id={fieldId}
          options={options}
          value={parentId}
          onChange={(selectedId) =>
            editWorkflow(({ context }) => ({ context: withField(context, "extends", selectedId || undefined) }))
          }
        />
      )}
    </Field>
  );
}

/** The side panel that lists and edits the workflow's context blocks. */
export function ContextPanel(): ReactElement {
  const hasLocalBrandBlock = useDocument(({ workflow }) => BRAND_BLOCK_KEY in workflow.context.blocks);
  const blocks = Object.entries(useBlocks()).filter(([key]) => key !== BRAND_BLOCK_KEY || hasLocalBrandBlock);
  const [addedKey, setAddedKey] = useState<string>();
  return (
    <Panel title="Context">
      <PanelBody>
        <WorkflowBrand />
        {blocks.length === 0 && (
          <EmptyState icon={FileText}>Write your brand, audience or rules once, and every prompt gets them.</EmptyState>
        )}
        {blocks.map(([key, block]) => (
          <BlockEditor key={key} blockKey={key} block={block} autoFocus={key === addedKey} />
        ))}
        <NewBlockForm onAdd={setAddedKey} />
        <ParentWorkflowField />
      </PanelBody>
    </Panel>
  );
}
