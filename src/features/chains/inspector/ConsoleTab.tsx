import { SquareTerminal } from "lucide-react";
import type { ReactElement } from "react";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { Disclosure } from "../../../ui/form";
import { EmptyState } from "../../../ui/status";
import styles from "./Inspector.module.css";

function LogLines({ lines }: { lines: string[] }): ReactElement {
  return (
    <ol className={styles.logList}>
      {lines.map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: `lines` can contain duplicates, and their order never changes
        <li key={index} data-level={/^\[(error|warn)/.exec(line)?.[1]}>
          {line}
        </li>
      ))}
    </ol>
  );
}

export function ConsoleTab({ entry: { capture, card, path } }: { entry: ChainEntry }): ReactElement {
  const parentLogs = card?.path === path ? card.artifacts.console_logs : [];
  if (!capture) return <EmptyState icon={SquareTerminal}>The page has not been rendered yet.</EmptyState>;
  return (
    <>
      {capture.console_logs.length > 0 ? (
        <LogLines lines={capture.console_logs} />
      ) : (
        <EmptyState icon={SquareTerminal}>This page logged nothing and threw no errors.</EmptyState>
      )}
      {capture.notes.map((captureNote) => (
        <p key={captureNote} className={styles.secondaryText}>
          {captureNote}
        </p>
      ))}
      {parentLogs.length > 0 && (
        <Disclosure label="What the page before it logged">
          <LogLines lines={parentLogs} />
        </Disclosure>
      )}
    </>
  );
}
