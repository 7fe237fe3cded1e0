import { useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { formatCount, formatDuration, formatSpend, joinLabels } from "../../../core/format";
import type { Card } from "../../../core/iteration/chain";
import type { CallRecord } from "../../../core/iteration/record";
import { costToSpend } from "../../../core/models";
import { queries } from "../../../editor/queries/queries";
import { closeCardDialog } from "../../../editor/session/view";
import { Dialog } from "../../../ui/Dialog";
import { Disclosure } from "../../../ui/form";
import { EmptyState } from "../../../ui/status";
import type { ChainEntryProps } from "../next-step";
import styles from "./Dialogs.module.css";

const PURPOSE_LABELS: Record<CallRecord["purpose"], string> = {
  vision: "Critique",
  code: "Code",
  repair: "Repair",
  check: "Content check",
  compare: "Comparison",
};

function RawText({ text }: { text: string }): ReactElement {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable for keyboard users
    <pre className={styles.rawText} tabIndex={0}>
      {text || "(empty)"}
    </pre>
  );
}

function CallDetails({ call }: { call: CallRecord }): ReactElement {
  const {
    purpose,
    model,
    usage,
    ms: durationMs,
    images: imageCount,
    reused: isReused,
    rejected: rejectionReason,
  } = call;
  return (
    <li className={styles.callRecord}>
      <h3>{joinLabels(PURPOSE_LABELS[purpose], model)}</h3>
      <p>
        {joinLabels(
          formatDuration(durationMs),
          `${formatCount(usage.inputTokens, "token")} in, ${usage.outputTokens.toLocaleString("en")} out`,
          imageCount > 0 && formatCount(imageCount, "image"),
          formatSpend(costToSpend(usage.cost)),
          isReused && "paid for earlier",
        )}
      </p>
      {rejectionReason && <p className={styles.rejectionReason}>Rejected: {rejectionReason}</p>}
      <Disclosure label="System prompt">
        <RawText text={call.system} />
      </Disclosure>
      <Disclosure label="Prompt">
        <RawText text={call.prompt} />
      </Disclosure>
      {rejectionReason ? (
        <RawText text={call.reply} />
      ) : (
        <Disclosure label="Raw reply">
          <RawText text={call.reply} />
        </Disclosure>
      )}
    </li>
  );
}

/** Lists `calls` with their unmodified prompts and replies. */
function CallList({ calls }: { calls: CallRecord[] }): ReactElement {
  if (calls.length === 0) return <p className={styles.caption}>No model was called.</p>;
  return (
    <ol>
      {calls.map((call, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the order of `calls` never changes
        <CallDetails key={index} call={call} />
      ))}
    </ol>
  );
}

function IterationRecord({ card }: { card: Card }): ReactElement {
  const { data: calls, error } = useQuery(queries.cardCalls(card.id));
  if (!calls) return <EmptyState>{error?.message ?? "Loading…"}</EmptyState>;
  const { timings, spend } = card.artifacts;
  const tokenCount = calls.reduce(
    (sum, { usage, reused: isReused }) => sum + (isReused ? 0 : usage.inputTokens + usage.outputTokens),
    0,
  );
  const statistics = {
    Time: formatDuration(timings.total),
    Rendering: formatDuration(timings.render),
    Critique: formatDuration(timings.vision),
    Code: formatDuration(timings.code),
    Tokens: tokenCount.toLocaleString("en"),
    Cost: formatSpend(spend) || "free",
  };
  const settingTexts = Object.entries(card.settings).flatMap(([name, value]) =>
    value?.length ? [`${name}\n${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`] : [],
  );
  return (
    <>
      <dl className={styles.statistics}>
        {Object.entries(statistics).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <Disclosure label="The settings it was made with">
        <RawText text={settingTexts.join("\n\n")} />
      </Disclosure>
      <CallList calls={[...calls, ...(card.verdict?.calls ?? [])]} />
    </>
  );
}

export function RecordDialog({
  chain,
  entry,
  showsFailure,
}: ChainEntryProps & { showsFailure: boolean }): ReactElement {
  const { failure } = chain;
  return (
    <Dialog
      title={showsFailure ? "Why the step failed" : `How ${entry.title} was made`}
      size="wide"
      onClose={closeCardDialog}
    >
      {showsFailure
        ? failure && (
            <>
              <p>{failure.message}</p>
              <CallList calls={failure.calls} />
            </>
          )
        : entry.card && <IterationRecord card={entry.card} />}
    </Dialog>
  );
}
