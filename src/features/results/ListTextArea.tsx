import { type ComponentProps, type ReactElement, useMemo, useState } from "react";
import { toErrorInfo } from "../../core/errors";
import { formatListText, parseListText } from "../../core/list";
import type { Json } from "../../core/values";
import { useDraft } from "../../ui/use-draft";
import { Notice } from "./node-views/NodeNotice";

interface ListTextAreaProps extends Omit<ComponentProps<"textarea">, "onChange"> {
  items: Json[];
  onChange(items: Json[]): void;
}

/** Edits `items` as text: one item per line, or cells pasted from a spreadsheet. */
export function ListTextArea({ items, onChange, ...textAreaProps }: ListTextAreaProps): ReactElement {
  // Text that fails to parse stays in the field, so that the user can fix it, until `items` changes elsewhere.
  const [parseError, setParseError] = useState<{ text: string; message: string; items: Json[] }>();
  const currentError = parseError?.items === items ? parseError : undefined;
  const formattedText = useMemo(() => formatListText(items), [items]);
  const draft = useDraft(currentError?.text ?? formattedText, (text) => {
    try {
      onChange(parseListText(text));
      setParseError(undefined);
    } catch (error) {
      setParseError({ text, items, message: toErrorInfo(error).message });
    }
  });
  return (
    <>
      <textarea placeholder="One item per line, or drop a CSV" wrap="off" {...textAreaProps} {...draft} />
      {currentError && <Notice tone="error">{`Not applied. ${currentError.message}`}</Notice>}
    </>
  );
}
