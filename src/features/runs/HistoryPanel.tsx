import { History } from "lucide-react";
import type { ReactElement } from "react";
import { formatRelativeTime } from "../../core/format";
import { useRuns } from "../../editor/results/result-queries";
import { useView } from "../../editor/session/view";
import { Button } from "../../ui/Button";
import { Disclosure } from "../../ui/form";
import { Panel } from "../../ui/Panel";
import { PanelTabs } from "../../ui/PanelTabs";
import { Badge, EmptyState } from "../../ui/status";
import { RemovedNodes } from "../library/RemovedNodes";
import { Versions } from "../library/Versions";
import { describeRun, STATUS_LABELS } from "./run-labels";
import styles from "./runs.module.css";
import { Timeline } from "./Timeline";

const STATUS_TONES = {
  done: "success",
  failed: "danger",
  running: "accent",
  waiting: "accent",
  cancelled: "neutral",
  interrupted: "neutral",
} as const;

function RunList(): ReactElement {
  const { entries, loadMore } = useRuns();
  if (entries?.length === 0)
    return <EmptyState icon={History}>Each run is listed here, with what it took and what it cost.</EmptyState>;
  return (
    <>
      {entries?.map((run) => (
        <Disclosure
          key={run.id}
          label={
            <span className={styles.entry}>
              <time title={new Date(run.startedAt).toLocaleString()}>{formatRelativeTime(run.startedAt)}</time>
              <Badge variant={STATUS_TONES[run.status]}>{STATUS_LABELS[run.status]}</Badge>
              <small>{describeRun(run)}</small>
            </span>
          }
        >
          <div>
            {run.error && <p className={styles.errorMessage}>{run.error.message}</p>}
            <Timeline run={run} />
          </div>
        </Disclosure>
      ))}
      {loadMore && <Button onClick={loadMore}>Show older</Button>}
    </>
  );
}

/** The side panel that lists earlier runs, versions and removed nodes. */
export function HistoryPanel(): ReactElement {
  const tab = useView((view) => view.historyTab);
  return (
    <Panel title="History">
      <PanelTabs
        tabs={{ Runs: <RunList />, Versions: <Versions />, Removed: <RemovedNodes /> }}
        value={tab}
        onChange={(historyTab) => useView.setState({ historyTab })}
      />
    </Panel>
  );
}
