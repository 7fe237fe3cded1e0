import type { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import { describeFinding } from "../../../src/core/iteration/describe-finding";
import type { Artifacts } from "../../../src/core/iteration/record";
import type { Settings } from "../../../src/core/iteration/settings";
import { createExcerpt } from "../../models/text-format";
import { hasRequest } from "./user-prompts";

export interface EarlierStep {
  settings: Settings;
  artifacts: Pick<Artifacts, "summary" | "text_only" | "change">;
  path?: string | null;
}

const MAX_LISTED_STEPS = 20;
const MAX_REQUEST_LENGTH = 600;

function describeStep({ settings, artifacts: { summary } }: EarlierStep, tokens: AssetSubstitution): string {
  const quoteText = (text: string): string => `“${createExcerpt(tokens.substituteAssets(text), MAX_REQUEST_LENGTH)}”`;
  if (!hasRequest(settings)) return `The designer's own edits: ${quoteText(summary)}`;
  const texts = [
    settings.request,
    ...settings.comments.map(({ selector, text }) => `(on ${selector}) ${text}`),
    ...(settings.fix_findings ?? []).map((finding) => `Fix: ${describeFinding(finding)}`),
  ];
  return `${quoteText(texts.join(" "))}${summary && ` Result: ${summary}`}`;
}

/**
 * Lists the latest requests and hand edits of the card's ancestors. It is empty if they had none. Without the edits, a
 * critique would lead the model to undo one, or to restore a change that the designer took back.
 */
export function describeEarlierRequests(
  steps: readonly EarlierStep[],
  pagePath: string,
  tokens: AssetSubstitution,
): string {
  const lines = steps
    .filter(({ settings, artifacts }) => hasRequest(settings) || artifacts.change.kind === "by-hand")
    .slice(-MAX_LISTED_STEPS)
    .map((step) => `- ${step.path && step.path !== pagePath ? `On ${step.path}: ` : ""}${describeStep(step, tokens)}`);
  if (lines.length === 0) return "";
  return `The designer's earlier requests, oldest first. They have been dealt with: do not repeat them, and do not undo one unless the designer now asks for that, whatever the critique says.\n<earlier_requests>\n${lines.join("\n")}\n</earlier_requests>`;
}
