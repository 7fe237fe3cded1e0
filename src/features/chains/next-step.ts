import { useQueries } from "@tanstack/react-query";
import type { KeyboardEvent } from "react";
import { formatSpend } from "../../core/format";
import type { Chain } from "../../core/iteration/chain";
import type { ChainEntry } from "../../core/iteration/chain-entries";
import type { Settings, SettingsEdits } from "../../core/iteration/settings";
import { addSpend, BUILTIN_AUDIT, isBuiltin, NO_SPEND, type Spend } from "../../core/models";
import { startIteration, useStartingJobs } from "../../editor/chains/card-actions";
import { editPageDraft, getDraft, selectPageEdits, useCardDraft } from "../../editor/chains/card-drafts";
import { type CardUpload, trackUpload, useCardUploads } from "../../editor/chains/card-uploads";
import {
  getClientComments,
  type StepComment,
  saveClientComments,
  useClientComments,
} from "../../editor/chains/client-feedback";
import { setParam, useDocument } from "../../editor/document/document";
import { queries, useModels } from "../../editor/queries/queries";

export interface ChainEntryProps {
  chain: Chain;
  entry: ChainEntry;
}

export interface NextStep {
  /** The card's settings merged with its draft, and with the clients' comments on the page. */
  settings: Omit<Settings, "comments"> & { comments: StepComment[] };
  /** Updates the draft. A function receives the latest settings, which an asynchronous caller needs. */
  editSettings(edits: SettingsEdits | ((settings: Settings) => SettingsEdits)): void;
  /** The attachments that are still uploading. `startIteration` waits for them. */
  uploads: CardUpload[];
  trackUpload(fileName: string, upload: Promise<void>): Promise<void>;
  /** True if the code model is the built-in one, which ignores the goal, the request and comments. */
  isBuiltin: boolean;
  isBusy: boolean;
  startIteration(): void;
  /** Calls `startIteration` on Mod+Enter. */
  handleKeyDown(event: KeyboardEvent): void;
}

function prependComments(comments: StepComment[], settings: Settings): Settings {
  return comments.length > 0 ? { ...settings, comments: [...comments, ...settings.comments] } : settings;
}

/** Returns a `keydown` handler that calls `submit` on Mod+Enter. */
export function createSubmitKeyHandler(submit: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    event.stopPropagation();
    submit();
  };
}

/**
 * Returns the draft and actions of the next iteration from `entry`. The card, inspector and page view share the draft.
 */
export function useNextStep({ chain, entry }: ChainEntryProps): NextStep {
  // Until the chain has a card, its goal is read from and written to the node's `overall_goal` parameter.
  const usesNodeGoal = chain.iterations.length === 0 && chain.path.length === 0 && !chain.pinned;
  const nodeGoal = useDocument(
    ({ graph }) => usesNodeGoal && String(graph.nodes.get(chain.nodeId)?.node.data.overall_goal ?? ""),
  );
  const settings = {
    ...entry.settings,
    ...selectPageEdits(useCardDraft(chain, entry.id), entry.path),
    ...(nodeGoal !== false && { overall_goal: nodeGoal }),
  };
  const clientComments = useClientComments(chain, entry).filter(({ source }) => source.path === entry.path);
  const defaultCodeModel = useModels()?.defaults.code;
  const isStarting = useStartingJobs((startingJobs) => startingJobs[chain.id] !== undefined);
  const uploads = useCardUploads(chain, entry.id);
  const startNextIteration = (): void => void startIteration(chain, entry);
  return {
    settings: prependComments(clientComments, settings),
    editSettings(edits): void {
      const latestSettings = { ...entry.settings, ...selectPageEdits(getDraft(chain, entry.id), entry.path) };
      const resolvedEdits =
        typeof edits === "function"
          ? edits(prependComments(getClientComments(chain, entry), latestSettings))
          : { ...edits };
      resolvedEdits.comments &&= saveClientComments(chain, entry, resolvedEdits.comments);
      if (usesNodeGoal && resolvedEdits.overall_goal !== undefined)
        setParam(chain.nodeId, "overall_goal", resolvedEdits.overall_goal);
      else editPageDraft(chain, entry.id, entry.path, resolvedEdits);
    },
    uploads,
    trackUpload: (fileName, upload) => trackUpload(chain, entry.id, fileName, upload),
    isBuiltin: isBuiltin(settings.code_model || defaultCodeModel || ""),
    isBusy: isStarting || chain.job !== null,
    startIteration: startNextIteration,
    handleKeyDown: createSubmitKeyHandler(startNextIteration),
  };
}

/**
 * Returns the estimated cost of an iteration with one take per entry of `codeModels`. Returns undefined while the
 * estimate is loading, or if the iteration is free.
 */
export function useCostEstimate(settings: Settings, codeModels = [settings.code_model]): string | undefined {
  // All takes share one critique, so each take after the first is priced with the free `BUILTIN_AUDIT`.
  const queryResults = useQueries({
    queries: codeModels.map((codeModel, takeIndex) =>
      queries.iterationEstimate(codeModel, takeIndex === 0 ? settings.vision_model : BUILTIN_AUDIT, takeIndex),
    ),
  });
  const spends = queryResults.flatMap(({ data }) => data ?? []);
  if (spends.length < codeModels.length) return undefined;
  return formatCostEstimate(spends.reduce(addSpend, NO_SPEND));
}

/** Returns undefined if `spend` is free. */
export function formatCostEstimate(spend: Spend): string | undefined {
  const costLabel = formatSpend(spend);
  return (costLabel.startsWith("$") ? `about ${costLabel}` : costLabel) || undefined;
}
