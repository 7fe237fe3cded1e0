import type { ComponentType, ReactElement } from "react";
import type { FieldHint, Widget } from "../../../core/workflow/fields";
import { Checkbox, Field, Select } from "../../../ui/form";
import { TemplateEditor } from "../../chains/inspector/TemplateEditor";
import { ModelPicker } from "../../settings/ModelPicker";
import { Crop } from "./Crop";
import { BlockCheckboxes, FontSelect, PropertyInput } from "./choices";
import { ColorInput, ColorListInput } from "./colors";
import { ImagesInput, ListInput, PageInput } from "./file-inputs";
import { Layers } from "./Layers";
import { Mask } from "./Mask";
import { NumberInput, Slider } from "./numbers";
import { OutputFields } from "./OutputFields";
import { TemplateTextInput } from "./TemplateTextInput";
import type { ControlProps, WidgetProps } from "./widget";
import styles from "./widgets.module.css";

// biome-ignore lint/suspicious/noExplicitAny: each widget has its own value type
const WIDGET_COMPONENTS: Record<Exclude<Widget, "toggle">, ComponentType<WidgetProps<any>>> = {
  line: TemplateTextInput,
  text: TemplateTextInput,
  number: NumberInput,
  slider: Slider,
  choice: ({ id, hint: { options = {} }, value, onChange }) => (
    <Select
      id={id}
      options={value in options ? options : { [value]: value, ...options }}
      value={value}
      onChange={onChange}
    />
  ),
  colour: ColorInput,
  colours: ColorListInput,
  model: ({ id, hint, value, onChange }) => (
    <ModelPicker id={id} modelRole={hint.role ?? "text"} value={value} onChange={onChange} />
  ),
  schema: OutputFields,
  property: PropertyInput,
  items: ListInput,
  images: ImagesInput,
  page: PageInput,
  blocks: BlockCheckboxes,
  font: FontSelect,
  crop: Crop,
  mask: Mask,
  layers: (props) => <Layers {...props} Control={Control} />,
  template: ({ id, value, onChange }) => <TemplateEditor id={id} value={value} onChange={onChange} />,
};

/** Shortens the validation message `error` for display below the field, where the `label` prefix is redundant. */
function formatFieldError(error: string, { label, widget, min, max, step = 1 }: FieldHint): string {
  if (widget !== "number" && widget !== "slider")
    return error.replace(`${label}: is`, "This is").replace(`${label}: `, "");
  return `Use a ${Number.isInteger(step) ? "whole " : ""}number from ${min} to ${max}.`;
}

/** Renders a field's label, its widget, and its help text or `error`. */
export function Control({ error, ...props }: ControlProps): ReactElement {
  const { hint, value, onChange } = props;
  if (hint.widget === "toggle") {
    return (
      <>
        <Checkbox checked={value === true} onChange={onChange}>
          {hint.label}
        </Checkbox>
        {(error ?? hint.help) && <p className={styles.help}>{error ?? hint.help}</p>}
      </>
    );
  }
  const Widget = WIDGET_COMPONENTS[hint.widget];
  return (
    <Field label={hint.label} help={hint.help} error={error && formatFieldError(error, hint)}>
      {(id) => <Widget id={id} isInvalid={error !== undefined} {...props} />}
    </Field>
  );
}
