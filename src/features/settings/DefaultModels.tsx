import type { ReactElement } from "react";
import { api } from "../../client/api";
import { MODEL_ROLES, type ModelRole, type ProviderList, SOURCE_LABELS } from "../../core/models";
import { Field, Input } from "../../ui/form";
import { showErrorToast } from "../../ui/toast";
import { ModelPicker } from "./ModelPicker";
import styles from "./Settings.module.css";

const ROLE_LABELS: Record<ModelRole, string> = {
  code: "Code",
  vision: "Vision",
  text: "Text and Ask",
  image: "Images",
};

export function DefaultModels({ defaults }: Pick<ProviderList, "defaults">): ReactElement {
  return (
    <div className={styles.fieldGrid}>
      {MODEL_ROLES.map((role) => {
        const { slug, source, variable } = defaults[role];
        const isReadOnly = source && source !== "settings";
        return (
          <Field
            key={role}
            label={ROLE_LABELS[role]}
            help={isReadOnly ? `Set by ${variable} in ${SOURCE_LABELS[source]}.` : undefined}
          >
            {(id) =>
              isReadOnly ? (
                <Input id={id} readOnly value={slug ?? ""} />
              ) : (
                <ModelPicker
                  id={id}
                  modelRole={role}
                  value={(source && slug) ?? ""}
                  setsDefault
                  onChange={(newSlug) => api.setDefaultModel({ role, body: { slug: newSlug } }).catch(showErrorToast)}
                />
              )
            }
          </Field>
        );
      })}
    </div>
  );
}
