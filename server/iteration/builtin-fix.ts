import type { Settings } from "../../src/core/iteration/settings";
import { BUILTIN_FIX } from "../../src/core/models";
import type { JobContext } from "../jobs/types";
import { reportStage } from "./call-model";
import { captureOutput } from "./capture-output";
import { hasRequest } from "./prompts/user-prompts";
import type { CapturedPage, MediaServices, OutputPage } from "./write-page";

/** Applies the built-in fixes to `input` and renders the result. It replaces `writePage`, and calls no model. */
export async function fixPage(
  input: CapturedPage,
  { fix_findings: findings, ...settings }: Settings,
  { renderer, audits }: MediaServices,
  context: JobContext,
): Promise<OutputPage> {
  const { signal } = context;
  reportStage(context, "coding");
  const { html, changes, remainder, unfinishedReason } = await renderer.fixFindings(input.page, signal, {
    selection: findings?.length ? findings : undefined,
    // Audits are stored by content, so the input's is usually there, and the last one is the new card's.
    auditHtml: async (pageHtml) =>
      audits.getAudit(pageHtml === input.page.html ? input.page : await input.page.withHtml(pageHtml), signal),
  });
  const warnings = [
    hasRequest(settings) &&
      `${BUILTIN_FIX} reads no request or comments, so yours were not carried out. Connect a model for that.`,
    unfinishedReason &&
      `An audit did not finish, so the repairs that it was to check were left out. ${unfinishedReason}`,
  ].filter((warning): warning is string => Boolean(warning));
  if (html === input.page.html) {
    const outcome = unfinishedReason ? "Nothing was changed." : "Nothing is left that can be fixed without a model.";
    return {
      ...input,
      calls: [],
      warnings,
      change: { kind: "none", edits: 0 },
      summary: `${outcome} ${remainder}`.trim(),
    };
  }
  const page = await input.page.withHtml(html);
  const capture = await captureOutput(page, renderer, context);
  const summary = [...changes, remainder].join(" ").trim();
  return { page, capture, calls: [], warnings, change: { kind: "edits", edits: changes.length }, summary };
}
