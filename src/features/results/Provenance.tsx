import { Fragment, type ReactElement } from "react";
import { formatDuration, formatRelativeTime, formatSpend } from "../../core/format";
import { NO_SPEND } from "../../core/models";
import type { Json, Value } from "../../core/values";
import { getFieldHints } from "../../core/workflow/fields";
import type { NodeDefinition } from "../../core/workflow/node-definition";
import type { Result, Step } from "../../core/workflow/run";
import { useGraphNode } from "../../editor/document/document";
import { useResult } from "../../editor/results/result-queries";
import styles from "./Provenance.module.css";
import { summarizeJson } from "./ValueLines";

const HIDDEN_WIDGETS = new Set(["model", "schema", "items", "images", "page", "crop", "mask", "layers", "template"]);

function formatSettings(definition: NodeDefinition, params: Record<string, unknown>): [string, string][] {
  return getFieldHints(definition.params).flatMap(([name, hint]): [string, string][] => {
    const value = params[name] as Json | undefined;
    if (
      value === undefined ||
      hint.templateMode === "prompt" ||
      HIDDEN_WIDGETS.has(hint.widget) ||
      hint.isVisible?.(params) === false
    )
      return [];
    const text =
      typeof value === "boolean" ? (value ? "Yes" : "No") : (hint.options?.[String(value)] ?? summarizeJson(value));
    return [[hint.label, hint.unit ? `${text} ${hint.unit}` : text]];
  });
}

/** Lists the prompt and settings that produced `source`, which may differ from the node's current parameters. */
export function Provenance({ source, output }: { source?: Result | Step; output?: Value | null }): ReactElement {
  const definition = useGraphNode(source?.nodeId ?? "")?.definition;
  const result = useResult(source);
  const step = source && "status" in source && !source.cached ? source : undefined;
  const { prompt, model, reply } = source?.details ?? {};
  const properties = [
    ["Size", output?.type === "image" && `${output.width} × ${output.height} px`],
    ["Model", model],
    ...(definition && result ? formatSettings(definition, result.params) : []),
    ["Cost", formatSpend(result?.spend ?? NO_SPEND)],
    ["Duration", step?.startedAt && step.endedAt && formatDuration(step.endedAt - step.startedAt)],
    ["Created", result && formatRelativeTime(result.createdAt)],
  ].filter(([, text]) => text);
  return (
    <dl className={styles.properties}>
      {properties.map(([label, text]) => (
        <Fragment key={`${label} ${text}`}>
          <dt>{label}</dt>
          <dd>{text}</dd>
        </Fragment>
      ))}
      {Object.entries({ "What the model answered": reply, "What the model read": prompt }).map(
        ([label, text]) =>
          text && (
            <Fragment key={label}>
              <dt className={styles.sectionLabel}>{label}</dt>
              <dd className={styles.sectionText}>{text}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
