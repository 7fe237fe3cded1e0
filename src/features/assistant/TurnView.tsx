import { RotateCw } from "lucide-react";
import type { ReactElement } from "react";
import { formatCount, formatSpend, joinLabels } from "../../core/format";
import type { Change } from "../../core/workflow/change";
import { summarizeDifferences } from "../../editor/history/workflow-diff";
import { showSettings } from "../../editor/session/settings-dialog";
import { Button } from "../../ui/Button";
import { Spinner } from "../../ui/status";
import styles from "./Ask.module.css";
import { applySuggestion, commitChange, sendAssistantRequest, type Turn } from "./conversation";

/** Counts the items in the change itself, because the model's reply may describe it incorrectly. */
function summarizeChange({
  name,
  addNodes,
  updateNodes,
  removeNodes,
  addEdges,
  removeEdges,
  contextBlocks,
}: Change): string {
  const formatItems = ({ length }: unknown[], noun: string, verb: string): string | false =>
    length > 0 && `${formatCount(length, noun)} ${verb}`;
  const summary = joinLabels(
    formatItems(addNodes, "node", "added"),
    formatItems(updateNodes, "node", "changed"),
    formatItems(removeNodes, "node", "removed"),
    formatItems(Object.keys(contextBlocks), "context block", "changed"),
  );
  return summary || formatItems([...addEdges, ...removeEdges], "wire", "changed") || (name ? "Renamed" : "No change");
}

export function TurnView({ turn, isLatest }: { turn: Turn; isLatest: boolean }): ReactElement {
  const { id, request, stopRequest, suggestion, baseline, conflict, failure, toBring } = turn;
  const spend = suggestion?.spend ?? failure?.spend;
  const summary = joinLabels(
    suggestion && toBring && !conflict && summarizeChange(suggestion.change),
    spend && formatSpend(spend),
  );
  return (
    <div className={styles.turn}>
      <p className={styles.request}>{request}</p>
      {stopRequest && (
        <p className={styles.pending}>
          <Spinner /> Working it out…
        </p>
      )}
      {suggestion && <p>{suggestion.reply}</p>}
      {toBring?.map((instruction) => (
        <p key={instruction} className={styles.notice}>
          {instruction}
        </p>
      ))}
      {conflict && <p className={styles.notice}>Your edit was kept: {summarizeDifferences(conflict.currentValues)}.</p>}
      {conflict?.proposedValues.map(({ label, text }) => (
        <blockquote key={label + text} className={styles.proposal}>
          <small className={styles.details}>Ask’s version · {label}</small>
          <p>{text}</p>
        </blockquote>
      ))}
      {failure && <p className={failure.code === "cancelled" ? styles.details : styles.failure}>{failure.message}</p>}
      {summary && <p className={styles.details}>{summary}</p>}
      <div className={styles.actions}>
        {conflict && (
          <Button size="small" onClick={() => commitChange(id, conflict.change)}>
            Use Ask’s version
          </Button>
        )}
        {suggestion && baseline && !toBring && !conflict && (
          <Button size="small" onClick={() => applySuggestion(id, suggestion.change, baseline)}>
            Apply
          </Button>
        )}
        {failure && isLatest && (
          <Button size="small" icon={RotateCw} onClick={() => sendAssistantRequest(request)}>
            Ask again
          </Button>
        )}
        {failure?.code.endsWith("-key") && (
          <Button size="small" onClick={() => showSettings()}>
            Open Settings
          </Button>
        )}
      </div>
    </div>
  );
}
