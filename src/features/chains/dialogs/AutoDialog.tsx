import { type FormEvent, type ReactElement, useState } from "react";
import { startAuto } from "../../../editor/chains/card-actions";
import { closeCardDialog, selectNodes, useView } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Dialog } from "../../../ui/Dialog";
import { Field, Input } from "../../../ui/form";
import { BUILTIN_DESCRIPTION } from "../cards/ConnectModelButton";
import { type ChainEntryProps, useCostEstimate, useNextStep } from "../next-step";
import styles from "./Dialogs.module.css";

export function AutoDialog({ chain, entry }: ChainEntryProps): ReactElement {
  const step = useNextStep({ chain, entry });
  const [maxRounds, setMaxRounds] = useState("5");
  const [targetScore, setTargetScore] = useState("90");
  const costEstimate = useCostEstimate(step.settings);
  const hasRequest = !step.isBuiltin && (step.settings.request.trim() !== "" || step.settings.comments.length > 0);

  function handleSubmit(event: FormEvent): void {
    event.preventDefault();
    closeCardDialog();
    if (!useView.getState().pageView) selectNodes([chain.nodeId]);
    void startAuto(chain, entry.path, {
      rounds: Number(maxRounds),
      targetScore: targetScore ? Number(targetScore) : undefined,
    });
  }

  return (
    <Dialog title={`Auto, from “${entry.title}”`} onClose={closeCardDialog}>
      <form className={styles.form} onSubmit={handleSubmit}>
        <p>
          {step.isBuiltin
            ? BUILTIN_DESCRIPTION
            : "Each round’s page is compared with the best so far, and only a winner joins the chain. The others are set aside as takes. Auto also stops after two rounds without gain, and asks before it passes your spending cap."}
        </p>
        {hasRequest && <p>It begins with what you have asked of this card, and goes on from the critique.</p>}
        <div className={styles.fieldGrid}>
          <Field label="Stop at score" help="Leave empty for no target.">
            {(id) => (
              <Input
                id={id}
                type="number"
                min={0}
                max={100}
                value={targetScore}
                onChange={(event) => setTargetScore(event.target.value)}
              />
            )}
          </Field>
          <Field label="Maximum rounds" help={costEstimate && `Each: ${costEstimate}, and the comparison.`}>
            {(id) => (
              <Input
                id={id}
                type="number"
                min={1}
                max={100}
                required
                value={maxRounds}
                onChange={(event) => setMaxRounds(event.target.value)}
              />
            )}
          </Field>
        </div>
        <Button type="submit" variant="primary" size="large" disabled={step.isBusy} data-autofocus>
          Start Auto
        </Button>
      </form>
    </Dialog>
  );
}
