import type { ErrorInfo } from "../../../src/core/errors";
import { type ListValue, toText, type Value } from "../../../src/core/values";
import type { Candidates, Path } from "../../../src/core/workflow/run";
import { hashValue } from "../cache/hash";

/** One item of a fan-out, which leaves through the `each` port or through a numbered port. */
export interface Branch {
  id: string;
  index: number;
  total: number;
  label: string | null;
  /** Set for a numbered port, which opens no frame: the number of equal items before this one. */
  occurrence?: number;
  /** Set for a numbered port: the item's content id. */
  contentId?: string | null;
}

/** The error of a failed step, with its node's title for the messages of downstream steps. */
export interface UpstreamError {
  title: string;
  error: ErrorInfo;
}

/** The result on one wire. */
export type EdgeResult = { branches: readonly Branch[] } & (
  | { status: "value"; value: Value; isCached: boolean; candidates?: Candidates }
  /** `gap`: the source step failed or was skipped. `missing`: it succeeded, but has no value for this wire. */
  | { status: "gap" | "missing"; reason: string; upstreamErrors: readonly UpstreamError[] }
  | { status: "pending" }
);

/** Returns the result on the output `port` of a step that has ended. */
export type OutputReader = (port: string) => EdgeResult;

/** One instance of a scope: the workflow itself, one item of a fan-out or one round of a loop. */
export interface ScopeFrame {
  parent?: ScopeFrame;
  path: Path;
  /** One key for each level of `path`: the item's content hash and occurrence, or the round's index. */
  itemKeys: string[];
  /** The last entry of `itemKeys` for this frame and for every other item of the same list. */
  siblingKeys: ReadonlySet<string>;
  branches: readonly Branch[];
  /** The item's value. It is undefined for a round. */
  value?: Value | null;
  /** Reads the outputs that the scope's opening node supplies to this frame. */
  readOpenerOutput?: OutputReader;
  /** The outputs of each step in this frame, by node id. */
  stepOutputs: Map<string, Promise<OutputReader>>;
  /** The scopes opened from this frame, by the opening node's id. A loop lists only its first round in `frames`. */
  childScopes: Map<string, { frames: ScopeFrame[]; maxFrameCount: number }>;
}

const NO_SIBLING_KEYS: ReadonlySet<string> = new Set();

export function createRootFrame(): ScopeFrame {
  const emptyMaps = { stepOutputs: new Map(), childScopes: new Map() };
  return { path: [], itemKeys: [], siblingKeys: NO_SIBLING_KEYS, branches: [], ...emptyMaps };
}

export function createChildFrame(
  parent: ScopeFrame,
  index: number,
  itemKey: string,
  fields: Pick<ScopeFrame, "siblingKeys" | "branches" | "value" | "readOpenerOutput">,
): ScopeFrame {
  const path = [...parent.path, index];
  const itemKeys = [...parent.itemKeys, itemKey];
  return { parent, path, itemKeys, ...fields, stepOutputs: new Map(), childScopes: new Map() };
}

export function createRoundFrame(
  parent: ScopeFrame,
  roundIndex: number,
  branches: readonly Branch[],
  readOpenerOutput: OutputReader,
): ScopeFrame {
  const fields = { siblingKeys: NO_SIBLING_KEYS, branches, readOpenerOutput };
  return createChildFrame(parent, roundIndex, String(roundIndex), fields);
}

export function getFrameAtDepth(frame: ScopeFrame, depth: number): ScopeFrame {
  return frame.parent && frame.path.length > depth ? getFrameAtDepth(frame.parent, depth) : frame;
}

export function getItemKey(frame: ScopeFrame): string {
  return frame.itemKeys.join("/");
}

/** Whether `itemKey` may still be in the run. The items inside another branch are unknown, so they count as present. */
export function isItemPresent(itemKey: string, frame: ScopeFrame): boolean {
  const levelKeys = itemKey === "" ? [] : itemKey.split("/");
  if (levelKeys.length !== frame.itemKeys.length) return false;
  const depth = levelKeys.findIndex((key, index) => key !== frame.itemKeys[index]);
  return depth < 0 || getFrameAtDepth(frame, depth + 1).siblingKeys.has(levelKeys[depth] as string);
}

/** Returns `<content hash>-<occurrence>` for each item, so that its key does not change when the list is reordered. */
export function computeItemKeys(items: readonly (Value | null)[]): string[] {
  const countsByHash = new Map<string, number>();
  return items.map((item) => {
    const contentHash = item ? hashValue(item).slice(0, 16) : "gap";
    const occurrence = countsByHash.get(contentHash) ?? 0;
    countsByHash.set(contentHash, occurrence + 1);
    return `${contentHash}-${occurrence}`;
  });
}

/** Returns the number at the end of one level's key: an item's occurrence or a round's index. */
export function getOccurrence(levelKey = ""): number {
  return Number(levelKey.split("-").at(-1));
}

export function createBranch(openerId: string, frame: ScopeFrame, list: ListValue, index: number): Branch {
  const item = list.items[index];
  const itemText = item?.type === "text" || item?.type === "data" ? toText(item) : undefined;
  const label = itemText || list.labels?.[index] || (item && "name" in item && item.name) || null;
  return { id: `${openerId}:${[...frame.path, index].join(".")}`, index, total: list.items.length, label };
}

/** Returns the branches that contain a step. A step that reads two different branches is in neither. */
export function joinBranches(frame: ScopeFrame, edgeResults: readonly EdgeResult[]): readonly Branch[] {
  const deepestBranches = edgeResults.reduce(
    (longestList, { branches }) => (branches.length > longestList.length ? branches : longestList),
    frame.branches,
  );
  const divergenceDepth = deepestBranches.findIndex(
    ({ id }, depth) =>
      depth >= frame.branches.length && edgeResults.some(({ branches }) => (branches[depth]?.id ?? id) !== id),
  );
  return divergenceDepth < 0 ? deepestBranches : deepestBranches.slice(0, divergenceDepth);
}
