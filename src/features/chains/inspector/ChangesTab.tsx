import { Maximize2, ScrollText } from "lucide-react";
import type { ReactElement } from "react";
import { formatDuration, formatSpend, joinLabels } from "../../../core/format";
import type { Card } from "../../../core/iteration/chain";
import { parseSlug } from "../../../core/models";
import { openCardDialog } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Section } from "../../../ui/Section";
import { describeChange, isModelGenerated } from "../cards/badges";
import { CodeDiff } from "../dialogs/CodeDiff";
import type { ChainEntryProps } from "../next-step";
import styles from "./Inspector.module.css";

export function ChangesTab({ entry, card }: Pick<ChainEntryProps, "entry"> & { card: Card }): ReactElement {
  const { summary, change, content_changes, timings, spend } = card.artifacts;
  const requestText = [card.settings.request, ...card.settings.comments.map(({ text }) => text)]
    .filter(Boolean)
    .join("\n");
  const recordButton = (
    <Button variant="ghost" size="small" icon={ScrollText} onClick={() => openCardDialog("record", entry)}>
      Prompts and replies
    </Button>
  );
  const enlargeButton = (
    <Button variant="ghost" size="small" icon={Maximize2} onClick={() => openCardDialog("code", entry)}>
      Enlarge
    </Button>
  );
  return (
    <>
      {requestText && (
        <Section title="Asked for">
          <p className={styles.multilineText}>{requestText}</p>
        </Section>
      )}
      <Section title="What changed" accessory={recordButton}>
        <p className={styles.multilineText}>{summary}</p>
        <p className={styles.secondaryText}>
          {joinLabels(
            card.artifacts.agent,
            isModelGenerated(card.artifacts) && parseSlug(card.settings.code_model).model,
            formatDuration(timings.total),
            formatSpend(spend),
          )}
        </p>
      </Section>
      {content_changes && (
        <Section title="Content changed as asked">
          <p className={styles.multilineText}>{content_changes.join("\n")}</p>
        </Section>
      )}
      {card.verdict && (
        <Section title={card.verdict.won ? "Why Auto kept it" : "Why Auto set it aside"}>
          <p className={styles.multilineText}>{card.verdict.reason}</p>
        </Section>
      )}
      <Section
        title={joinLabels("Code", describeChange(change))}
        accessory={change.kind !== "created" && enlargeButton}
      >
        <CodeDiff beforeAssetId={card.page_input} afterAssetId={card.page} />
      </Section>
    </>
  );
}
