import type { Capture } from "../../src/core/iteration/capture";
import type { Artifacts } from "../../src/core/iteration/record";
import type { Site } from "../sites/site";
import type { AssetStore } from "../storage/assets/asset-store";
import type { ReviewResult } from "../storage/repositories/reviews";
import { sumCallSpend } from "./call-model";
import { findIntroducedFindings } from "./review/findings";
import type { OutputPage } from "./write-page";

interface StageResults {
  inputCapture: Capture | null;
  reviewResult: ReviewResult | null;
  output: OutputPage;
  /** Null if the page was written from the goal alone. */
  inputSite: Site | null;
  startedAt: number;
  visionMs: number;
}

export function toArtifacts(
  { inputCapture, reviewResult, output, inputSite, startedAt, visionMs }: StageResults,
  assets: AssetStore,
): Artifacts {
  const { capture, change, summary, warnings, content_changes, text_only } = output;
  const visionCalls = reviewResult?.call ? [...(reviewResult.rejectedCalls ?? []), reviewResult.call] : [];
  const calls = [...visionCalls, ...output.calls];
  const totalMs = Date.now() - startedAt;
  const codeMs = output.calls.reduce((sum, { ms }) => sum + ms, 0);
  return {
    screenshot_filename: inputCapture && assets.getFilename(inputCapture.desktop.asset),
    console_logs: inputCapture?.console_logs ?? [],
    vision_output: reviewResult?.review.critique ?? "",
    output_screenshot_filename: assets.getFilename(capture.desktop.asset),
    input_capture: inputCapture,
    output_capture: capture,
    new_findings: findIntroducedFindings(inputCapture, capture),
    warnings,
    change,
    changed_files: inputSite ? output.page.site.listChangedPaths(inputSite) : [...output.page.site.files.keys()].sort(),
    content_changes,
    text_only,
    summary,
    calls,
    spend: sumCallSpend(calls),
    timings: { total: totalMs, render: totalMs - visionMs - codeMs, vision: visionMs, code: codeMs },
  };
}
