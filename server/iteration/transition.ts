import type { Capture } from "../../src/core/iteration/capture";
import type { Artifacts } from "../../src/core/iteration/record";
import type { Settings } from "../../src/core/iteration/settings";
import { BUILTIN_FIX } from "../../src/core/models";
import { assertFixable } from "../audit/fix/element-limit";
import type { TaskContext } from "../jobs/types";
import type { SitePage } from "../sites/site";
import type { ReviewResult } from "../storage/repositories/reviews";
import { toArtifacts } from "./artifacts";
import { fixWithinLocks } from "./locks/locked-fix";
import type { EarlierStep } from "./prompts/history";
import type { CritiqueSubject } from "./review/critique";
import { type MediaServices, writePage } from "./write-page";

/** The capture and the critique depend only on the input page, so the caller may return the stored ones. */
interface InputAnalyzer {
  captureInput(): Promise<Capture>;
  critiqueInput(subject: CritiqueSubject): Promise<ReviewResult>;
}

export interface TransitionResult {
  outputPage: SitePage;
  artifacts: Artifacts;
}

/**
 * δ: renders `inputPage`, has the vision model critique it, has the code model change it, and renders the result.
 * If `inputPage` is null, it writes a first page from the goal.
 */
export async function transition(
  inputPage: SitePage | null,
  settings: Settings,
  earlierSteps: readonly EarlierStep[],
  { captureInput, critiqueInput }: InputAnalyzer,
  media: MediaServices,
  task: TaskContext,
): Promise<TransitionResult> {
  const startedAt = Date.now();
  const input = inputPage && { page: inputPage, capture: await captureInput() };
  if (input && settings.code_model === BUILTIN_FIX) await assertFixable(input.page, media.renderer, task.signal);
  // Each call takes the audit's findings if they are ready by then.
  if (input) media.audits.scheduleAudit(input.page, "awaited");
  const renderedAt = Date.now();
  const reviewResult = input && (await critiqueInput({ ...input, settings }));
  const visionMs = Date.now() - renderedAt;
  const output =
    input && settings.code_model === BUILTIN_FIX
      ? await fixWithinLocks(input, settings, media, task)
      : await writePage({ input, critique: reviewResult?.review.critique ?? "", settings, earlierSteps }, media, task);
  const inputCapture = input?.capture ?? null;
  const inputSite = inputPage?.site ?? null;
  const artifacts = toArtifacts({ inputCapture, reviewResult, output, inputSite, startedAt, visionMs }, media.assets);
  return { outputPage: output.page, artifacts };
}
