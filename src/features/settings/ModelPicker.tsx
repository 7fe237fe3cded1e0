import { ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactElement, useState } from "react";
import { type ModelRole, PROVIDER_LABELS, parseSlug, toFullSlug } from "../../core/models";
import { useModels } from "../../editor/queries/queries";
import { ModelMenu } from "./ModelMenu";
import styles from "./ModelPicker.module.css";
import { getModelName, getPriceLabel } from "./model-labels";

export interface ModelPickerProps {
  id: string;
  modelRole: ModelRole;
  /** A model slug, or an empty string for the default model. */
  value: string;
  onChange(slug: string): void;
  /** True if the picker sets the default model. An empty `value` then derives it from the connected providers. */
  setsDefault?: boolean;
}

export function ModelPicker({ id, modelRole, value, onChange, setsDefault }: ModelPickerProps): ReactElement {
  const modelList = useModels();
  const [isOpen, setIsOpen] = useState(false);
  const selectedSlug = value.trim() && toFullSlug(value);
  const slug = selectedSlug || modelList?.defaults[modelRole];
  const provider = slug ? parseSlug(slug).provider : "builtin";
  const isDisconnected = modelList && provider !== "builtin" && !modelList.connected.includes(provider);

  function handleSelect(newSlug: string): void {
    setIsOpen(false);
    if (newSlug !== value) onChange(newSlug);
  }

  return (
    // Without `modal`, the scroll lock of an enclosing dialog would block wheel events in the list.
    <Popover.Root modal open={isOpen} onOpenChange={setIsOpen}>
      <Popover.Trigger
        id={id}
        className={`nodrag ${styles.trigger}`}
        title={slug ?? undefined}
        aria-describedby={`${id}-value`}
      >
        <span id={`${id}-value`} className={styles.value}>
          <span className={styles.name}>{slug ? getModelName(slug) : modelList && "No model yet"}</span>
          {slug && !selectedSlug && <span className={styles.hint}>{setsDefault ? "automatic" : "default"}</span>}
          {isDisconnected ? (
            <span className={styles.problem}>{PROVIDER_LABELS[provider]} not connected</span>
          ) : (
            modelList && slug && <span className={styles.price}>{getPriceLabel(slug, modelList)}</span>
          )}
        </span>
        <ChevronDown aria-hidden />
      </Popover.Trigger>
      <Popover.Portal>
        {modelList && (
          <ModelMenu
            modelList={modelList}
            modelRole={modelRole}
            selectedSlug={selectedSlug}
            setsDefault={setsDefault}
            onSelect={handleSelect}
            onClose={() => setIsOpen(false)}
          />
        )}
      </Popover.Portal>
    </Popover.Root>
  );
}
