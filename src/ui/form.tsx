import clsx from "clsx";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ComponentProps, type CSSProperties, type ReactElement, type ReactNode, useId, useState } from "react";
import { Button } from "./Button";
import styles from "./form.module.css";

interface FieldProps {
  label: string;
  help?: string;
  error?: string;
  /** Renders the control, which must use `id` so that the label's `htmlFor` refers to it. */
  children(id: string): ReactNode;
}

export function Field({ label, help, error, children }: FieldProps): ReactElement {
  const id = useId();
  return (
    <div className={styles.field}>
      <label className={styles.label} id={`${id}-label`} htmlFor={id}>
        {label}
      </label>
      {children(id)}
      {error ? <p className={styles.error}>{error}</p> : help && <p className={styles.help}>{help}</p>}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">): ReactElement {
  return <input className={clsx(styles.control, className)} autoComplete="off" {...rest} />;
}

/** A `textarea` that grows with its content, from a minimum height of `rows` lines. */
export function TextArea({ className, rows = 2, ...rest }: ComponentProps<"textarea">): ReactElement {
  return (
    <textarea
      className={clsx(styles.area, className)}
      rows={rows}
      style={{ "--rows": rows } as CSSProperties}
      {...rest}
    />
  );
}

interface ChoiceProps<Option extends string> {
  options: Record<Option, string>;
  value: Option;
  onChange(value: NoInfer<Option>): void;
}

export function Select<Option extends string>({
  options,
  onChange,
  ...rest
}: ChoiceProps<Option> & Omit<ComponentProps<"select">, keyof ChoiceProps<Option>>): ReactElement {
  return (
    <span className={styles.select}>
      <select className={styles.control} onChange={(event) => onChange(event.target.value as Option)} {...rest}>
        {Object.entries<string>(options).map(([option, label]) => (
          <option key={option} value={option}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown aria-hidden />
    </span>
  );
}

/** A segmented control that shows one button for each of `options`. */
export function SegmentedControl<Option extends string>({
  label,
  options,
  value,
  onChange,
}: ChoiceProps<Option> & { label: string }): ReactElement {
  return (
    <fieldset className={styles.segments} aria-label={label}>
      {(Object.keys(options) as Option[]).map((option) => (
        <Button
          key={option}
          variant="ghost"
          size="small"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {options[option]}
        </Button>
      ))}
    </fieldset>
  );
}

export function Checkbox({
  children,
  checked,
  onChange,
}: {
  children: ReactNode;
  checked: boolean;
  onChange(checked: boolean): void;
}): ReactElement {
  return (
    <label className={styles.checkbox}>
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {children}
    </label>
  );
}

/** A collapsible section that mounts `children` only while it is open. */
export function Disclosure({ label, children }: { label: ReactNode; children: ReactNode }): ReactElement {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <details className={styles.disclosure} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight aria-hidden />
        {label}
      </summary>
      {isOpen && <div>{children}</div>}
    </details>
  );
}
