import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactElement } from "react";
import styles from "./Button.module.css";
import { Tooltip } from "./Tooltip";

interface ButtonProps extends ComponentProps<"button"> {
  /** Use `primary` for at most one visible button, the main action. */
  variant?: "plain" | "primary" | "ghost";
  size?: "small" | "large";
  icon?: LucideIcon;
  /** Secondary text after the label, such as a price. */
  detail?: string;
}

export function Button({
  variant = "plain",
  size,
  icon: Icon,
  detail,
  className,
  children,
  ...rest
}: ButtonProps): ReactElement {
  return (
    <button type="button" className={clsx(styles.button, styles[variant], size && styles[size], className)} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
      {detail && <span className={styles.detail}>· {detail}</span>}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, "children" | "detail"> {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
  tooltipSide?: "top" | "right" | "bottom" | "left";
}

export function IconButton({ label, shortcut, tooltipSide, className, ...rest }: IconButtonProps): ReactElement {
  return (
    <Tooltip text={label} shortcut={shortcut} side={tooltipSide}>
      <Button variant="ghost" aria-label={label} className={clsx(styles.iconButton, className)} {...rest} />
    </Tooltip>
  );
}
