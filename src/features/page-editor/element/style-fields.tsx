import type { ComponentProps, ReactElement } from "react";
import type { ThemeEntry } from "../../../core/editing/theme";
import { Select } from "../../../ui/form";
import { toHexColor } from "../colors";
import { ColorField } from "../controls/ColorField";
import { NumberField } from "../controls/fields";
import styles from "../PageEditor.module.css";
import { ContrastBadge } from "./ContrastBadge";
import type { StyleEditing } from "./use-style-editing";

interface StyleFieldProps {
  editing: StyleEditing;
  label: string;
}

/** Sets a value that is chosen in one step, so that it is an Undo step of its own. */
export function chooseStyle({ setStyle, endGesture }: StyleEditing, property: string, value: string): void {
  setStyle([property], value);
  endGesture();
}

type LengthFieldProps = StyleFieldProps &
  Pick<ComponentProps<typeof NumberField>, "icon" | "min" | "step" | "presets"> & { properties: [string, ...string[]] };

/** A length in pixels, which all of `properties` get. */
export function LengthField({ editing, properties, ...props }: LengthFieldProps): ReactElement {
  const values = properties.map((property) => editing.element.styles[property] ?? "");
  const [value = ""] = values;
  const isUniform = values.every((other) => other === value) && !value.includes(" ");
  const pixels = Number.parseFloat(value) || 0;
  return (
    <div {...editing.getActivationProps(properties[0])}>
      <NumberField
        {...props}
        unit="px"
        value={isUniform && !value.endsWith("%") ? pixels : undefined}
        placeholder={isUniform ? value : "Mixed"}
        fallback={pixels}
        onChange={(number) => editing.setStyle(properties, number === 0 ? "0" : `${number}px`)}
        onEnd={editing.endGesture}
      />
    </div>
  );
}

type KeywordFieldProps = StyleFieldProps & { property: string; options: Record<string, string> };

export function KeywordField({ editing, label, property, options }: KeywordFieldProps): ReactElement {
  const value = editing.element.styles[property] ?? "";
  return (
    <div {...editing.getActivationProps(property)}>
      <Select
        aria-label={label}
        options={value in options ? options : { ...options, [value]: value }}
        value={value}
        onChange={(keyword) => chooseStyle(editing, property, keyword)}
      />
    </div>
  );
}

type StyleColorFieldProps = StyleFieldProps & { property: string; swatches: ThemeEntry[]; showsContrast: boolean };

export function StyleColorField({
  editing,
  label,
  property,
  swatches,
  showsContrast,
}: StyleColorFieldProps): ReactElement {
  const { element, source, colorColumns, setStyle } = editing;
  const value = element.styles[property] ?? "";
  const propertySource = source?.properties[property];
  // The server inspects the layout without a row, so a color that differs there comes from the row.
  const isFromRow = propertySource && toHexColor(propertySource.value) !== toHexColor(value);
  const column = colorColumns.find(([, color]) => isFromRow && color === toHexColor(value))?.[0];
  return (
    <div className={styles.fill} {...editing.getActivationProps(property)}>
      <ColorField
        hasAlpha
        label={label}
        value={value}
        variable={column ? `{{${column}}}` : propertySource?.winner?.variable}
        columns={colorColumns}
        onBind={(name, color) => setStyle([property], `{{${name}}}`, color)}
        swatches={swatches}
        accessory={showsContrast && <ContrastBadge editing={editing} />}
        onChange={(color) => editing.setStyle([property], color)}
        onEnd={editing.endGesture}
      />
    </div>
  );
}
