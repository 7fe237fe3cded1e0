import { CircleAlert, Download, Images, TriangleAlert } from "lucide-react";
import { type ReactElement, useMemo } from "react";
import { formatCount, formatSpend, joinLabels } from "../../core/format";
import type { Graph } from "../../core/workflow/graph";
import { hasEnded, type Run } from "../../core/workflow/run";
import { Button } from "../../ui/Button";
import { Badge, EmptyState } from "../../ui/status";
import { downloadZip, removeExtension } from "../results/download-files";
import { STATUS_LABELS } from "../runs/run-labels";
import { OutputTile } from "./OutputTile";
import { ChoicePrompt, SpendLimitPrompt } from "./RunPrompts";
import styles from "./results.module.css";
import { getProgress, listMessages, listOutputs } from "./run-outputs";

const MAX_LISTED_MESSAGES = 8;

interface FormResultsProps {
  run: Run;
  graph: Graph;
  /** The name of the zip. */
  name: string;
  /** With a table, an item of a Fan-out is called a row. */
  hasTable: boolean;
  /** Whether the form's values differ from those of `run`. */
  isOutOfDate: boolean;
}

export function NoResults(): ReactElement {
  return (
    <section className={styles.empty} aria-label="Results">
      <EmptyState icon={Images}>
        Complete the form and press Run. The results appear here, ready to download.
      </EmptyState>
    </section>
  );
}

export function FormResults({ run, graph, name, hasTable, isOutOfDate }: FormResultsProps): ReactElement {
  const outputs = useMemo(() => listOutputs(run, graph), [run, graph]);
  const messages = useMemo(() => listMessages(run, hasTable ? "Row" : "Item"), [run, hasTable]);
  const files = outputs.flatMap(({ asset, name }) => (asset ? { asset, name: removeExtension(name) } : []));
  const isEnded = hasEnded(run.status);
  const isIncomplete = isEnded && run.status !== "done";
  const statusLabel = run.status === "failed" && outputs.length > 0 ? "Partly done" : STATUS_LABELS[run.status];
  return (
    <section className={styles.results} aria-label="Results">
      <header>
        <div>
          <h2>Results</h2>
          <output>
            {joinLabels(statusLabel, files.length > 0 && formatCount(files.length, "file"), formatSpend(run.spend))}
          </output>
          {isOutOfDate && <Badge variant="accent">Out of date</Badge>}
        </div>
        {isEnded && files.length > 1 && (
          <Button
            icon={Download}
            variant={isOutOfDate || isIncomplete ? "plain" : "primary"}
            onClick={() => downloadZip(files, name)}
          >
            Download all
          </Button>
        )}
        {!isEnded && <progress aria-label="Progress" value={getProgress(run)} />}
      </header>
      <div className={styles.body}>
        <SpendLimitPrompt run={run} />
        <ChoicePrompt run={run} />
        {(messages.length > 0 || isIncomplete) && (
          <ul className={styles.messages}>
            {messages.slice(0, MAX_LISTED_MESSAGES).map(({ isError, text }) => (
              <li key={text} data-error={isError}>
                {isError ? <CircleAlert aria-hidden /> : <TriangleAlert aria-hidden />}
                {text}
              </li>
            ))}
            {messages.length > MAX_LISTED_MESSAGES && <li>And {messages.length - MAX_LISTED_MESSAGES} more.</li>}
            {isIncomplete && <li>Run makes only what is missing. Nothing is paid for twice.</li>}
          </ul>
        )}
        <ul className={styles.grid}>
          {outputs.map((output) => (
            <OutputTile key={output.key} output={output} isRow={hasTable} />
          ))}
        </ul>
      </div>
    </section>
  );
}
