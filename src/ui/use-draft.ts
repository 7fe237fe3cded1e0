import { useState } from "react";

interface DraftInputProps {
  value: string;
  onChange(event: { target: { value: string } }): void;
  onBlur(): void;
}

/**
 * Props for a text control that shows exactly what is typed, however `onType` normalizes it. The typed text is dropped
 * on blur, or when `storedValue` changes externally, because the next keystroke would otherwise overwrite that change.
 */
export function useDraft(storedValue: string, onType: (text: string) => void): DraftInputProps {
  const [draft, setDraft] = useState<{ text: string; normalizedValue?: string }>();
  if (draft && draft.normalizedValue === undefined) setDraft({ ...draft, normalizedValue: storedValue });
  else if (draft && draft.normalizedValue !== storedValue) setDraft(undefined);
  return {
    value: draft?.text ?? storedValue,
    onChange: ({ target }) => {
      setDraft({ text: target.value });
      onType(target.value);
    },
    onBlur: () => setDraft(undefined),
  };
}
