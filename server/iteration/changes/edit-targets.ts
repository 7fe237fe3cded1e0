import { isPagePath } from "../../../src/core/site-paths";
import { yieldIfDue } from "../../sites/css/yielder";
import type { Site } from "../../sites/site";
import type { Edit } from "./diff/edit";
import type { SiteDiff } from "./diff/site-diff";
import { getSelector, listStyleDeltas } from "./diff/style-deltas";
import { listStylePaths, type StyleIndex } from "./style-index";
import { ElementFinder } from "./syntax/selectors";
import { loadSourceFile } from "./syntax/source-file";
import { isCss, isElement, listAncestry, type SourceNode } from "./syntax/source-node";

/** A selector, and the file that it is in. */
export interface RuleTarget {
  path: string;
  selector: string;
}

/** Returns the selectors whose elements `edit` restyles. For a variable, those are the rules that use it. */
export function listRuleTargets(edit: Edit, styles: StyleIndex): RuleTarget[] {
  const { path, before, after } = edit;
  const deltas = listStyleDeltas([edit]).filter(({ element }) => !element);
  const targets = deltas.flatMap(({ selector, property }): RuleTarget[] =>
    property.startsWith("--") && /^(:root|html|body|\[)/.test(selector)
      ? styles.listUses(property)
      : [{ path, selector }],
  );
  if (deltas.length === 0)
    for (const node of [before, after]) if (node && isCss(node)) targets.push({ path, selector: getSelector(node) });
  const uniqueTargets = new Map(targets.map((target) => [`${target.path} ${target.selector}`, target]));
  return [...uniqueTargets.values()].filter(({ selector }) => selector !== "");
}

/** Returns the element of the later version in which `edit` changes the markup. */
export function getEditedElement({ before, after, parent }: Edit): SourceNode | undefined {
  const node = after ?? before;
  if (!node || isCss(node) || node.name === "style") return node?.type === "attribute" ? parent : undefined;
  return listAncestry(after ?? parent).find(isElement);
}

/** Finds the elements that edits affect on one page of the later version. */
export class PageTargets {
  readonly #matches = new Map<string, SourceNode[]>();

  private constructor(
    readonly path: string,
    readonly finder: ElementFinder,
    private readonly stylePaths: readonly string[],
  ) {}

  /** Returns undefined if the page is not parsed, or loads none of the files that differ. */
  static async load({ after, files }: SiteDiff, path: string): Promise<PageTargets | undefined> {
    const stylePaths = await listStylePaths(after, path);
    if (!stylePaths.some((stylePath) => files.has(stylePath))) return undefined;
    const file = files.get(path)?.after ?? (await loadSourceFile(after, path));
    return file && new PageTargets(path, new ElementFinder(file.root), stylePaths);
  }

  findElements(edit: Edit, ruleTargets: readonly RuleTarget[]): SourceNode[] {
    const editedElement = edit.path === this.path ? getEditedElement(edit) : undefined;
    if (editedElement) return [editedElement];
    if (!this.stylePaths.includes(edit.path)) return [];
    return ruleTargets.flatMap(({ path, selector }) => {
      if (!this.stylePaths.includes(path)) return [];
      const matches = this.#matches.get(selector) ?? this.finder.findAll(selector);
      this.#matches.set(selector, matches);
      return matches;
    });
  }
}

/** Returns the paths of the pages of `site`, with `firstPath` first. */
export function listPagesFrom(site: Site, firstPath: string): string[] {
  return [...new Set([firstPath, ...site.pagePaths])];
}

/** Returns, for each edit that shows on some page, its elements on the first such page. */
export async function findFirstTargets(
  diff: SiteDiff,
  pagePath: string,
  ruleTargetsByEdit: ReadonlyMap<Edit, RuleTarget[]>,
): Promise<Map<Edit, SourceNode[]>> {
  const elementsByEdit = new Map<Edit, SourceNode[]>();
  const pendingEdits = new Set<Edit>();
  for (const [edit, ruleTargets] of ruleTargetsByEdit) {
    const element = getEditedElement(edit);
    if (element) elementsByEdit.set(edit, [element]);
    else if (ruleTargets.length > 0) pendingEdits.add(edit);
  }
  for (const path of listPagesFrom(diff.after, pagePath)) {
    const canShow = (edit: Edit): boolean => edit.path === path || !isPagePath(edit.path);
    const page = [...pendingEdits].some(canShow) ? await PageTargets.load(diff, path) : undefined;
    for (const edit of page ? pendingEdits : []) {
      const elements = page?.findElements(edit, ruleTargetsByEdit.get(edit) ?? []) ?? [];
      if (elements.length > 0 && pendingEdits.delete(edit)) elementsByEdit.set(edit, elements);
      await yieldIfDue();
    }
  }
  return elementsByEdit;
}
