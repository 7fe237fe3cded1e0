import { useEffect, useMemo, useState } from "react";
import { useStore } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { createStore } from "zustand/vanilla";
import type { AssetRef, Json } from "../../core/values";
import type { InputValues } from "../../core/workflow/run";
import { isDeepEqual } from "../../editor/document/structural-sharing";
import { showToast } from "../../ui/toast";
import { type FormField, removeSamplePhotos } from "./form-fields";

export interface FormValues {
  /** The values that differ from the workflow's. They are the `inputs` of a run. */
  inputs: InputValues;
  getValue(field: FormField): unknown;
  /** `update` receives the current value, which may have changed during an upload. */
  updateValue<Value>(field: FormField, update: (value: Value) => unknown): void;
  resetValues(): void;
}

/** Holds the values of the form of `workflowId` in `localStorage`, so that they survive a reload and all tabs share them. */
export function useFormValues(workflowId: string, fields: FormField[]): FormValues {
  const [store] = useState(() =>
    createStore(
      persist((): InputValues => ({}), {
        name: `burnish.form.${workflowId}`,
        storage: createJSONStorage(() => localStorage),
        merge: (persistedValues) => (persistedValues ?? {}) as InputValues,
      }),
    ),
  );
  // Each tab writes all values at once, so it must take over those of another tab first.
  useEffect(() => {
    const abortController = new AbortController();
    const { getOptions, rehydrate } = store.persist;
    addEventListener("storage", ({ key }) => key === getOptions().name && rehydrate(), abortController);
    return () => abortController.abort();
  }, [store]);
  const storedValues = useStore(store);
  const { fieldValues, inputs } = useMemo(() => {
    const entries = fields.map((field) => [field, readEffectiveValue(storedValues, field, fields)] as const);
    const changedEntries = entries.filter(([field, value]) => !isDeepEqual(value, field.defaultValue));
    const inputs = Object.fromEntries(changedEntries.map(([{ input }, value]) => [input.name, value ?? null]));
    return { fieldValues: new Map(entries), inputs };
  }, [fields, storedValues]);

  function setValues(values: InputValues): void {
    try {
      store.setState(values, true);
    } catch {
      showToast("The browser’s storage is full, so these values will be lost if you reload the page.");
    }
  }

  return {
    inputs,
    getValue: (field) => fieldValues.get(field),
    updateValue: (field, update) => {
      const values = store.getState();
      setValues({ ...values, [getStorageKey(field)]: update(readValue(values, field) as never) ?? null });
    },
    resetValues: () => {
      setValues({});
      const restoreValues = (): void => setValues({ ...storedValues, ...store.getState() });
      showToast("The form has its original values again.", { label: "Undo", onClick: restoreValues });
    },
  };
}

/** A value is stored by its field, because an input can be renamed, or its name reused for a field of another type. */
function getStorageKey({ node, input }: FormField): string {
  return JSON.stringify([node.id, node.node.type, input.field]);
}

/** A stored null means that the field was cleared. */
function readValue(values: InputValues, field: FormField): unknown {
  const value = values[getStorageKey(field)];
  return value === undefined ? field.defaultValue : (value ?? undefined);
}

function readEffectiveValue(values: InputValues, field: FormField, fields: FormField[]): unknown {
  const value = readValue(values, field);
  const listField = fields.find(({ photoInputName }) => photoInputName === field.input.name);
  return listField
    ? removeSamplePhotos(value as AssetRef[], field, listField, readValue(values, listField) as Json[])
    : value;
}
