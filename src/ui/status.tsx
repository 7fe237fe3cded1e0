import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactElement, ReactNode } from "react";
import styles from "./status.module.css";

interface BadgeProps extends ComponentProps<"span"> {
  variant?: "neutral" | "success" | "danger" | "accent";
  icon?: LucideIcon;
}

export function Badge({ variant = "neutral", icon: Icon, className, children, ...rest }: BadgeProps): ReactElement {
  return (
    <span className={clsx(styles.badge, styles[variant], className)} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}

/** A placeholder for an empty view. `children` tell the user what to do next. */
export function EmptyState({
  icon: Icon,
  action,
  children,
}: {
  icon?: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}): ReactElement {
  return (
    <div className={styles.empty}>
      {Icon && <Icon aria-hidden />}
      <p>{children}</p>
      {action}
    </div>
  );
}

export function Spinner(): ReactElement {
  return <LoaderCircle className={styles.spinner} aria-hidden />;
}

/** A spinner that is positioned behind an image, which covers it once loaded. */
export function ImageSkeleton(): ReactElement {
  return (
    <span className={styles.imageSkeleton} aria-hidden>
      <Spinner />
    </span>
  );
}
