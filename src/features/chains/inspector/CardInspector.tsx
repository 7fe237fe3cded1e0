import { Columns2, Maximize2, RefreshCw, Square } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { cancelJob, renameCard } from "../../../editor/chains/card-actions";
import { openCardDialog, openPageView } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Panel } from "../../../ui/Panel";
import { createImageDropHandlers } from "../attachments";
import { CardMenu } from "../cards/CardMenu";
import { type ChainEntryProps, useCostEstimate, useNextStep } from "../next-step";
import { useSelectedEntry } from "../selected-entry";
import { CardTabs } from "./CardTabs";
import styles from "./Inspector.module.css";

function CardNameInput({ entry: { card, index, title } }: Pick<ChainEntryProps, "entry">): ReactNode {
  if (!card) return title;
  return (
    <input
      key={card.name}
      className={styles.nameInput}
      aria-label="Name of the card"
      title={`${title}. Type to rename it.`}
      maxLength={200}
      defaultValue={title}
      placeholder={`Card ${index + 1}`}
      onFocus={(event) => event.target.select()}
      onBlur={({ target: { value } }) => value !== title && renameCard(card.chain_id, card.id, value)}
      onKeyDown={({ key, currentTarget: input }) => {
        if (key === "Escape") input.value = title;
        if (key === "Enter" || key === "Escape") input.blur();
      }}
    />
  );
}

function CardInspectorPanel(props: ChainEntryProps): ReactElement {
  const { chain, entry } = props;
  const step = useNextStep(props);
  const costEstimate = useCostEstimate(step.settings);
  const actions = entry.page && (
    <>
      <Button
        variant="ghost"
        icon={Columns2}
        aria-label="Compare"
        title="Compare"
        onClick={() => openCardDialog("compare", entry)}
      >
        <span className={styles.buttonLabel}>Compare</span>
      </Button>
      <Button
        variant="ghost"
        icon={Maximize2}
        aria-label="Open"
        title="Open the page view"
        onClick={() => openPageView(entry)}
      >
        <span className={styles.buttonLabel}>Open</span>
      </Button>
      <CardMenu {...props} isSmall />
    </>
  );
  const footer = (
    <>
      <Button
        variant="primary"
        size="large"
        className={styles.iterateButton}
        icon={RefreshCw}
        detail={step.isBuiltin ? "free" : costEstimate}
        disabled={step.isBusy || (step.isBuiltin && !entry.page)}
        onClick={step.startIteration}
      >
        {entry.page ? "Iterate" : "Write it"}
      </Button>
      {chain.job ? (
        <Button size="large" icon={Square} onClick={() => cancelJob(chain)}>
          Stop
        </Button>
      ) : (
        !step.isBuiltin && (
          <Button size="large" onClick={() => openCardDialog("takes", entry)}>
            3 takes
          </Button>
        )
      )}
    </>
  );
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Mod+Enter iterates from any nested control
    <div
      className={styles.inspector}
      data-long-title={entry.title.length > 8}
      onKeyDown={step.handleKeyDown}
      {...createImageDropHandlers(step)}
    >
      <Panel title={<CardNameInput entry={entry} />} actions={actions} footer={footer}>
        <CardTabs {...props} step={step} />
      </Panel>
    </div>
  );
}

/** The inspector panel of the selected card. */
export function CardInspector(): ReactNode {
  const selection = useSelectedEntry();
  return selection && <CardInspectorPanel key={selection.entry.id} {...selection} />;
}
