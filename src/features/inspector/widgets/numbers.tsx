import type { ReactElement } from "react";
import { Input } from "../../../ui/form";
import { useDraft } from "../../../ui/use-draft";
import type { WidgetProps } from "./widget";
import styles from "./widgets.module.css";

type NumberWidgetProps = WidgetProps<number | undefined>;

export function NumberInput({ id, hint, value, isInvalid, onChange }: NumberWidgetProps): ReactElement {
  const draft = useDraft(String(value ?? ""), (text) => onChange(text === "" ? undefined : Number(text)));
  const { min, max, step, placeholder, unit } = hint;
  return (
    <span className={styles.numberInput} data-unit={draft.value === "" ? undefined : unit}>
      <Input id={id} type="number" aria-invalid={isInvalid} {...{ min, max, step, placeholder }} {...draft} />
    </span>
  );
}

export function Slider(props: NumberWidgetProps): ReactElement {
  const { hint, value, onChange } = props;
  return (
    <div className={styles.slider}>
      <input
        type="range"
        aria-label={`${hint.label} slider`}
        min={hint.min}
        max={hint.max}
        step={hint.step}
        value={value ?? hint.min}
        onChange={(event) => onChange(event.target.valueAsNumber)}
      />
      <NumberInput {...props} />
    </div>
  );
}
