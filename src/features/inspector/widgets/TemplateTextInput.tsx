import { type KeyboardEvent, type ReactElement, useRef, useState } from "react";
import { checkTemplateVariable } from "../../../core/workflow/references";
import { useDocument } from "../../../editor/document/document";
import { TextArea } from "../../../ui/form";
import { renderTemplateVariables } from "../../results/PromptText";
import { findOpenVariable, getCompletions } from "../completions";
import styles from "./TemplateTextInput.module.css";
import type { WidgetProps } from "./widget";

const MAX_COMPLETIONS = 8;

/**
 * A text field that completes `{{…}}` variables and highlights them as chips. A native text area overlays a highlighted
 * copy of `value`, so the caret, undo, spell checking and input methods work natively.
 */
function AutocompleteTextArea({ id, node, hint, value, isInvalid, onChange }: WidgetProps<string>): ReactElement {
  const graph = useDocument((state) => state.graph);
  const textAreaRef = useRef<HTMLTextAreaElement>(null);
  const [caretIndex, setCaretIndex] = useState<number>();
  const [requestedIndex, setRequestedIndex] = useState(0);
  const activeVariable = caretIndex === undefined ? undefined : findOpenVariable(value, caretIndex);
  const completions = activeVariable
    ? getCompletions(node, graph)
        .filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(activeVariable.query))
        .slice(0, MAX_COMPLETIONS)
    : [];
  const activeIndex = requestedIndex % Math.max(1, completions.length);

  function insertCompletion(name: string): void {
    if (!activeVariable) return;
    textAreaRef.current?.setSelectionRange(activeVariable.start, activeVariable.end);
    // `execCommand` is the only way to insert text that the text area's native undo history records.
    document.execCommand("insertText", false, `{{${name}}}`);
  }

  function handleKeyDown(event: KeyboardEvent): void {
    const isUnmodifiedKey = !event.metaKey && !event.ctrlKey && !event.altKey && !event.nativeEvent.isComposing;
    const activeCompletion = completions[activeIndex];
    if (!isUnmodifiedKey) return;
    if (activeCompletion && (event.key === "Enter" || event.key === "Tab")) insertCompletion(activeCompletion.name);
    else if (activeCompletion && event.key === "ArrowDown") setRequestedIndex(activeIndex + 1);
    else if (activeCompletion && event.key === "ArrowUp") setRequestedIndex(activeIndex + completions.length - 1);
    else if (activeCompletion && event.key === "Escape") setCaretIndex(undefined);
    else if (event.key !== "Enter" || hint.widget !== "line") return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <div className={styles.container} data-widget={hint.widget} data-invalid={isInvalid && value !== ""}>
      <div className={styles.highlightLayer} aria-hidden>
        {/* The appended newline gives an empty last line its height. */}
        {renderTemplateVariables(`${value}\n`, (variable) => (
          <mark key={variable.start} data-unknown={checkTemplateVariable(variable, node, graph) !== undefined}>
            <i>{"{{"}</i>
            {variable.raw.slice(2, -2)}
            <i>{"}}"}</i>
          </mark>
        ))}
      </div>
      <textarea
        ref={textAreaRef}
        id={id}
        value={value}
        placeholder={hint.placeholder}
        aria-invalid={isInvalid}
        aria-autocomplete="list"
        aria-controls={completions.length > 0 ? `${id}-completions` : undefined}
        aria-activedescendant={completions.length > 0 ? `${id}-completion-${activeIndex}` : undefined}
        spellCheck={hint.widget === "text"}
        onChange={({ target }) => {
          setCaretIndex(target.selectionStart);
          setRequestedIndex(0);
          onChange(hint.widget === "line" ? target.value.replaceAll("\n", " ") : target.value);
        }}
        onSelect={({ currentTarget }) => currentTarget.selectionStart !== caretIndex && setCaretIndex(undefined)}
        onBlur={() => setCaretIndex(undefined)}
        onKeyDown={handleKeyDown}
      />
      {completions.length > 0 && (
        <div id={`${id}-completions`} role="listbox" aria-label="Values" className={styles.completions}>
          {completions.map(({ name, description }, index) => (
            <div
              key={name}
              id={`${id}-completion-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === activeIndex}
              onMouseDown={(event) => {
                event.preventDefault();
                insertCompletion(name);
              }}
            >
              <span>{name}</span>
              <small>{description}</small>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}

export function TemplateTextInput(props: WidgetProps<unknown>): ReactElement {
  const { id, hint, onChange } = props;
  const value = String(props.value ?? "");
  if (hint.templateMode !== "raw") return <AutocompleteTextArea {...props} value={value} />;
  return (
    <TextArea
      id={id}
      rows={4}
      placeholder={hint.placeholder}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
