import { type ChangeEvent, type KeyboardEvent, useState } from "react";

type TextControl = HTMLInputElement | HTMLTextAreaElement;

interface TypedText {
  inputProps: {
    value: string;
    onChange(event: ChangeEvent<TextControl>): void;
    onBlur(): void;
    onKeyDown(event: KeyboardEvent<TextControl>): void;
  };
  /** Sets the text as if it were typed. */
  typeText(text: string): void;
  endTyping(): void;
}

/**
 * Keeps what is typed into a control until the gesture ends, because the page reports `storedText` back with a delay.
 * Enter and Escape end the gesture, and so does an Undo, which then shows its result in the control.
 */
export function useTypedText(storedText: string, onType: (text: string) => void, onEnd: () => void): TypedText {
  const [typedText, setTypedText] = useState<string>();

  function typeText(text: string): void {
    setTypedText(text);
    onType(text);
  }

  function endTyping(): void {
    setTypedText(undefined);
    onEnd();
  }

  function handleKeyDown(event: KeyboardEvent<TextControl>): void {
    const isConfirmation = event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing;
    if (!isConfirmation && event.key !== "Escape" && !event.defaultPrevented) return;
    event.preventDefault();
    if (event.key === "Escape") event.currentTarget.blur();
    else endTyping();
  }

  return {
    inputProps: {
      value: typedText ?? storedText,
      onChange: ({ target }) => typeText(target.value),
      onBlur: endTyping,
      onKeyDown: handleKeyDown,
    },
    typeText,
    endTyping,
  };
}
