import type { ReactElement, ReactNode } from "react";
import { formatCount } from "../../../core/format";
import styles from "../PageEditor.module.css";
import type { PageEditor } from "../page-editor";
import type { StyleEditing } from "./use-style-editing";

const STATE_PHRASES = { default: "", dark: " in dark mode", hover: " on hover", focus: " on focus" };

/** Says which rule the next edit of the active property changes. */
function RuleSentence({ editor, editing }: { editor: PageEditor; editing: StyleEditing }): ReactNode {
  const { source, sourceError, options, state, activeProperty, group } = editing;
  if (sourceError) return `Its source was not found. ${sourceError.message}`;
  if (!source || !group) return "Finding its source…";
  const { winner, isExclusive } = source.properties[activeProperty] ?? {};
  const isGroup = options.scope === "rule";
  const isNarrower = options.widths === "narrower";
  const widthPhrase = isNarrower ? `at ${editing.width} px and narrower` : "at all widths";
  const pagePhrase = isGroup && group.pageCount > 1 ? `, on ${formatCount(group.pageCount, "page")}` : "";
  const conditions = `${STATE_PHRASES[state]}, ${widthPhrase}${pagePhrase}.`;
  const location = isGroup ? group.source : isExclusive && winner?.source;
  if (!location || isNarrower) return `Adds a rule for ${isGroup ? group.selector : "this element"}${conditions}`;
  const selector = location.selector ?? (isGroup ? group.selector : winner?.selector);
  return (
    <>
      Edits{" "}
      <button
        type="button"
        title="Show the rule in the code"
        onClick={() => editor.store.setState({ codeLocation: { ...location } })}
      >
        {selector || "its style attribute"}
      </button>{" "}
      in {location.path}:{location.line}
      {conditions}
    </>
  );
}

export function SourceLine({
  children,
  ...props
}: {
  editor: PageEditor;
  editing: StyleEditing;
  children: ReactNode;
}): ReactElement {
  return (
    <p className={styles.sourceLine}>
      <RuleSentence {...props} /> {children}
    </p>
  );
}
