import { Upload } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Json } from "../../../core/values";
import type { FieldHint, Widget } from "../../../core/workflow/fields";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { setParam } from "../../../editor/document/document";
import { useSteps } from "../../../editor/results/result-store";
import { Button } from "../../../ui/Button";
import { chooseFiles } from "../../../ui/choose-files";
import { getStepCells } from "../cells";
import { ListTextArea } from "../ListTextArea";
import { findField } from "../node-fields";
import { dropImages, IMAGE_PICKER_OPTIONS, importListFile, PAGE_PICKER_OPTIONS, uploadPage } from "../uploads";
import { useFileDrop } from "../use-file-drop";
import styles from "./body.module.css";
import { ImageGrid } from "./ImageGrid";
import { TextRows } from "./TextRows";
import textStyles from "./text.module.css";

const FILE_HANDLERS: Partial<Record<Widget, typeof dropImages>> = {
  images: dropImages,
  page: uploadPage,
  items: importListFile,
};

interface InlineEditorProps {
  node: GraphNode;
  name: string;
  hint: FieldHint;
}

function TextEditor({ node, name, hint }: InlineEditorProps): ReactElement {
  return (
    <textarea
      className={`${textStyles.textArea} nodrag nowheel`}
      aria-label={node.title}
      placeholder={hint.placeholder}
      value={String(node.params[name])}
      onChange={(event) => setParam(node.id, name, event.target.value)}
    />
  );
}

function ListEditor({ node, name }: InlineEditorProps): ReactElement {
  const items = node.params[name] as Json[];
  if (items.some((item) => typeof item !== "string")) {
    return (
      <div className={textStyles.container}>
        <TextRows
          cells={items.map((item, index) => ({ label: String(index), value: { type: "data", data: item } }))}
          pageSize={5}
        />
      </div>
    );
  }
  return (
    <ListTextArea
      className={`${textStyles.textArea} nodrag nowheel`}
      aria-label={node.title}
      items={items}
      onChange={(nextItems) => setParam(node.id, name, nextItems)}
    />
  );
}

function FileEditor({ node, name, hint: { widget } }: InlineEditorProps): ReactElement {
  const fileCount = [node.params[name] ?? []].flat().length;
  const steps = useSteps(node.id);
  const isImageField = widget === "images";
  if (fileCount > 0 && steps.length > 0) return <ImageGrid node={node} cells={getStepCells(steps)} />;
  if (fileCount > 0) return <div className={styles.placeholder} />;
  const handleChooseClick = async (): Promise<void> =>
    FILE_HANDLERS[widget]?.(
      node.id,
      name,
      await chooseFiles(isImageField ? IMAGE_PICKER_OPTIONS : PAGE_PICKER_OPTIONS),
    );
  return (
    <div className={styles.placeholder}>
      <Upload aria-hidden />
      <p>
        {isImageField
          ? "Drop an image here. Several images make a list."
          : "Drop a page, a site’s folder or zip, or an SVG layout here."}
      </p>
      <Button size="small" className="nodrag" onClick={handleChooseClick}>
        Choose…
      </Button>
    </div>
  );
}

/** Edits an input node's only parameter directly on the canvas, by typing or by dropping files. */
export function InputBody({ node }: { node: GraphNode }): ReactNode {
  const [name, hint] = findField(node, () => true) ?? [];
  const handleFiles = hint && FILE_HANDLERS[hint.widget];
  const dropProps = useFileDrop(handleFiles && name ? (files) => handleFiles(node.id, name, files) : undefined);
  if (!name || !hint) return null;
  const InlineEditor = !handleFiles ? TextEditor : hint.widget === "items" ? ListEditor : FileEditor;
  return (
    <div className={styles.inlineEditor} {...dropProps}>
      <InlineEditor node={node} name={name} hint={hint} />
    </div>
  );
}
