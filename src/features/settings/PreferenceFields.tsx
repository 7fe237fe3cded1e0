import { useQuery } from "@tanstack/react-query";
import PQueue from "p-queue";
import { type ReactElement, type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { api } from "../../client/api";
import { type Preferences, preferencesSchema } from "../../core/preferences";
import { queries, queryClient } from "../../editor/queries/queries";
import { Checkbox, Field, Input } from "../../ui/form";
import { showErrorToast } from "../../ui/toast";
import styles from "./Settings.module.css";

const { queryKey } = queries.preferences();
const capSchema = preferencesSchema.shape.cap.def.innerType.shape;

/** Saves run one at a time, so that an older value never overwrites a newer one. */
const saveQueue = new PQueue({ concurrency: 1 });

function savePreferences(preferences: Preferences): void {
  queryClient.setQueryData(queryKey, preferences);
  saveQueue
    .add(() => api.savePreferences({ body: preferences }))
    .catch((error: unknown) => {
      showErrorToast(error);
      return queryClient.invalidateQueries({ queryKey });
    });
}

export function PreferenceFields(): ReactNode {
  const { data: preferences } = useQuery(queries.preferences());
  if (!preferences) return null;
  return (
    <>
      <div className={styles.fieldPair}>
        <CapField
          name="dollars"
          label="Cap in US dollars"
          errorMessage="Enter an amount above 0."
          preferences={preferences}
        />
        <CapField
          name="calls"
          label="Cap in calls"
          errorMessage="Enter a whole number above 0."
          preferences={preferences}
        />
      </div>
      <Checkbox
        checked={preferences.autoReview}
        onChange={(autoReview) => savePreferences({ ...preferences, autoReview })}
      >
        Critique and score each card as soon as it lands
      </Checkbox>
    </>
  );
}

interface CapFieldProps {
  name: keyof Preferences["cap"];
  label: string;
  errorMessage: string;
  preferences: Preferences;
}

function CapField({ name, label, errorMessage, preferences }: CapFieldProps): ReactElement {
  const [inputText, setInputText] = useState<string>();
  const parseValue = (text: string): number | undefined => capSchema[name].safeParse(Number(text)).data;
  const isInvalid = inputText !== undefined && parseValue(inputText) === undefined;
  // A paused run applies a new cap immediately, so an intermediate value, such as "05" while typing "0.8", is not saved.
  const unsavedValue = useRef<number | undefined>(undefined);
  const saveValue = useCallback(() => {
    const current = queryClient.getQueryData(queryKey);
    if (current && unsavedValue.current)
      savePreferences({ ...current, cap: { ...current.cap, [name]: unsavedValue.current } });
    unsavedValue.current = undefined;
  }, [name]);
  // Closing the dialog with Escape fires no blur event.
  useEffect(() => saveValue, [saveValue]);
  return (
    <Field label={label} error={isInvalid ? errorMessage : undefined}>
      {(id) => (
        <Input
          id={id}
          type="number"
          step="any"
          min={0}
          aria-invalid={isInvalid}
          value={inputText ?? preferences.cap[name]}
          onChange={({ target }) => {
            setInputText(target.value);
            unsavedValue.current = parseValue(target.value);
          }}
          onBlur={saveValue}
          onKeyDown={({ key }) => key === "Enter" && saveValue()}
        />
      )}
    </Field>
  );
}
