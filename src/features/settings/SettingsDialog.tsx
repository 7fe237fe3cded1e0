import { useQuery } from "@tanstack/react-query";
import type { ReactElement, ReactNode } from "react";
import { queries } from "../../editor/queries/queries";
import { showSettings, useSandboxWarning } from "../../editor/session/settings-dialog";
import { Dialog } from "../../ui/Dialog";
import { Storage } from "../library/Storage";
import { AgentSetup } from "./AgentSetup";
import { DefaultModels } from "./DefaultModels";
import { PreferenceFields } from "./PreferenceFields";
import { ProviderRow } from "./ProviderRow";
import styles from "./Settings.module.css";

/** The dialog for providers, default models, spending limits and disk usage. */
export function SettingsDialog(): ReactElement {
  const { data: providerList, error } = useQuery(queries.providers());
  const sandboxWarning = useSandboxWarning();
  return (
    <Dialog title="Settings" onClose={() => showSettings(false)}>
      {sandboxWarning && (
        <Section title="Browser sandbox">
          <p>{sandboxWarning}</p>
        </Section>
      )}
      <Section
        title="Providers"
        description="Keys stay on this computer, outside your workspace, and go only to their provider."
      >
        {error && <p className={styles.error}>{error.message}</p>}
        {providerList && (
          <ul className={styles.providers}>
            {providerList.providers.map((state) => (
              <ProviderRow key={state.provider} state={state} />
            ))}
          </ul>
        )}
      </Section>
      {providerList && (
        <Section title="Default models" description="For every node and card that names no model of its own.">
          <DefaultModels defaults={providerList.defaults} />
        </Section>
      )}
      <Section title="Spending" description="A run, or Auto, pauses and asks before it passes either cap.">
        <PreferenceFields />
      </Section>
      <Section title="Agents" description="Let your own AI agent audit and edit pages here, with no API key.">
        <AgentSetup />
      </Section>
      <Section title="Storage">
        <Storage />
      </Section>
    </Dialog>
  );
}

function Section({
  title,
  description,
  children,
}: {
  title: string;
  description?: string;
  children: ReactNode;
}): ReactElement {
  return (
    <section className={styles.section}>
      <div>
        <h3>{title}</h3>
        {description && <p className={styles.secondaryText}>{description}</p>}
      </div>
      {children}
    </section>
  );
}
