import { compareColors, nameColor } from "../../../../src/core/color-names";
import { formatNames } from "../../../../src/core/format";
import { groupBy } from "../../../../src/core/group-by";
import { isPagePath } from "../../../../src/core/site-paths";
import { type ChangeContext, listGroupElements } from "../context";
import { type Edit, getEditedNode } from "../diff/edit";
import { listStyleDeltas, type StyleDelta } from "../diff/style-deltas";
import { getStyleSubject } from "../grouping/group-edits";
import { areShades, getReplacementKey, listReplacements, type Replacement } from "../grouping/replacements";
import { isCss, type SourceNode } from "../syntax/source-node";
import { describeMarkup } from "./describe-markup";
import { capitalizeText, humanizeIdentifier, joinWords, nameElements, nameRuleSubject } from "./element-names";
import { describeDeltas, describeVariable, listAspects } from "./style-phrases";

/** With more selectors than this, a summary names the aspects that change and not the elements. */
const MAX_NAMED_SUBJECTS = 4;

export function isStyleEdit(edit: Edit): boolean {
  const node = getEditedNode(edit);
  return node !== undefined && (isCss(node) || node.name === "style");
}

function describeFiles(edits: readonly Edit[], { diff }: ChangeContext): string {
  const paths = edits.map(({ path }) => path);
  const path = paths.find(isPagePath) ?? (paths[0] as string);
  const noun = isPagePath(path)
    ? "Page"
    : /\.[cm]?js$/i.test(path)
      ? "Script"
      : /\.css$/i.test(path)
        ? "Stylesheet"
        : "File";
  const state = !diff.before.files.has(path) ? "added" : diff.after.files.has(path) ? "changed" : "removed";
  return `${noun} ${path} is ${state}`;
}

function formatReplacement({ type, from, to }: Replacement): string {
  if (type === "font") return `${to} replaces ${from}`;
  const [name, previousName] = [nameColor(to), nameColor(from)];
  return name === previousName ? `${name} is ${compareColors(to, from)}` : `${name} replaces ${previousName}`;
}

/** Names the most frequent replacements. One value, such as a gradient, can tie several into one change. */
function describeReplacement(edits: readonly Edit[]): string | undefined {
  const replacementLists = edits.map(listReplacements);
  if (replacementLists.some((list) => list.length === 0)) return undefined;
  const replacements = [...groupBy(replacementLists.flat(), getReplacementKey).values()]
    .sort((a, b) => b.length - a.length)
    .flatMap(([replacement]) => replacement ?? [])
    .filter((replacement, index, list) => !list.slice(0, index).some((other) => areShades(replacement, other)));
  const [first, second, ...others] = new Set(replacements.map(formatReplacement));
  if (!second) return first;
  return others.length > 0 ? `${first}, ${second}, and more` : `${first}, and ${second}`;
}

function describeAtRule(node: SourceNode, { action }: Edit): string {
  const subject = getStyleSubject(node);
  const animationName = /^@keyframes (.*)/.exec(subject)?.[1];
  const noun = animationName
    ? `animation “${animationName}”`
    : /^@(font-face|import)/.test(subject)
      ? "web font"
      : `rule ${subject}`;
  const isWhole = !node.parent || !isCss(node.parent);
  return `${subject === "@import" && !/font/.test(node.value) ? "imported stylesheet" : noun} is ${isWhole && action === "insert" ? "added" : isWhole && action === "delete" ? "removed" : "changed"}`;
}

function isGlobalVariable({ property, selector }: StyleDelta): boolean {
  return property.startsWith("--") && /^(:root|html|body|\[)/.test(selector);
}

function describeStyles(edits: readonly Edit[], context: ChangeContext): string {
  const allDeltas = listStyleDeltas(edits);
  const deltas = allDeltas.filter((delta) => (delta.selector || delta.element) && !isGlobalVariable(delta));
  const elements = listGroupElements(edits, context);
  const [variable] = allDeltas.filter(isGlobalVariable);
  if (deltas.length === 0 && variable) {
    const name = humanizeIdentifier(variable.property)
      .replace(/\bcolor (.+)/, "$1 color")
      .replace("color", "colour");
    const predicate = describeVariable(variable, context);
    return `${name}${listAspects([variable]).length > 0 && !name.includes("colour") ? " colour" : ""} ${predicate}`;
  }
  const firstEdit = edits[0] as Edit;
  if (deltas.length === 0) {
    const selectors = edits.flatMap((edit) => context.ruleTargets.get(edit) ?? []).map(({ selector }) => selector);
    if (selectors.length > 0)
      return `the order of the styles for ${nameRuleSubject(selectors, elements).name} is changed`;
    return describeAtRule(getEditedNode(firstEdit) as SourceNode, firstEdit);
  }
  const subjects = groupBy(deltas, ({ selector, element }) => element ?? selector.replace(/::?[\w-]+/g, ""));
  const replacement = subjects.size > 1 || variable ? describeReplacement(edits) : undefined;
  if (replacement) return replacement;
  const aspects = listAspects(deltas).slice(0, 3);
  if (subjects.size > MAX_NAMED_SUBJECTS && aspects.length > 0) {
    const variables = allDeltas.filter((delta) => isGlobalVariable(delta) && delta.before === undefined);
    const names = [...new Set(variables.map(({ property }) => humanizeIdentifier(property)))];
    if (names.length === 1 && variables[0])
      return `new shared value “${names[0]}” ${describeVariable(variables[0], context)}`;
    return `new ${joinWords(aspects)}${names.length > 0 ? `, with the shared values ${formatNames(names, 2)}` : " in several parts"}`;
  }
  const selectors = [...new Set(deltas.flatMap(({ selector }) => selector || []))];
  const subject = selectors.length > 0 ? nameRuleSubject(selectors, elements) : nameElements(elements);
  return `${subject.name} ${describeDeltas(deltas, subject, context)}`;
}

/** Returns a sentence without a full stop that says what `edits` do to the page. */
export function describeEdits(edits: readonly Edit[], context: ChangeContext): string {
  const fileEdits = edits.filter(({ action }) => action === "file");
  const styleEdits = edits.filter(isStyleEdit);
  const markupEdits = edits.filter((edit) => edit.action !== "file" && !isStyleEdit(edit));
  const hasCodeFile = fileEdits.some(({ path }) => /\.(x?html?|css|[cm]?js)$/i.test(path));
  const visibleEdits = markupEdits.filter((edit) => !/^(link|script)$/.test(getEditedNode(edit)?.name ?? ""));
  const isLookOnly = markupEdits.every((edit) => {
    const node = getEditedNode(edit);
    return edit.action === "wrap" || node?.type === "attribute" || node?.name === "link";
  });
  const isRestyle = styleEdits.length > 0 && (isLookOnly || styleEdits.length > 8 * markupEdits.length);
  if (isRestyle) return capitalizeText(describeStyles(styleEdits, context));
  if (markupEdits.length === 0 || (hasCodeFile && visibleEdits.length === 0)) return describeFiles(fileEdits, context);
  return capitalizeText((edits.length > 1 && describeReplacement(edits)) || describeMarkup(markupEdits));
}
