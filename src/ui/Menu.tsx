import type { LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { Fragment, type ReactElement } from "react";
import styles from "./overlay.module.css";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  /** A keyboard shortcut or a short explanation, shown to the right of `label`. */
  hint?: string;
  disabled?: boolean;
  /** Starts a new group with this item. An empty string separates the group without a heading. */
  heading?: string;
  run(): void;
}

export interface MenuProps {
  items: MenuItem[];
  children: ReactElement;
}

export function Menu({ items, children }: MenuProps): ReactElement {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className={styles.menu} align="end" sideOffset={6} collisionPadding={8}>
          {items.map(({ label, icon: Icon, hint, disabled, heading, run }, index) => (
            <Fragment key={label}>
              {heading !== undefined && index > 0 && <DropdownMenu.Separator className={styles.separator} />}
              {heading && <DropdownMenu.Label className={styles.heading}>{heading}</DropdownMenu.Label>}
              <DropdownMenu.Item className={styles.item} disabled={disabled} onSelect={() => run()}>
                {Icon && <Icon aria-hidden />}
                {label}
                {hint && <span className={styles.hint}>{hint}</span>}
              </DropdownMenu.Item>
            </Fragment>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
