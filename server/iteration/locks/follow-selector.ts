import type { Site } from "../../sites/site";
import { measureSimilarity } from "../changes/diff/align-siblings";
import { diffTrees } from "../changes/diff/diff-trees";
import { includeMovedNodes } from "../changes/diff/rebase-edits";
import { ElementFinder } from "../changes/syntax/selectors";
import { loadSourceFile } from "../changes/syntax/source-file";
import { getAttribute, type SourceNode } from "../changes/syntax/source-node";

const MIN_SIMILARITY = 0.9;

/** Finds an element that was moved and edited at once, if only one of the new elements can be it. */
function findLookalike(element: SourceNode, newElements: readonly SourceNode[]): SourceNode | undefined {
  const id = getAttribute(element, "id");
  const tests = [
    (other: SourceNode): boolean => id !== undefined && getAttribute(other, "id") === id,
    (other: SourceNode): boolean => other.key === element.key,
    (other: SourceNode): boolean => other.name === element.name && measureSimilarity(element, other) >= MIN_SIMILARITY,
  ];
  return tests.map((test) => newElements.filter(test)).find((matches) => matches.length === 1)?.[0];
}

/**
 * Returns, for each of `selectors`, one that matches the same elements in the page `path` of `after`, or undefined if
 * none of them is left. A selector stays as it is if it still does, or if a script creates its elements.
 */
export async function followSelectors(
  before: Site,
  after: Site,
  path: string,
  selectors: readonly string[],
): Promise<(string | undefined)[]> {
  if (!after.files.has(path)) return selectors.map(() => undefined);
  if (before.files.get(path)?.asset === after.files.get(path)?.asset) return [...selectors];
  const [beforeFile, afterFile] = [await loadSourceFile(before, path), await loadSourceFile(after, path)];
  if (!beforeFile || !afterFile) return [...selectors];
  const counterparts = includeMovedNodes(await diffTrees(path, beforeFile.root, afterFile.root));
  const [beforeFinder, afterFinder] = [new ElementFinder(beforeFile.root), new ElementFinder(afterFile.root)];
  const unchangedElements = new Set([...counterparts].flatMap(([from, to]) => (from.key === to.key ? to : [])));
  const newElements = afterFinder.elements.filter((element) => !unchangedElements.has(element));

  function followElement(element: SourceNode): SourceNode[] {
    const counterpart = counterparts.get(element);
    // An ancestor can be paired with another of its kind, and its content then with the wrong content.
    const target =
      counterpart?.key === element.key ? counterpart : (findLookalike(element, newElements) ?? counterpart);
    return target ? [target] : [];
  }

  return selectors.map((selector) => {
    const elements = beforeFinder.findRendered(selector);
    if (elements.length === 0) return selector;
    const targets = elements.flatMap(followElement);
    const matches = afterFinder.findRendered(selector);
    if (targets.length === 0) return undefined;
    const isValid = matches.length === targets.length && targets.every((target) => matches.includes(target));
    return isValid ? selector : targets.map((target) => afterFinder.buildSelector(target)).join(", ");
  });
}
