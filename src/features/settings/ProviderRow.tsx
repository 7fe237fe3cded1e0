import { useMutation } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { type ReactElement, useRef, useState } from "react";
import { api } from "../../client/api";
import { PROVIDER_LABELS, type ProviderState, SOURCE_LABELS } from "../../core/models";
import { Button } from "../../ui/Button";
import { Spinner } from "../../ui/status";
import { showErrorToast, showToast } from "../../ui/toast";
import { ProviderForm } from "./ProviderForm";
import styles from "./Settings.module.css";

const PROVIDER_DESCRIPTIONS = {
  openai: "GPT for pages and text, GPT Image for images",
  gemini: "Gemini for pages and text, Nano Banana for images",
  openrouter: "Many makers’ models with one key",
  anthropic: "Claude for pages and text",
  fal: "Background removal, upscaling and FLUX",
  local: "Ollama, LM Studio or llama.cpp",
};

function describeProvider({ provider, source, variable, address }: ProviderState): string {
  if (!source) return PROVIDER_DESCRIPTIONS[provider];
  if (source !== "settings") return `${variable} in ${SOURCE_LABELS[source]}${address ? `, at ${address}` : ""}`;
  return provider === "local" ? (address ?? "") : `Key saved in Settings${address ? `, for ${address}` : ""}`;
}

export function ProviderRow({ state }: { state: ProviderState }): ReactElement {
  const { provider, source, problem } = state;
  const label = PROVIDER_LABELS[provider];
  const [isEditing, setIsEditing] = useState(false);
  const toggleButtonRef = useRef<HTMLButtonElement>(null);
  const testMutation = useMutation({ mutationFn: () => api.testProvider({ provider }), onError: showErrorToast });
  const testResult = problem ? { ok: false, message: problem } : testMutation.data;
  const actionLabel = source ? "Change" : "Connect";

  function closeForm(): void {
    setIsEditing(false);
    toggleButtonRef.current?.focus();
  }

  async function removeProvider(): Promise<void> {
    await api.removeProvider({ provider });
    testMutation.reset();
    closeForm();
    showToast(`${label} is no longer connected.`);
  }

  return (
    <li aria-label={label}>
      <div className={styles.row}>
        <span className={styles.statusIndicator} data-state={source && (testResult?.ok === false ? "danger" : "set")} />
        <div className={styles.description}>
          <h4>{label}</h4>
          <p className={styles.secondaryText}>{describeProvider(state)}</p>
        </div>
        {source && (
          <Button aria-label={`Test ${label}`} onClick={() => testMutation.mutate()}>
            Test
          </Button>
        )}
        {(!source || source === "settings") && (
          <Button
            ref={toggleButtonRef}
            aria-label={`${actionLabel} ${label}`}
            aria-expanded={isEditing}
            onClick={() => setIsEditing(!isEditing)}
          >
            {actionLabel}
          </Button>
        )}
      </div>
      <output className={styles.testResult} data-ok={testResult?.ok}>
        {testMutation.isPending ? (
          <>
            <Spinner /> Testing…
          </>
        ) : (
          testResult && (
            <>
              {testResult.ok && <Check aria-hidden />}
              {testResult.message}
            </>
          )
        )}
      </output>
      {isEditing && (
        <ProviderForm
          state={state}
          onCancel={closeForm}
          onRemove={() => removeProvider().catch(showErrorToast)}
          onSaved={() => {
            closeForm();
            testMutation.mutate();
          }}
        />
      )}
    </li>
  );
}
