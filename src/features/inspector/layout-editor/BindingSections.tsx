import { type ReactElement, useState } from "react";
import { useStore } from "zustand";
import type { Patch } from "../../../core/editing/patch";
import { truncateText } from "../../../core/format";
import { findTemplateVariables, interpolateTemplate } from "../../../core/workflow/template-variables";
import { Select } from "../../../ui/form";
import { FieldGroup, FieldRow, TextField } from "../../page-editor/controls/fields";
import { createAttributeEdit, createTextEdit } from "../../page-editor/edits";
import { type ContentProps, hasImage, ReplaceImageButton } from "../../page-editor/element/content-sections";

const IMAGE_ATTRIBUTES = ["src", "href", "xlink:href"];

interface BindingProps extends ContentProps {
  /** The layout's own markup. */
  template: Document | undefined;
  columns: Record<string, string>;
}

interface ColumnSelectProps extends Pick<BindingProps, "columns"> {
  label: string;
  /** The layout's text, which may have variables. */
  text: string;
  onChange(variable: string): void;
}

/** Shows the column that `text` names, if it names exactly one. */
function ColumnSelect({ label, text, columns, onChange }: ColumnSelectProps): ReactElement {
  const variables = findTemplateVariables(text);
  const name = variables.length === 1 ? (variables[0]?.raw.slice(2, -2).split("??")[0]?.trim() ?? "") : "";
  const options = Object.fromEntries([
    ...(name in columns ? [] : [[name, name || (variables.length > 1 ? "Several" : "None")]]),
    ...Object.entries(columns).map(([column, cell]) => [
      column,
      cell ? `${column} · ${truncateText(cell, 30)}` : column,
    ]),
  ]);
  return (
    <FieldRow label="Column">
      <Select aria-label={label} options={options} value={name} onChange={(column) => onChange(`{{${column}}}`)} />
    </FieldRow>
  );
}

/** Returns the text as a text patch takes it. */
function readText(element: Element): string {
  const copy = element.cloneNode(true) as Element;
  for (const skipped of copy.querySelectorAll("script, style, svg")) skipped.remove();
  for (const lineBreak of copy.querySelectorAll("br")) lineBreak.replaceWith("\0");
  return copy.textContent
    .replace(/[\t\n\r ]+/g, " ")
    .replace(/ ?\0 ?/g, "\n")
    .trim();
}

function TextBinding({
  editor,
  element: { selector },
  columns,
  source,
}: BindingProps & { source: Element }): ReactElement {
  const isIdle = useStore(editor.store, ({ pendingCount }) => pendingCount === 0);
  const storedText = readText(source);
  // The layout's markup follows an edit with a delay.
  const [edited, setEdited] = useState<{ text: string; storedText: string }>();
  const hasFailed = useStore(editor.store, ({ failedEdit }) => failedEdit !== null);
  if (edited && isIdle && (hasFailed || edited.storedText !== storedText || edited.text === storedText))
    setEdited(undefined);
  const text = edited?.text ?? storedText;

  function setText(newText: string): void {
    const edit = createTextEdit(selector, newText);
    const filledText = interpolateTemplate(
      newText,
      ({ raw, path }) => columns[path.join(".").split("??")[0]?.trim() ?? ""] ?? raw,
    );
    editor.applyEdit({ ...edit, previews: [{ patch: { type: "text", selector, text: filledText } }] });
    setEdited({ text: newText, storedText });
  }

  /** In a text with one variable, the words around it stay. */
  function bindColumn(variable: string): void {
    const [current, ...others] = findTemplateVariables(text);
    setText(current && others.length === 0 ? text.replace(current.raw, () => variable) : variable);
    editor.endGesture();
  }

  return (
    <FieldGroup title="Content">
      <ColumnSelect label="Column of the text" text={text} columns={columns} onChange={bindColumn} />
      <FieldRow label="Text">
        <TextField isMultiline label="Text" value={text} onChange={setText} onEnd={editor.endGesture} />
      </FieldRow>
    </FieldGroup>
  );
}

function ImageBinding({ editor, element, columns, source }: BindingProps & { source: Element }): ReactElement {
  const { selector, tagName } = element;
  const name = /^im(g|age)$/.test(tagName)
    ? (IMAGE_ATTRIBUTES.find((attribute) => source.hasAttribute(attribute)) ?? "src")
    : undefined;

  function bindColumn(variable: string): void {
    const patches: Patch[] = name
      ? [{ type: "attribute", selector, name, value: variable }]
      : [{ type: "style", selector, property: "background-image", value: `url("${variable}")`, scope: "element" }];
    // The browser would prefer `srcset` to the row's photo.
    if (source.hasAttribute("srcset")) patches.push({ type: "attribute", selector, name: "srcset", value: null });
    editor.applyEdit({ instruction: `Show ${variable} here.`, patches, previews: [] });
  }

  return (
    <FieldGroup title="Image">
      <ColumnSelect
        label="Column of the image"
        text={source.getAttribute(name ?? "style") ?? ""}
        columns={columns}
        onChange={bindColumn}
      />
      <ReplaceImageButton editor={editor} element={element} />
    </FieldGroup>
  );
}

/** The text, image and link of an element of a layout, each of which can come from a column. */
export function BindingSections(props: BindingProps): ReactElement {
  const { editor, element, template } = props;
  const source = template?.querySelector(element.selector);
  const { link } = element;
  const href = link && template?.querySelector(link.selector)?.getAttribute("href");
  const hasOwnText = [...(source?.childNodes ?? [])].some((node) => node instanceof Text && node.data.trim());
  return (
    <>
      {source && hasOwnText && <TextBinding {...props} source={source} />}
      {source && hasImage(element) && <ImageBinding {...props} source={source} />}
      {link && (
        <FieldGroup title="Link">
          <TextField
            label="Link address"
            value={href ?? ""}
            onChange={(value) => editor.applyEdit(createAttributeEdit(link.selector, "href", value))}
            onEnd={editor.endGesture}
          />
        </FieldGroup>
      )}
    </>
  );
}
