import { Plus, X } from "lucide-react";
import type { ReactElement } from "react";
import { colorSchema } from "../../../nodes/color-fields";
import { Button, IconButton } from "../../../ui/Button";
import { Input } from "../../../ui/form";
import { useDraft } from "../../../ui/use-draft";
import { BrandColorButton } from "../../brand/BrandSwatches";
import type { WidgetProps } from "./widget";
import styles from "./widgets.module.css";

const DEFAULT_COLOR = "#f0b455";

interface SwatchInputProps {
  id?: string;
  label: string;
  value: string;
  placeholder?: string;
  isInvalid?: boolean;
  onChange(color: string): void;
}

/** A text input for a color, with a swatch that opens the system color picker. */
function SwatchInput({ id, label, value, placeholder, isInvalid, onChange }: SwatchInputProps): ReactElement {
  const draft = useDraft(value, onChange);
  const color = colorSchema.safeParse(draft.value).data;
  return (
    <div className={styles.colorInput}>
      <Input
        id={id}
        aria-label={label}
        aria-invalid={isInvalid || (draft.value !== "" && !color)}
        placeholder={placeholder}
        spellCheck={false}
        {...draft}
      />
      <span className={styles.swatch} style={{ color: color ?? "transparent" }}>
        <input
          type="color"
          aria-label={`Pick: ${label}`}
          value={/^#[0-9a-f]{6}/.exec(color ?? "")?.[0] ?? "#808080"}
          onChange={(event) => onChange(event.target.value)}
        />
      </span>
      <BrandColorButton label={label} value={color} onChange={onChange} />
    </div>
  );
}

export function ColorInput({
  id,
  hint,
  value = "",
  isInvalid,
  onChange,
}: WidgetProps<string | undefined>): ReactElement {
  return (
    <SwatchInput
      {...{ id, value, isInvalid }}
      label={hint.label}
      placeholder={hint.placeholder}
      onChange={(color) => onChange(color || undefined)}
    />
  );
}

export function ColorListInput({ value, onChange }: WidgetProps<string[]>): ReactElement {
  // Do not store an incomplete color: it would fail validation for the entire array and reset the other colors.
  const updateColor = (index: number, color: string): void => {
    if (colorSchema.safeParse(color).success) onChange(value.with(index, color));
  };
  return (
    <div className={styles.stack}>
      {value.map((color, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the color changes while it is typed, so the index is the only stable key
        <div key={index} className={styles.row}>
          <SwatchInput
            label={`Colour ${index + 1}`}
            value={color}
            onChange={(nextColor) => updateColor(index, nextColor)}
          />
          <IconButton
            icon={X}
            label={`Remove colour ${index + 1}`}
            onClick={() => onChange(value.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button size="small" icon={Plus} onClick={() => onChange([...value, value.at(-1) ?? DEFAULT_COLOR])}>
        Add a colour
      </Button>
    </div>
  );
}
