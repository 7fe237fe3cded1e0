import { Pin, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useGraphNode } from "../../editor/document/document";
import { getNodeResults, usePinned, useResults } from "../../editor/results/result-store";
import { pinNode, runFrom } from "../../editor/results/run-actions";
import { useView } from "../../editor/session/view";
import { Button, IconButton } from "../../ui/Button";
import { Panel } from "../../ui/Panel";
import { PanelTabs } from "../../ui/PanelTabs";
import { Tooltip } from "../../ui/Tooltip";
import { ChainHistory } from "../chains/ChainHistory";
import { HistoryTab } from "./HistoryTab";
import { EditLayoutButton } from "./layout-editor/EditLayoutButton";
import { ResultTab } from "./ResultTab";
import { SettingsTab } from "./SettingsTab";

function PinButton({ id }: { id: string }): ReactNode {
  const isPinned = usePinned(id);
  const hasResult = useResults((state) => getNodeResults(state, id).steps.some((step) => step.status === "done"));
  return (
    <IconButton
      icon={Pin}
      label={isPinned ? "Unpin this result" : "Pin this result against changes upstream"}
      aria-pressed={isPinned}
      disabled={!isPinned && !hasResult}
      onClick={() => pinNode(id, !isPinned)}
    />
  );
}

export function NodeInspector({ id }: { id: string }): ReactNode {
  const node = useGraphNode(id);
  const tab = useView((view) => view.nodeTab);
  if (!node) return null;
  const { definition } = node;
  const isUserInput = definition?.family === "input" || definition?.view === "blocks";
  const hasHistory = definition && !isUserInput && definition.view !== "count" && !definition.alwaysRuns;

  const tabs: Record<string, ReactNode> = {
    Settings: (
      <>
        <EditLayoutButton node={node} />
        <SettingsTab node={node} />
      </>
    ),
  };
  if (!isUserInput) tabs.Result = <ResultTab node={node} />;
  if (hasHistory) tabs.History = <HistoryTab node={node} />;
  if (definition?.view === "chain") tabs.History = <ChainHistory id={id} />;

  const actions = definition && !isUserInput && (
    <>
      {hasHistory && <PinButton id={id} />}
      <Tooltip text="Run this node again, and then the nodes after it">
        <Button variant="ghost" size="small" icon={Play} onClick={() => runFrom(id)}>
          Run from here
        </Button>
      </Tooltip>
    </>
  );
  return (
    <Panel title={<span title={node.title}>{node.title}</span>} actions={actions}>
      <PanelTabs tabs={tabs} value={tab} onChange={(nodeTab) => useView.setState({ nodeTab })} />
    </Panel>
  );
}
