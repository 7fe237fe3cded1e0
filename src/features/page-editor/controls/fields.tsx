import { ChevronDown, type LucideIcon } from "lucide-react";
import { type KeyboardEvent, type PointerEvent, type ReactElement, type ReactNode, useRef } from "react";
import { Input, TextArea } from "../../../ui/form";
import { Menu, type MenuItem } from "../../../ui/Menu";
import styles from "./Controls.module.css";
import { useTypedText } from "./use-typed-text";

/** The pointer moves this many pixels for each step of a scrubbed number. */
const PIXELS_PER_STEP = 2;

export interface GestureProps<Value> {
  label: string;
  value: Value;
  /** Is called for each intermediate value of a gesture. */
  onChange(value: NonNullable<Value>): void;
  onEnd(): void;
}

export function FieldGroup({ title, children }: { title: string; children: ReactNode }): ReactElement {
  return (
    <section className={styles.group} aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** A row of controls, each of which has its own accessible name. */
export function FieldRow({ label, children }: { label: string; children: ReactNode }): ReactElement {
  return (
    <div className={styles.row}>
      <span>{label}</span>
      <div>{children}</div>
    </div>
  );
}

export function TextField(props: GestureProps<string> & { isMultiline?: boolean; placeholder?: string }): ReactElement {
  const { label, value, onChange, onEnd, isMultiline, placeholder } = props;
  const { inputProps } = useTypedText(value, onChange, onEnd);
  const controlProps = { ...inputProps, placeholder, "aria-label": label, className: styles.text };
  return isMultiline ? <TextArea rows={1} {...controlProps} /> : <Input spellCheck={false} {...controlProps} />;
}

interface NumberFieldProps extends GestureProps<number | undefined> {
  /** The handle that scrubs the number. */
  icon: LucideIcon;
  unit?: string;
  step?: number;
  min?: number;
  /** Is shown while `value` is undefined. */
  placeholder?: string;
  /** The number that scrubbing starts from while `value` is undefined. */
  fallback?: number;
  presets?: MenuItem[];
}

/** A number that is typed, stepped with the arrow keys, or scrubbed. Shift multiplies a step by ten. */
export function NumberField(props: NumberFieldProps): ReactElement {
  const {
    label,
    value,
    onChange,
    onEnd,
    icon: Icon,
    unit,
    step = 1,
    min = 0,
    placeholder,
    fallback = 0,
    presets,
  } = props;
  const scrubStartRef = useRef<{ x: number; number: number }>(undefined);
  const formatNumber = (number: number): string => String(Number(number.toFixed(step < 0.1 ? 3 : 2)));
  const parseNumber = (text: string): number => Number.parseFloat(text.replace(",", "."));
  const { inputProps, typeText, endTyping } = useTypedText(
    value === undefined ? "" : formatNumber(value),
    (text) => parseNumber(text) >= min && onChange(parseNumber(text)),
    onEnd,
  );
  const currentNumber = Number.isNaN(parseNumber(inputProps.value))
    ? (value ?? fallback)
    : parseNumber(inputProps.value);

  function stepNumber(start: number, stepCount: number, isCoarse: boolean): void {
    const text = formatNumber(Math.max(min, start + stepCount * step * (isCoarse ? 10 : 1)));
    if (text !== inputProps.value) typeText(text);
  }

  function handleKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return void inputProps.onKeyDown(event);
    event.preventDefault();
    stepNumber(currentNumber, direction, event.shiftKey);
  }

  function startScrub(event: PointerEvent): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    scrubStartRef.current = { x: event.clientX, number: currentNumber };
  }

  function continueScrub({ clientX, shiftKey }: PointerEvent): void {
    const start = scrubStartRef.current;
    if (start) stepNumber(start.number, Math.round((clientX - start.x) / PIXELS_PER_STEP), shiftKey);
  }

  function endScrub(): void {
    scrubStartRef.current = undefined;
    endTyping();
  }

  return (
    <span className={styles.number}>
      <span
        className={styles.scrubber}
        title={`${label}. Drag to change it.`}
        onPointerDown={startScrub}
        onPointerMove={continueScrub}
        onLostPointerCapture={endScrub}
      >
        <Icon aria-hidden />
      </span>
      <input
        {...inputProps}
        aria-label={label}
        inputMode="decimal"
        autoComplete="off"
        placeholder={placeholder}
        onFocus={({ target }) => target.select()}
        onKeyDown={handleKeyDown}
      />
      {presets?.length ? (
        <Menu items={presets}>
          <button type="button" aria-label={`${label}: the site's values`}>
            <ChevronDown aria-hidden />
          </button>
        </Menu>
      ) : (
        unit && inputProps.value && <small>{unit}</small>
      )}
    </span>
  );
}
