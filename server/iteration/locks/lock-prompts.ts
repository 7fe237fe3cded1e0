import type { Lock } from "../../../src/core/editing/locks";
import { AppError } from "../../../src/core/errors";
import { truncateText } from "../../../src/core/format";
import type { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import { DESKTOP } from "../../../src/core/iteration/capture";
import type { Renderer } from "../../render/types";
import type { SitePage } from "../../sites/site";
import { loadChangeOperations } from "../changes/change-service";
import { formatRules } from "../prompts/comment-parts";
import type { Violation } from "./find-violations";
import { groupLocksByPage, nameLock } from "./follow-locks";

const MAX_MARKUP_LENGTH = 400;
const MAX_RULES = 8;

const INTRODUCTION = `The designer has locked the elements below. Each must keep its content and its look, with all that is inside it, at every width, in dark mode, on hover and with focus. It may move on the page. Where another page repeats one, that copy is locked too, and may be changed only to match it. A reply that alters one is turned down, also if it does so through a shared rule, a variable, inheritance or the width of a container. To change such a rule for other elements, narrow its selector, or add a rule that gives the locked element its present values. A lock outranks the request and the critique: say in the summary what you left out because of one.`;

function describeLock(lock: Lock, path: string): string {
  return `${lock.label ? `${lock.label}, ` : ""}\`${lock.selector}\` in ${path}`;
}

/** Returns the part of the code prompt that lists `locks`. Throws an `invalid` error for one that has no element. */
export async function describeLocks(
  locks: readonly Lock[],
  { site, path: stepPath }: SitePage,
  tokens: AssetSubstitution,
  renderer: Renderer,
  signal: AbortSignal,
): Promise<string> {
  const { ElementFinder, loadSourceFile, serializeNode } = await loadChangeOperations();
  const sections: string[] = [];
  for (const [path, pageLocks] of groupLocksByPage(locks, stepPath)) {
    const page = await site.getPage(path);
    const targets = pageLocks.map(({ selector }) => ({ selector, width: DESKTOP.width, scheme: "light" as const }));
    const [inspections, file] = await Promise.all([
      renderer.inspectElements(page, targets, signal),
      loadSourceFile(site, path),
    ]);
    const finder = file && new ElementFinder(file.root);
    for (const [index, lock] of pageLocks.entries()) {
      const inspection = inspections[index];
      if (!inspection)
        throw new AppError(
          "invalid",
          `The lock on ${nameLock(lock)} matches no element of ${path}. Unlock it, or correct its "selector".`,
        );
      const [element, ...others] = finder?.findRendered(lock.selector) ?? [];
      const markup = element && tokens.substituteAssets(serializeNode(element)).replace(/\s+/g, " ").trim();
      const lines = [
        `Locked: ${describeLock(lock, path)}${others.length > 0 ? `, all ${others.length + 1} matches` : ""}`,
        markup && truncateText(markup, MAX_MARKUP_LENGTH),
        inspection.rules.length > 0 && "The declarations that win on it now, at desktop width:",
        ...formatRules(inspection.rules.slice(0, MAX_RULES), page, tokens),
      ];
      sections.push(lines.filter(Boolean).join("\n"));
    }
  }
  return `<locked>\n${[INTRODUCTION, ...sections].join("\n\n")}\n</locked>`;
}

/** Returns the reason for a rejection, which both the model and the designer read. */
export function describeViolations(violations: readonly Violation[]): string {
  const sections = violations.map(({ lock, path, evidence }) =>
    [`The reply alters the locked element ${describeLock(lock, path)}:`, ...evidence.map((line) => `- ${line}`)].join(
      "\n",
    ),
  );
  return `${sections.join("\n")}\nA locked element must keep its earlier content and values.`;
}
