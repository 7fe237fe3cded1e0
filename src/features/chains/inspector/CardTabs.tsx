import type { ReactElement, ReactNode } from "react";
import { showCardTab, useView } from "../../../editor/session/view";
import { PanelTabs } from "../../../ui/PanelTabs";
import type { ChainEntryProps, NextStep } from "../next-step";
import { ChangesTab } from "./ChangesTab";
import { ConsoleTab } from "./ConsoleTab";
import { CritiqueTab } from "./CritiqueTab";
import { NextStepTab } from "./NextStepTab";
import { ProblemsTab } from "./ProblemsTab";

interface CardTabsProps extends ChainEntryProps {
  step: NextStep;
  isInPageView?: boolean;
  /** Why `entry` has no capture. */
  renderError?: Error | null;
  /** The tabs of Edit mode. They come first, in place of Changes and Console. */
  editorTabs?: Record<string, ReactNode>;
}

/** The tabs of a card, in the inspector and in the page view. They describe the page `entry.path`. */
export function CardTabs({ chain, entry, step, isInPageView, renderError, editorTabs }: CardTabsProps): ReactElement {
  const activeTab = useView((view) => view.cardTab);
  const tabs = {
    ...editorTabs,
    "Next step": <NextStepTab entry={entry} step={step} isInPageView={isInPageView} />,
    ...(entry.page && {
      Critique: <CritiqueTab chain={chain} entry={entry} step={step} />,
      Problems: <ProblemsTab chain={chain} entry={entry} step={step} renderError={renderError} />,
      ...(entry.card && !editorTabs && { Changes: <ChangesTab entry={entry} card={entry.card} /> }),
      ...(!editorTabs && { Console: <ConsoleTab entry={entry} /> }),
    }),
  };
  return <PanelTabs tabs={tabs} value={activeTab} onChange={showCardTab} />;
}
