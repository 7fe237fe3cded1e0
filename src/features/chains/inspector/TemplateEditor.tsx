import { type ReactElement, useRef } from "react";
import { findMistypedPlaceholders, PLACEHOLDERS } from "../../../core/iteration/placeholders";
import { Button } from "../../../ui/Button";
import { TextArea } from "../../../ui/form";
import styles from "./TemplateEditor.module.css";

const PLACEHOLDER_TEXTS = PLACEHOLDERS.map((name) => `{${name}}`);

interface TemplateEditorProps {
  id: string;
  value: string;
  onChange(value: string): void;
}

/** Edits the prompt template `value`, and highlights its valid and mistyped placeholders. */
export function TemplateEditor({ id, value, onChange }: TemplateEditorProps): ReactElement {
  const textAreaRef = useRef<HTMLTextAreaElement>(null);
  const suggestionsByTypo = new Map(
    findMistypedPlaceholders(value).map((match) => [match.placeholder, match.suggestion]),
  );

  function insertPlaceholder(placeholder: string): void {
    const textArea = textAreaRef.current as HTMLTextAreaElement;
    textArea.setRangeText(placeholder, textArea.selectionStart, textArea.selectionEnd, "end");
    textArea.focus();
    onChange(textArea.value);
  }

  return (
    <div className={styles.editor}>
      <div className={styles.highlightContainer}>
        <div aria-hidden>
          {value.split(/(\{[^{}]*\})/).map((segment, index) =>
            PLACEHOLDER_TEXTS.includes(segment) || suggestionsByTypo.has(segment) ? (
              // biome-ignore lint/suspicious/noArrayIndexKey: a text segment is identified by its index
              <mark key={index} data-mistyped={suggestionsByTypo.has(segment)}>
                {segment}
              </mark>
            ) : (
              segment
            ),
          )}
        </div>
        <TextArea
          ref={textAreaRef}
          id={id}
          rows={5}
          spellCheck={false}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
      </div>
      {[...suggestionsByTypo].map(([typo, suggestion]) => (
        <p key={typo} className={styles.typoWarning} role="status">
          <span>
            {typo} will be sent as typed. Did you mean {suggestion}?
          </span>
          <Button size="small" onClick={() => onChange(value.replaceAll(typo, suggestion))}>
            Fix
          </Button>
        </p>
      ))}
      <fieldset className={styles.placeholderButtons} aria-label="Insert a placeholder">
        {PLACEHOLDER_TEXTS.map((placeholder) => (
          <button
            key={placeholder}
            type="button"
            data-used={value.includes(placeholder)}
            onClick={() => insertPlaceholder(placeholder)}
          >
            {placeholder}
          </button>
        ))}
      </fieldset>
    </div>
  );
}
