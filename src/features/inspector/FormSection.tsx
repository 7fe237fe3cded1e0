import { ArrowDown, ArrowUp, TextCursorInput, X } from "lucide-react";
import type { ReactElement } from "react";
import type { WorkflowInput } from "../../core/workflow/document";
import type { GraphNode } from "../../core/workflow/graph-node";
import { useDocument } from "../../editor/document/document";
import { editInputs, isInputForField, openForm, toggleInput } from "../../editor/document/form-inputs";
import { withField } from "../../editor/document/structural-sharing";
import { Button, IconButton } from "../../ui/Button";
import { Input } from "../../ui/form";
import { Section } from "../../ui/Section";
import styles from "./FormSection.module.css";
import inspectorStyles from "./inspector.module.css";

/** The button beside a field's label that adds the field to the form, or removes it. */
export function FormToggle({ node, name, label }: { node: GraphNode; name: string; label: string }): ReactElement {
  const isInput = useDocument(
    ({ workflow }) => workflow.inputs?.some((input) => isInputForField(input, node.id, name)) ?? false,
  );
  return (
    <IconButton
      icon={TextCursorInput}
      size="small"
      className={inspectorStyles.formToggle}
      label="Show in the form"
      aria-description={label}
      aria-pressed={isInput}
      onClick={() => toggleInput(node, name, label)}
    />
  );
}

function InputRow({
  input,
  index,
  inputCount,
}: {
  input: WorkflowInput;
  index: number;
  inputCount: number;
}): ReactElement {
  const { name, label = "" } = input;
  const nodeTitle = useDocument(({ graph }) => graph.nodes.get(input.nodeId)?.title);
  const moveTo = (newIndex: number): void =>
    editInputs((inputs) => inputs.toSpliced(index, 1).toSpliced(newIndex, 0, input));
  const setLabel = (text: string): void =>
    editInputs((inputs) => inputs.with(index, withField(input, "label", text || undefined)), `input ${name}`);
  return (
    <li>
      <div>
        <Input
          aria-label={`Label of ${name}`}
          placeholder={name}
          value={label}
          onChange={({ target }) => setLabel(target.value)}
        />
        <IconButton
          icon={ArrowUp}
          size="small"
          label={`Move ${name} up`}
          disabled={index === 0}
          onClick={() => moveTo(index - 1)}
        />
        <IconButton
          icon={ArrowDown}
          size="small"
          label={`Move ${name} down`}
          disabled={index === inputCount - 1}
          onClick={() => moveTo(index + 1)}
        />
        <IconButton
          icon={X}
          size="small"
          label={`Remove ${name} from the form`}
          onClick={() => editInputs((inputs) => inputs.toSpliced(index, 1))}
        />
      </div>
      <small>
        {nodeTitle} · <code>{name}</code>
      </small>
    </li>
  );
}

/** Lists the workflow's inputs. With `nodeId`, it is shown only if that node has one. */
export function FormSection({ nodeId }: { nodeId?: string }): ReactElement | null {
  const inputs = useDocument(({ workflow }) => workflow.inputs) ?? [];
  if (nodeId && !inputs.some((input) => input.nodeId === nodeId)) return null;
  const openButton = inputs.length > 0 && (
    <Button variant="ghost" size="small" onClick={openForm}>
      Open the form
    </Button>
  );
  return (
    <Section title="Form" accessory={openButton}>
      {inputs.length === 0 ? (
        <p className={inspectorStyles.help}>
          A form lets a colleague run this workflow without seeing its nodes. Select a node, and press “Show in the
          form” beside a setting.
        </p>
      ) : (
        <ol className={styles.inputs}>
          {inputs.map((input, index) => (
            <InputRow key={input.name} input={input} index={index} inputCount={inputs.length} />
          ))}
        </ol>
      )}
    </Section>
  );
}
