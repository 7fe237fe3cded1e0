import type { PatchOfType, SourceLocation } from "../../../src/core/editing/patch";
import { truncateText } from "../../../src/core/format";
import {
  type AppliedPatch,
  type EditSession,
  getSourceSelector,
  requireSource,
  type Target,
  type View,
} from "./edit-session";
import { createUnmappedRefusal, createUnverifiedRefusal, PatchRefusal } from "./refusal";
import { normalizeText, planTextEdits } from "./source/content-edits";
import { locateEdits } from "./source/site-source";
import { type FileEdit, findDifference } from "./source/text-edits";

/** A value of one of these attributes runs as code. */
const CODE_ATTRIBUTE_PATTERN = /^(on.+|srcdoc)$/;
const URL_ATTRIBUTE_PATTERN = /^(href|xlink:href|src|action|formaction|data)$/;

const MAX_QUOTE_LENGTH = 40;
const CONTEXT_LENGTH = 8;

function quoteText(text: string): string {
  return `“${truncateText(text.replace(/\s+/g, " "), MAX_QUOTE_LENGTH)}”`;
}

/** Quotes a long text from shortly before its first change, so that the two quotations differ. */
function describeTextChange(oldText: string, newText: string): string {
  const { start } = findDifference(oldText, newText);
  const offset = start < MAX_QUOTE_LENGTH / 2 ? 0 : oldText.lastIndexOf(" ", start - CONTEXT_LENGTH) + 1;
  const [oldQuote, newQuote] = [oldText, newText].map((text) =>
    quoteText((offset > 0 ? "…" : "") + text.slice(offset)),
  );
  if (newText === "") return `Deleted the text ${oldQuote}.`;
  return oldText === "" ? `Added the text ${newQuote}.` : `Changed ${oldQuote} to ${newQuote}.`;
}

/** Writes `edits`, loads the page again, and returns the target as it is then rendered. */
export async function reloadWithEdits(
  session: EditSession,
  view: View,
  edits: readonly FileEdit[],
  selector: string,
): Promise<{ locations: SourceLocation[]; target?: Target }> {
  const locations = await session.writeEdits(edits);
  await session.showView(view);
  return { locations, target: await session.findTarget(selector) };
}

/** Applies `patches` to different elements with one load. Throws if any of them is refused. */
export async function applyTextPatches(
  session: EditSession,
  view: View,
  patches: readonly PatchOfType<"text">[],
): Promise<AppliedPatch[]> {
  const { page } = session;
  const plans = [];
  for (const patch of patches) {
    const oldTarget = await session.requireTarget(patch.selector);
    if (
      patches.length === 1 &&
      oldTarget.tagName === "input" &&
      /^(submit|button|reset)$/i.test(oldTarget.attributes.type ?? "")
    )
      return [
        await applyAttributePatch(session, view, { ...patch, type: "attribute", name: "value", value: patch.text }),
      ];
    const text = normalizeText(patch.text, oldTarget);
    plans.push({ patch, oldTarget, text, edits: planTextEdits(page, oldTarget, text) });
  }
  const allEdits = plans.flatMap(({ edits }) => edits);
  await session.writeEdits(allEdits);
  await session.showView(view);
  if (patches.length > 1 && session.page.elements.length !== page.elements.length)
    throw createUnverifiedRefusal("an earlier patch adds or removes an element");

  const appliedPatches: AppliedPatch[] = [];
  for (const { patch, oldTarget, text, edits } of plans) {
    const { sourceIndex, isCloned, label } = oldTarget;
    const target = await session.findTarget(
      sourceIndex === null || isCloned ? patch.selector : getSourceSelector(sourceIndex),
    );
    if (target?.text === oldTarget.text && text !== oldTarget.text)
      throw createUnmappedRefusal(`A script writes the text ${label}`);
    if (target?.text !== text)
      throw createUnverifiedRefusal(
        `the page then shows ${quoteText(target?.text ?? "")} instead of ${quoteText(text)}`,
      );
    const locations = locateEdits(session.page.html, edits, allEdits);
    appliedPatches.push({ summary: describeTextChange(oldTarget.text, text), locations });
  }
  return appliedPatches;
}

function assertEditableAttribute({ tagName }: Target, name: string, value: string | null): void {
  if (!/^[a-z_][\w.:-]*$/.test(name) || name.startsWith("data-burnish-"))
    throw new PatchRefusal("invalid", `“${name}” is not a valid attribute name.`);
  const isScriptUrl =
    URL_ATTRIBUTE_PATTERN.test(name) && URL.canParse(value ?? "") && new URL(value ?? "").protocol === "javascript:";
  if (value !== null && (isScriptUrl || CODE_ATTRIBUTE_PATTERN.test(name) || tagName === "script"))
    throw new PatchRefusal("invalid", `This value of “${name}” would run as code. Add it in the code editor.`);
}

export async function applyAttributePatch(
  session: EditSession,
  view: View,
  { selector, name, value }: PatchOfType<"attribute">,
): Promise<AppliedPatch> {
  const oldTarget = await session.requireTarget(selector);
  const key = name.toLowerCase();
  assertEditableAttribute(oldTarget, key, value);
  const edits = session.page.setAttribute(requireSource(oldTarget), name, value);
  const { locations, target } = await reloadWithEdits(
    session,
    view,
    edits,
    getSourceSelector(oldTarget.sourceIndex ?? 0),
  );
  const isMasked = key === "style" && value?.includes("{{");
  if (!target || ((target.attributes[key] ?? null) !== value && !isMasked))
    throw createUnmappedRefusal(`A script sets the “${name}” of ${oldTarget.label}`);
  const subject = `the ${key === "href" ? "link" : `“${name}”`} of ${oldTarget.label}`;
  return { summary: value === null ? `Removed ${subject}.` : `Set ${subject} to ${quoteText(value)}.`, locations };
}
