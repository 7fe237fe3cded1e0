import { Tabs } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import styles from "./Panel.module.css";

interface PanelTabsProps {
  /** Maps each tab's label to its content. */
  tabs: Record<string, ReactNode>;
  value: string;
  onChange(tab: string): void;
}

export function PanelTabs({ tabs, value, onChange }: PanelTabsProps): ReactElement {
  const labels = Object.keys(tabs);
  const activeIndex = Math.max(0, labels.indexOf(value));
  return (
    <Tabs.Root
      className={styles.tabs}
      value={String(activeIndex)}
      onValueChange={(index) => onChange(labels[+index] ?? value)}
    >
      <Tabs.List className={styles.tabList}>
        {labels.map((label, index) => (
          <Tabs.Trigger key={label} value={String(index)}>
            {label}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {labels.map((label, index) => (
        <Tabs.Content key={label} value={String(index)} className={styles.body}>
          {tabs[label]}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
