import type { ReactElement } from "react";
import type { ErrorCode } from "../../core/errors";
import type { Step } from "../../core/workflow/run";
import { runFrom } from "../../editor/results/run-actions";
import { showSettings } from "../../editor/session/settings-dialog";
import { Button } from "../../ui/Button";

const SETTINGS_LABELS: Partial<Record<ErrorCode, string>> = {
  "no-key": "Connect a model…",
  "bad-key": "Check the key…",
};

export function OpenSettingsButton({ children }: { children: string }): ReactElement {
  return (
    <Button size="small" className="nodrag" onClick={() => showSettings()}>
      {children}
    </Button>
  );
}

/** The button that fixes a failed `step`: it opens Settings for an API key error, and otherwise retries the step. */
export function StepErrorAction({ step: { nodeId, path, error } }: { step: Step }): ReactElement {
  const settingsLabel = error && SETTINGS_LABELS[error.code];
  if (settingsLabel) return <OpenSettingsButton>{settingsLabel}</OpenSettingsButton>;
  const itemPath = path.length > 0 ? path : undefined;
  return (
    <Button
      size="small"
      className="nodrag"
      aria-label={itemPath && `Retry item ${itemPath.join(".")}`}
      onClick={() => runFrom(nodeId, itemPath)}
    >
      Retry
    </Button>
  );
}
