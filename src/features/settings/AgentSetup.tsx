import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../client/api";
import { AGENT_CLIENTS, type AgentClient, getClientSetup } from "../../core/agents/client-setup";
import { formatCount, formatDollars } from "../../core/format";
import { queries } from "../../editor/queries/queries";
import { Button } from "../../ui/Button";
import { copyText } from "../../ui/clipboard";
import { Field, Input, SegmentedControl } from "../../ui/form";
import { showErrorToast } from "../../ui/toast";
import styles from "./AgentSetup.module.css";
import settingsStyles from "./Settings.module.css";

/** The lines that connect each MCP client to this workspace, and what agents have spent. */
export function AgentSetup(): ReactNode {
  const { data: launch } = useQuery(queries.agentLaunch());
  const [client, setClient] = useState<AgentClient>("claudeCode");
  const [root, setRoot] = useState("");
  if (!launch) return null;
  const { instruction, text } = getClientSetup(client, launch, root.trim() || undefined);
  return (
    <>
      <SegmentedControl label="Agent" options={AGENT_CLIENTS} value={client} onChange={setClient} />
      {client === "claudeDesktop" && (
        <Field label="Full path of the folder that Claude may use">
          {(id) => (
            <Input
              id={id}
              value={root}
              placeholder={launch.defaultRoot}
              onChange={({ target }) => setRoot(target.value)}
            />
          )}
        </Field>
      )}
      <div className={styles.row}>
        <p>{instruction}</p>
        <Button size="small" icon={Copy} onClick={() => copyText(text)}>
          Copy
        </Button>
      </div>
      <pre className={styles.setupText}>
        {Array.from(text.matchAll(/--\w+|[^-]+|-/g), ({ 0: part, index }) =>
          part.startsWith("--") ? <span key={index}>{part}</span> : part,
        )}
      </pre>
      <AgentSpend />
    </>
  );
}

function AgentSpend(): ReactNode {
  const { data: spend, refetch } = useQuery(queries.agentSpend());
  const { data: preferences } = useQuery(queries.preferences());
  if (!spend || !preferences) return null;
  const { cap } = preferences;
  return (
    <div className={styles.row}>
      <p className={settingsStyles.secondaryText}>
        Agents share one spending cap. They have used {formatDollars(spend.dollars)} of {formatDollars(cap.dollars)},
        and {spend.calls} of {formatCount(cap.calls, "call")}.
      </p>
      {spend.calls > 0 && (
        <Button size="small" onClick={() => api.resetAgentSpend().then(() => refetch(), showErrorToast)}>
          Reset to zero
        </Button>
      )}
    </div>
  );
}
