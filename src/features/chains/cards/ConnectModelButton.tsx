import { Plug, Sparkles } from "lucide-react";
import type { ReactElement } from "react";
import { isBuiltin, parseSlug } from "../../../core/models";
import { useModels } from "../../../editor/queries/queries";
import { showSettings } from "../../../editor/session/settings-dialog";
import { Button } from "../../../ui/Button";
import type { NextStep } from "../next-step";

export const BUILTIN_DESCRIPTION =
  "Iterate fixes layout at every width, contrast, tiny text and tap targets. No AI is involved.";

/** `connectModel` gives `step` the default models. If there are none, `modelName` is undefined, and it opens Settings. */
export function useModelConnection(step: NextStep): { modelName?: string; connectModel(): void } {
  const { code: codeModel, vision: visionModel } = useModels()?.defaults ?? {};
  if (!codeModel || isBuiltin(codeModel)) return { connectModel: () => showSettings() };
  return {
    modelName: parseSlug(codeModel).model,
    connectModel: () => step.editSettings({ code_model: codeModel, vision_model: visionModel ?? codeModel }),
  };
}

/** Replaces the request field while `step` uses the built-in models. */
export function ConnectModelButton({ step, className }: { step: NextStep; className?: string }): ReactElement {
  const { modelName, connectModel } = useModelConnection(step);
  return (
    <Button icon={modelName ? Sparkles : Plug} className={className} onClick={connectModel}>
      {modelName ? <span>Go on with {modelName}</span> : "Connect a model"}
    </Button>
  );
}
