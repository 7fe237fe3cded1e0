import { Check, CircleDashed, CircleHelp, X } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { AuditCheck } from "../../../core/audit";
import { formatCount } from "../../../core/format";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { startAudit } from "../../../editor/chains/card-actions";
import { Button } from "../../../ui/Button";
import { Disclosure } from "../../../ui/form";
import { Section } from "../../../ui/Section";
import { Spinner } from "../../../ui/status";
import { CHECK_LABELS, isChecking } from "./audit-labels";
import styles from "./Problems.module.css";
import type { PageProblems } from "./page-problems";
import { getPlainMessage } from "./plain-messages";

const FIX_OUTCOMES = {
  fixed: { icon: Check, label: "Fixed" },
  remains: { icon: X, label: "Still there" },
  unknown: { icon: CircleHelp, label: "Not checked" },
};
const MAX_FIX_RESULT_ROWS = 5;

interface AuditProps {
  entry: ChainEntry;
  audit: PageProblems;
}

/** Says why the list of problems may be incomplete, and offers the action that completes it. */
export function AuditNotice({ entry, audit: { status, error, skipped } }: AuditProps): ReactNode {
  if (status === "done" && skipped.length === 0) return null;
  const message = {
    queued: "Checking every width and state…",
    running: "Checking every width and state…",
    unaudited: "This page’s widths, states and contrast have not been checked.",
    failed: `The check failed. ${error}`,
    done: `${formatCount(skipped.length, "check")} did not finish, so there may be more problems.`,
  }[status];
  return (
    <div className={styles.notice}>
      {isChecking(status) && <Spinner />}
      <p role="status">{message}</p>
      {!isChecking(status) && (
        <Button size="small" onClick={() => startAudit(entry)}>
          {status === "unaudited" ? "Check now" : "Try again"}
        </Button>
      )}
    </div>
  );
}

/** Shows what became of the problems that the card was asked to fix, and which others it fixed. */
export function FixResults({ audit: { fixResults, resolvedFindings } }: Pick<AuditProps, "audit">): ReactNode {
  const results =
    fixResults.length > 0 ? fixResults : resolvedFindings.map((finding) => ({ finding, outcome: "fixed" as const }));
  if (results.length === 0) return null;
  const rowsByKey = new Map(results.map((result) => [result.outcome + getPlainMessage(result.finding), result]));
  const list = (
    <ul className={styles.checks}>
      {[...rowsByKey].map(([key, { finding, outcome }]) => {
        const { icon: Icon, label } = FIX_OUTCOMES[outcome];
        return (
          <li key={key} data-outcome={outcome}>
            <Icon aria-hidden />
            <p>
              {label}: <span>{getPlainMessage(finding)}</span>
            </p>
          </li>
        );
      })}
    </ul>
  );
  const fixedCount = results.filter(({ outcome }) => outcome === "fixed").length;
  if (fixResults.length === 0)
    return <Disclosure label={`This card fixed ${formatCount(fixedCount, "problem")}`}>{list}</Disclosure>;
  return (
    <Section title="Asked to fix">
      {rowsByKey.size > MAX_FIX_RESULT_ROWS ? (
        <Disclosure label={`${fixedCount} of ${results.length} fixed`}>{list}</Disclosure>
      ) : (
        list
      )}
    </Section>
  );
}

export function CheckList({ audit: { checked, skipped } }: Pick<AuditProps, "audit">): ReactElement {
  return (
    <Section title="What was checked">
      <ul className={styles.checks}>
        {(Object.keys(CHECK_LABELS) as AuditCheck[]).map((check) => {
          const isChecked = checked.includes(check);
          const reason = skipped.find((skip) => skip.check === check)?.reason;
          return (
            <li key={check} data-outcome={isChecked ? "checked" : "unknown"}>
              {isChecked ? <Check aria-hidden /> : <CircleDashed aria-hidden />}
              <p>
                {CHECK_LABELS[check]}
                {!isChecked && <span>: not checked. {reason}</span>}
              </p>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
