import type { Settings } from "../../../src/core/iteration/settings";
import { findRegressions } from "../../audit/fix/regressions";
import type { JobContext } from "../../jobs/types";
import { fixPage } from "../builtin-fix";
import { captureOutput } from "../capture-output";
import { loadChangeOperations } from "../changes/change-service";
import type { CapturedPage, MediaServices, OutputPage } from "../write-page";
import { removeLockedChanges } from "./keep-locks";

/** The fixer writes equal repairs as one rule on one line. A rule for each selector can be left out by itself. */
async function separateSelectors(html: string, inputHtml: string): Promise<string> {
  const { splitSelectorList } = await loadChangeOperations();
  return html.replace(
    /^([ \t]*)([^{}@<\n]+,[^{}\n]+)( \{[^{}\n]*\})/gm,
    (rule, indent: string, list: string, block: string) =>
      inputHtml.includes(rule)
        ? rule
        : splitSelectorList(list)
            .map((selector) => indent + selector.trim() + block)
            .join("\n"),
  );
}

/** Returns the result of `fixPage` without the repairs that alter a locked element. */
export async function fixWithinLocks(
  input: CapturedPage,
  settings: Settings,
  media: MediaServices,
  context: JobContext,
): Promise<OutputPage> {
  const [{ locks }, { renderer }] = [settings, media];
  const output = await fixPage(input, settings, media, context);
  if (!locks) return output;
  const separatedPage = await output.page.withHtml(await separateSelectors(output.page.html, input.page.html));
  const step = { before: input.page.site, after: separatedPage.site, path: input.page.path };
  const {
    site,
    keptSummaries,
    warnings: lockWarnings,
  } = await removeLockedChanges(locks, step, renderer, context.signal);
  if (!keptSummaries) return output;
  const warnings = [...lockWarnings, ...output.warnings];
  const keepInput = (summary: string): OutputPage => ({
    ...output,
    ...input,
    warnings,
    change: { kind: "none", edits: 0 },
    summary,
  });
  if (keptSummaries.length === 0) return keepInput("Every repair would alter a locked element.");
  const page = await site.getPage(step.path);
  // The repairs were verified together, and one that is left may depend on one that was removed.
  const inputAudit = await media.audits.getAudit(input.page, context.signal);
  const audit = await media.audits.getAudit(page, context.signal);
  if (audit.skipped.length > 0 || findRegressions(inputAudit, audit).length > 0)
    return keepInput("The repairs that leave the locked elements alone did not pass the audit by themselves.");
  const summary = keptSummaries.map((sentence) => `${sentence}.`).join(" ");
  const capture = await captureOutput(page, renderer, context);
  return { ...output, page, capture, warnings, summary, change: { kind: "edits", edits: keptSummaries.length } };
}
