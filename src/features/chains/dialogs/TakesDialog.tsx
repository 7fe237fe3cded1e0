import { Minus, Plus, RefreshCw } from "lucide-react";
import { type ReactElement, useState } from "react";
import { formatCount } from "../../../core/format";
import { startIteration } from "../../../editor/chains/card-actions";
import { closeCardDialog } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Dialog } from "../../../ui/Dialog";
import { Field } from "../../../ui/form";
import { ModelPicker } from "../../settings/ModelPicker";
import { type ChainEntryProps, useCostEstimate, useNextStep } from "../next-step";
import styles from "./Dialogs.module.css";

const MAX_TAKE_COUNT = 8;

export function TakesDialog({ chain, entry }: ChainEntryProps): ReactElement {
  const { settings, isBusy } = useNextStep({ chain, entry });
  const [codeModels, setCodeModels] = useState<string[]>(Array(3).fill(settings.code_model));
  const costEstimate = useCostEstimate(settings, codeModels);

  function startTakes(): void {
    closeCardDialog();
    // A take without `code_model` uses the card's model, even if that setting is changed before "Try again".
    const takes = codeModels.map((code_model) => (code_model === settings.code_model ? {} : { code_model }));
    void startIteration(chain, entry, takes);
  }

  return (
    <Dialog title={`Several takes from ${entry.title}`} onClose={closeCardDialog}>
      <div className={styles.form}>
        <p>
          The same step, several times at once. The first to finish joins the chain, and its arrows lead to the others.
        </p>
        <div className={styles.fieldGrid}>
          {codeModels.map((model, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a take is identified by its index
            <Field key={index} label={`Code model of take ${index + 1}`}>
              {(id) => (
                <ModelPicker
                  id={id}
                  modelRole="code"
                  value={model}
                  onChange={(slug) => setCodeModels(codeModels.with(index, slug))}
                />
              )}
            </Field>
          ))}
        </div>
        <div className={styles.footer}>
          <Button icon={Minus} disabled={codeModels.length <= 2} onClick={() => setCodeModels(codeModels.slice(0, -1))}>
            Fewer
          </Button>
          <Button
            icon={Plus}
            disabled={codeModels.length >= MAX_TAKE_COUNT}
            onClick={() => setCodeModels([...codeModels, settings.code_model])}
          >
            More
          </Button>
          <p />
          <Button
            variant="primary"
            icon={RefreshCw}
            detail={costEstimate}
            disabled={isBusy}
            data-autofocus
            onClick={startTakes}
          >
            Make {formatCount(codeModels.length, "take")}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
