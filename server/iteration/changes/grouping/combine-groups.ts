import type { Change } from "../../../../src/core/editing/changes";
import { formatCount } from "../../../../src/core/format";
import { groupBy } from "../../../../src/core/group-by";
import { yieldIfDue } from "../../../sites/css/yielder";
import { type ChangeContext, listGroupElements } from "../context";
import type { Edit } from "../diff/edit";
import { listStyleDeltas } from "../diff/style-deltas";
import { describeEdits, isStyleEdit } from "../naming/describe-edits";
import { capitalizeText, findRegion, joinWords, nameElement } from "../naming/element-names";
import { listAspects } from "../naming/style-phrases";
import { listAncestry, type SourceNode } from "../syntax/source-node";

export interface NamedGroup extends Pick<Change, "summary" | "details" | "kind"> {
  edits: Edit[];
}

interface Group {
  edits: Edit[];
  kind: Change["kind"];
  /** The part of the site that has all of its elements, or an empty string. */
  area: string;
  /** The aspect of the design that it changes most. */
  aspect: string;
}

/** A longer list is shortened by combining changes. */
const MAX_CHANGES = 14;
const MAX_DETAILS = 12;
const UNUSED_AREA = "unused";

function findArea(edits: readonly Edit[], elements: readonly SourceNode[], context: ChangeContext): string {
  const [element] = elements;
  if (!element) return edits.every((edit) => context.ruleTargets.get(edit)?.length) ? UNUSED_AREA : "";
  if (listAncestry(element).some(({ name }) => name === "head")) return "page settings";
  const region = findRegion(element);
  if (region && elements.every((other) => findRegion(other) === region)) return nameElement(region);
  return "";
}

function toGroup(edits: Edit[], context: ChangeContext): Group {
  const styleCount = edits.filter((edit) => isStyleEdit(edit) || (edit.after ?? edit.before)?.name === "class").length;
  const hasNewElement = edits.some(
    (edit) => edit.action === "insert" && edit.after?.type === "element" && !/^(link|style)$/.test(edit.after.name),
  );
  const isFile = edits.every(({ action }) => action === "file");
  const kind = isFile ? "file" : styleCount >= edits.length * (hasNewElement ? 0.9 : 0.5) ? "style" : "content";
  const area = findArea(edits, listGroupElements(edits, context), context);
  return { edits, kind, area, aspect: kind === "style" ? (listAspects(listStyleDeltas(edits))[0] ?? "details") : "" };
}

function describeCombination(groups: readonly Group[]): string {
  const [{ kind }] = groups as [Group];
  const areas = new Set(groups.map(({ area }) => area));
  const area = areas.size === 1 ? groups[0]?.area : "";
  if (kind === "file") return `${formatCount(groups.length, "file")} are added, changed or removed`;
  if (area === UNUSED_AREA) return "Styles that match nothing in the pages’ HTML";
  const counts = [...groupBy(groups, ({ aspect }) => aspect)].sort((a, b) => b[1].length - a[1].length);
  const aspects = joinWords(counts.slice(0, 3).map(([aspect]) => aspect));
  const subject = kind === "style" ? `new ${aspects}` : `${groups.length} edits to the content`;
  return capitalizeText(area ? `${area}: ${subject}` : `${subject} across the site`);
}

/** Combines the largest sets of `lists` with equal keys first, until there are few enough. */
function combineBy(lists: Group[][], getKey: (group: Group) => string): Group[][] {
  let excessCount = lists.length - MAX_CHANGES;
  const buckets = [...groupBy(lists, ([group]) => getKey(group as Group)).values()].sort((a, b) => b.length - a.length);
  return buckets.flatMap((bucket) => {
    if (excessCount <= 0) return bucket;
    excessCount -= bucket.length - 1;
    return [bucket.flat()];
  });
}

/** Names each of `editGroups`, and combines them by area and by aspect if there are too many to read. */
export async function combineGroups(editGroups: readonly Edit[][], context: ChangeContext): Promise<NamedGroup[]> {
  const groups: Group[] = [];
  for (const edits of editGroups) {
    groups.push(toGroup(edits, context));
    await yieldIfDue();
  }
  let lists = groups.map((group) => [group]);
  lists = combineBy(lists, ({ kind, area, aspect }) => `${kind} ${area || aspect}`);
  lists = combineBy(lists, ({ kind, area, aspect }) => (area === UNUSED_AREA ? area : `${kind} ${aspect}`));
  const indexes = new Map(groups.map((group, index) => [group, index]));
  // A change that shows nowhere comes last.
  const getRank = ([group]: Group[]): number =>
    (group?.area === UNUSED_AREA ? groups.length : 0) + (indexes.get(group as Group) ?? 0);
  const namedGroups: NamedGroup[] = [];
  for (const list of lists.sort((a, b) => getRank(a) - getRank(b))) {
    const summaries = [...new Set(list.slice(0, MAX_DETAILS).map(({ edits }) => describeEdits(edits, context)))];
    const isCombined = list.length > 1;
    const remainder = list.length > MAX_DETAILS ? [`${list.length - MAX_DETAILS} more`] : [];
    namedGroups.push({
      edits: list.flatMap(({ edits }) => edits),
      kind: (list[0] as Group).kind,
      summary: isCombined ? describeCombination(list) : (summaries[0] as string),
      details: isCombined ? [...summaries, ...remainder] : [],
    });
    await yieldIfDue();
  }
  return namedGroups;
}
