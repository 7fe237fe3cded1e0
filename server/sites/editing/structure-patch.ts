import type { PatchOfType } from "../../../src/core/editing/patch";
import { loadPageResources } from "../css/page-resources";
import type { Element } from "../markup";
import { type AppliedPatch, type EditSession, requireSource, type View } from "./edit-session";
import { listRenderedIndexes } from "./in-page/elements";
import { createUnmappedRefusal, createUnverifiedRefusal, PatchRefusal } from "./refusal";
import { scanDeclarations } from "./source/css-declarations";
import { SourcePage } from "./source/source-page";
import {
  duplicateElement,
  findSibling,
  listChildElements,
  removeElement,
  swapElements,
} from "./source/structure-edits";
import { applyEdits, type FileEdit } from "./source/text-edits";

/** Extends each selector that names a key of `newIds`, so that a copy has the styles of its original. */
async function extendIdSelectors({ site, page }: EditSession, newIds: Map<string, string>): Promise<FileEdit[]> {
  if (newIds.size === 0) return [];
  const { stylesheets } = await loadPageResources(site, page.path);
  return stylesheets.flatMap(({ path, stylesheet, inlineOffset = 0 }) => {
    const preludes = new Set([...scanDeclarations(stylesheet.text)].flatMap(({ prelude }) => prelude ?? []));
    return [...preludes].flatMap(({ text, start }) =>
      [...text.matchAll(/\[[^\]]*\]|#([\w-]+)/g)].flatMap(({ 0: selector, 1: id = "", index }) => {
        if (!newIds.has(id) || text.startsWith("@")) return [];
        const offset = inlineOffset + start + index;
        const list = `${selector}, #${newIds.get(id)}`;
        const isListItem =
          /:is\((#[\w-]+, )*$/.test(text.slice(0, index)) && /[,)]/.test(text[index + selector.length] ?? "");
        return { path, start: offset, end: offset + selector.length, text: isListItem ? list : `:is(${list})` };
      }),
    );
  });
}

function describeTree(element: Element): string {
  return `<${element.tagName}${listChildElements(element).map(describeTree).join("")}>`;
}

/** Returns the edits of `patch`, and the children that the parent of `element` then has. */
async function planStructureEdits(
  session: EditSession,
  patch: PatchOfType<"duplicate" | "remove" | "move">,
  element: Element,
): Promise<{ edits: FileEdit[]; children: Element[] }> {
  const children = listChildElements(element.parentNode as Element);
  if (patch.type === "remove")
    return { edits: [removeElement(session.page, element)], children: children.filter((child) => child !== element) };
  if (patch.type === "duplicate") {
    const { edit, newIds } = duplicateElement(session.page, element);
    const edits = [edit, ...(await extendIdSelectors(session, newIds))];
    return { edits, children: children.toSpliced(children.indexOf(element), 0, element) };
  }
  const sibling = findSibling(element, patch.direction);
  if (!sibling) throw new PatchRefusal("invalid", `There is no element ${patch.direction} it to swap it with.`);
  return {
    edits: swapElements(session.page, element, sibling),
    children: children.map((child) => (child === element ? sibling : child === sibling ? element : child)),
  };
}

export async function applyStructurePatch(
  session: EditSession,
  view: View,
  patch: PatchOfType<"duplicate" | "remove" | "move">,
): Promise<AppliedPatch> {
  const { page, tab } = session;
  const target = await session.requireTarget(patch.selector);
  if (/^(html|head|body)$/.test(target.tagName))
    throw new PatchRefusal("invalid", `A page has exactly one <${target.tagName}>. Select an element inside it.`);
  const source = requireSource(target);
  const element = source.parentNode?.nodeName === "picture" ? (source.parentNode as Element) : source;
  const { edits, children } = await planStructureEdits(session, patch, element);

  // With omitted or misnested tags, the same source can be parsed differently in another position.
  const expectedParent = { ...(element.parentNode as Element), childNodes: children };
  const pageEdits = edits.filter(({ path }) => path === page.path);
  const newPage = new SourcePage(page.path, applyEdits(page.html, pageEdits));
  const newParent = findByPosition(newPage, element.parentNode as Element);
  if (!newParent || describeTree(newParent) !== describeTree(expectedParent))
    throw createUnverifiedRefusal(`the HTML around ${target.label} has unclosed tags, and would be nested differently`);

  const countErrors = (): number => tab.recorder.findings.filter(({ kind }) => kind === "error").length;
  const oldErrorCount = countErrors();
  const oldIndexes = new Set(await tab.callFunction(listRenderedIndexes));
  const locations = await session.writeEdits(edits);
  await session.showView(view);
  if (countErrors() > oldErrorCount) throw createUnverifiedRefusal("a script of the page then fails");
  const renderedIndexes = await tab.callFunction(listRenderedIndexes);
  const oldIndexesByElement = new Map(page.elements.map((other, index) => [other, index]));
  const newIndexesByElement = new Map(newPage.elements.map((other, index) => [other, index]));
  const positions = listChildElements(newParent).flatMap((child, index) =>
    oldIndexes.has(oldIndexesByElement.get(children[index] as Element) ?? -1)
      ? {
          position: renderedIndexes.indexOf(newIndexesByElement.get(child) ?? -1),
          isTarget: children[index] === element,
        }
      : [],
  );
  const targetIndex = positions.findLastIndex(({ isTarget }) => isTarget);
  const neighborIndex = targetIndex + (patch.type === "move" && patch.direction === "before" ? 1 : -1);
  const [position = -1, neighborPosition = -1] = [targetIndex, neighborIndex].map(
    (index) => positions[index]?.position,
  );
  const isInOrder = position >= 0 && Math.sign(position - neighborPosition) === targetIndex - neighborIndex;
  if (patch.type !== "remove" && !isInOrder)
    throw createUnmappedRefusal(`A script determines the position of ${target.label}`);

  const summaries = { duplicate: "Duplicated", remove: "Deleted", move: "Moved" };
  const direction = patch.type === "move" ? (patch.direction === "before" ? " up" : " down") : "";
  return { summary: `${summaries[patch.type]} ${target.label}${direction}.`, locations };
}

/** Returns the element of `page` that has the same position in the tree as `element` has in its own page. */
function findByPosition(page: SourcePage, element: Element): Element | undefined {
  const parent = element.parentNode as Element | null;
  if (!parent?.tagName) return page.root;
  const newParent = findByPosition(page, parent);
  return newParent && listChildElements(newParent)[listChildElements(parent).indexOf(element)];
}
