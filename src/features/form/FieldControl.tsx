import { type ReactElement, type ReactNode, useMemo } from "react";
import { formatCount } from "../../core/format";
import { type AssetRef, assetRefSchema, type Json } from "../../core/values";
import { getAllBlocks, getAllFonts, type StoredWorkflow } from "../../core/workflow/document";
import type { Widget } from "../../core/workflow/fields";
import type { Layer } from "../../nodes/transform/composite";
import { Checkbox, Field, Input, Select, TextArea } from "../../ui/form";
import { showToast } from "../../ui/toast";
import { Control } from "../inspector/widgets/Control";
import { LayerSettings } from "../inspector/widgets/Layers";
import { ListTable } from "../results/list-table/ListTable";
import { mergeImages, type Photos } from "../results/list-table/photos";
import { toTable } from "../results/list-table/table";
import { PageAddressInput } from "../results/PageAddressInput";
import { FileDrop } from "./FileDrop";
import styles from "./fields.module.css";
import type { FormField } from "./form-fields";
import type { FormValues } from "./use-form-values";

interface FieldControlProps {
  workflow: StoredWorkflow;
  field: FormField;
  fields: FormField[];
  values: FormValues;
  error?: string;
}

/** The inspector's widgets that need no editor session. */
const SHARED_WIDGETS: Widget[] = [
  "number",
  "slider",
  "choice",
  "toggle",
  "colour",
  "colours",
  "model",
  "schema",
  "property",
  "template",
];

/** Labels a control that consists of several elements. */
function FieldGroup({ field, error, children }: FieldControlProps & { children: ReactNode }): ReactElement {
  return (
    <fieldset className={styles.group}>
      <legend>{field.hint.label}</legend>
      {children}
      {error && <p className={styles.error}>{error}</p>}
      {!error && field.hint.widget === "page" && field.hint.help && <p className={styles.help}>{field.hint.help}</p>}
    </fieldset>
  );
}

function TableField({ field, fields, values }: FieldControlProps): ReactElement {
  const photoField = fields.find(({ input }) => input.name === field.photoInputName);
  const photos: Photos | undefined = photoField && {
    images: values.getValue(photoField) as AssetRef[],
    updateImages: (update) => values.updateValue(photoField, update),
  };
  const defaultColumnNames = useMemo(() => toTable(field.defaultValue as Json[]).columnNames, [field]);
  return (
    <ListTable
      label={field.hint.label}
      items={values.getValue(field) as Json[]}
      onChange={(items) => values.updateValue(field, () => items)}
      {...{ photos, defaultColumnNames }}
    />
  );
}

function ImagesField({ field, fields, values }: FieldControlProps): ReactElement {
  const isNamedByTable = fields.some(({ photoInputName }) => photoInputName === field.input.name);
  const replacesImages = !isNamedByTable && (field.defaultValue as AssetRef[]).length === 1;
  const instruction = isNamedByTable
    ? "Drop photos or a folder. A row names its photo by file name."
    : replacesImages
      ? "Drop an image to replace it."
      : "Drop images or a folder here.";
  function addImages(uploads: AssetRef[]): void {
    values.updateValue(field, (images: AssetRef[]) =>
      replacesImages || (!isNamedByTable && images === field.defaultValue) ? uploads : mergeImages(images, uploads),
    );
  }
  function removeImages(files: AssetRef[]): void {
    values.updateValue(field, (images: AssetRef[]) => images.filter((image) => !files.includes(image)));
    const restoreImages = (): void => values.updateValue(field, (images: AssetRef[]) => mergeImages(images, files));
    showToast(`Removed ${formatCount(files.length, "image")}.`, { label: "Undo", onClick: restoreImages });
  }
  const files = values.getValue(field) as AssetRef[];
  return (
    <FileDrop
      label={field.hint.label}
      type="image"
      {...{ files, instruction }}
      onUpload={addImages}
      onRemove={removeImages}
    />
  );
}

/** A page, or the image of a mask. */
function SingleFileField({ field, values }: FieldControlProps): ReactElement {
  const isPage = field.hint.widget === "page";
  const file = assetRefSchema.safeParse(values.getValue(field)).data;
  const setFile = (newFile: AssetRef | undefined): void => values.updateValue(field, () => newFile);
  function removeFile(): void {
    setFile(undefined);
    showToast(`Removed ${file?.name ?? "the file"}.`, { label: "Undo", onClick: () => setFile(file) });
  }
  return (
    <FileDrop
      label={field.hint.label}
      type={isPage ? "page" : "image"}
      files={file ? [file] : []}
      instruction={isPage ? "Drop a page, or a site’s folder or zip." : "Drop a mask image."}
      onUpload={([upload]) => setFile(upload)}
      onRemove={removeFile}
    >
      {isPage && (
        <PageAddressInput label={field.hint.label} fieldKey={field.input.name} asset={file?.asset} onImport={setFile} />
      )}
    </FileDrop>
  );
}

function BlocksField({ workflow, field, values }: FieldControlProps): ReactNode {
  const checkedKeys = values.getValue(field) as string[];
  const toggleBlock = (key: string, isChecked: boolean): void =>
    values.updateValue(field, () => (isChecked ? [...checkedKeys, key] : checkedKeys.filter((other) => other !== key)));
  return Object.entries(getAllBlocks(workflow)).map(([key, { name }]) => (
    <Checkbox key={key} checked={checkedKeys.includes(key)} onChange={(isChecked) => toggleBlock(key, isChecked)}>
      {name || key}
    </Checkbox>
  ));
}

const AREA_LABELS = { x: "Left", y: "Top", width: "Width", height: "Height" };

/** The form has no image to draw the area on before its run, so the fractions are entered as percentages. */
function CropField({ field, values }: FieldControlProps): ReactElement {
  const area = values.getValue(field) as Record<string, number>;
  return (
    <div className={styles.area}>
      {Object.entries(AREA_LABELS).map(([key, label]) => (
        <Control
          key={key}
          node={field.node}
          name={key}
          hint={{ label, widget: "number", min: 0, max: 100, unit: "%" }}
          value={Math.round((area[key] ?? 0) * 100)}
          onChange={(percent = 0) => values.updateValue(field, () => ({ ...area, [key]: Number(percent) / 100 }))}
        />
      ))}
    </div>
  );
}

function LayersField({ field, values }: FieldControlProps): ReactElement {
  const { node, input, hint } = field;
  return (
    <LayerSettings
      {...{ node, hint, Control }}
      name={input.field}
      images={[]}
      value={values.getValue(field) as Layer[]}
      onChange={(layers) => values.updateValue(field, () => layers)}
    />
  );
}

const GROUP_COMPONENTS: Partial<Record<Widget, (props: FieldControlProps) => ReactNode>> = {
  items: TableField,
  images: ImagesField,
  page: SingleFileField,
  mask: SingleFileField,
  blocks: BlocksField,
  crop: CropField,
  layers: LayersField,
};

export function FieldControl(props: FieldControlProps): ReactElement {
  const { workflow, field, values, error } = props;
  const { node, input, hint } = field;
  const value = values.getValue(field);
  // Only a text control can display a template variable.
  const hasVariable = input.field in node.templates;
  const GroupComponent = hasVariable ? undefined : GROUP_COMPONENTS[hint.widget];
  if (GroupComponent) {
    return (
      <FieldGroup {...props}>
        <GroupComponent {...props} />
      </FieldGroup>
    );
  }
  const onChange = (newValue: unknown): void => values.updateValue(field, () => newValue);
  if (SHARED_WIDGETS.includes(hint.widget) && !hasVariable)
    return <Control {...{ node, hint, value, error, onChange }} name={input.field} />;

  function renderControl(id: string): ReactElement {
    const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
    const textProps = { id, placeholder: hint.placeholder, "aria-invalid": error !== undefined };
    if (hint.widget === "font") {
      const families = [...getAllFonts(workflow).map(({ family }) => family), text].filter(Boolean);
      const options = {
        "": hint.placeholder ?? "Inter",
        ...Object.fromEntries(families.map((family) => [family, family])),
      };
      return <Select id={id} options={options} value={text} onChange={onChange} />;
    }
    if (hint.widget === "line")
      return <Input {...textProps} value={text} onChange={({ target }) => onChange(target.value)} />;
    return <TextArea {...textProps} rows={1} value={text} onChange={({ target }) => onChange(target.value)} />;
  }
  return (
    <Field label={hint.label} error={error}>
      {renderControl}
    </Field>
  );
}
