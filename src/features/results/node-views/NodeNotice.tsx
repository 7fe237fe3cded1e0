import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { parseSlug } from "../../../core/models";
import type { GraphNode } from "../../../core/workflow/graph-node";
import type { Step } from "../../../core/workflow/run";
import { useModels } from "../../../editor/queries/queries";
import { useNodeProblems, useSteps } from "../../../editor/results/result-store";
import { formatStepName } from "../cells";
import { findField } from "../node-fields";
import { OpenSettingsButton, StepErrorAction } from "../StepErrorAction";
import styles from "./body.module.css";
import { getFirstSentence } from "./StepPlaceholder";

const TONE_ICONS = { hint: Info, warning: TriangleAlert, error: CircleAlert };

interface NoticeProps {
  tone: keyof typeof TONE_ICONS;
  action?: ReactNode;
  children: string;
}

export function Notice({ tone, action, children }: NoticeProps): ReactElement {
  const Icon = TONE_ICONS[tone];
  return (
    <div className={styles.notice} data-tone={tone}>
      <Icon aria-hidden />
      <p title={children}>{children}</p>
      {action}
    </div>
  );
}

export function getFlags(node: GraphNode, steps: readonly Step[]): string[] {
  return steps.flatMap(({ path, details }) =>
    (details?.flags ?? []).map((flag) => (path.length > 0 ? `${formatStepName(node, path)}: ${flag}` : flag)),
  );
}

/** Renders a button that opens Settings, unless the provider of the model `slug` is already connected. */
function ConnectModelButton({ slug }: { slug: string }): ReactNode {
  const connectedProviders = useModels()?.connected;
  if (slug && connectedProviders?.includes(parseSlug(slug).provider)) return null;
  return <OpenSettingsButton>Connect a model…</OpenSettingsButton>;
}

interface NodeNoticeProps {
  node: GraphNode;
  /** True if the node's body has no cells that can display a failed step. */
  showsFailures: boolean;
}

/** Shows the node's most important message: a blocking problem, or else a failed step, or else a warning. */
export function NodeNotice({ node, showsFailures }: NodeNoticeProps): ReactNode {
  const problems = useNodeProblems(node.id);
  const steps = useSteps(node.id);
  const problem = problems.find(({ level }) => level !== "warning");
  // The placeholder of an empty input node already says what to enter.
  if (problem && node.definition?.family === "input" && !problem.field) return null;
  if (problem) {
    const [modelField] = findField(node, (hint, name) => hint.widget === "model" && name === problem.field) ?? [];
    return (
      <Notice
        tone={problem.level === "setup" ? "hint" : "error"}
        action={modelField && <ConnectModelButton slug={String(node.params[modelField])} />}
      >
        {modelField ? getFirstSentence(problem.message) : problem.message}
      </Notice>
    );
  }

  const failedStep = showsFailures && steps.find(({ status }) => status === "failed");
  if (failedStep) {
    return (
      <Notice tone="error" action={<StepErrorAction step={failedStep} />}>
        {failedStep.error?.message ?? "Failed."}
      </Notice>
    );
  }
  // A node that collects branches shows the failed ones in its progress bar, so omit its flags.
  const collectsBranches = node.definition?.view === "count" && node.inputs.some((port) => port.acceptsFailures);
  const [warning, ...otherWarnings] = [
    ...(collectsBranches ? [] : getFlags(node, steps)),
    ...problems.map(({ message }) => message),
  ];
  return (
    warning && (
      <Notice tone="warning">{otherWarnings.length > 0 ? `${warning} (+${otherWarnings.length})` : warning}</Notice>
    )
  );
}
