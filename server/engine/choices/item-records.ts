import type { Path } from "../../../src/core/workflow/run";
import { hashJson } from "../cache/hash";
import { getItemKey, getOccurrence, isItemPresent, type ScopeFrame } from "../scheduler/scope-frame";
import type { StepLocation } from "../scheduler/step";
import { getContentId } from "./candidates";

/** A stored pin or choice, with the fields that identify its item after the item's key has changed. */
export interface ItemRecord {
  item: string;
  path: Path;
  /** From `hashItemFields`. It is null until an evaluation has visited the item. */
  itemFields: string[] | null;
}

/** Returns one hash for each column of a row, or for any other value, at every level of `frame`. */
export function hashItemFields({ parent, value, path }: ScopeFrame): string[] {
  if (!parent) return [];
  const isRow = value?.type === "data" && typeof value.data === "object" && value.data !== null;
  const fields = isRow ? Object.entries(value.data as object) : [getContentId(value)];
  return [...hashItemFields(parent), ...fields.map((field) => hashJson([path.length, field]).slice(0, 12))];
}

/** Finds the record of an item whose key was changed, for example by a new column. Use one instance for each evaluation. */
export class RenamedItemFinder<StoredRecord extends ItemRecord> {
  readonly #unclaimedRecords = new Map<string, Set<StoredRecord>>();

  constructor(private readonly listRecords: (nodeId: string) => StoredRecord[]) {}

  /**
   * Returns a record whose item is no longer in the list, and is either this item with columns added or removed, or
   * satisfies `hasSameContent`. Each record is returned once.
   */
  claimRecord(
    { node, frame }: StepLocation,
    hasSameContent: (record: StoredRecord) => boolean,
  ): StoredRecord | undefined {
    const records = this.#unclaimedRecords.get(node.id) ?? new Set(this.listRecords(node.id));
    this.#unclaimedRecords.set(node.id, records);
    const isSameRound = ({ item }: StoredRecord): boolean =>
      node.scope.every(({ kind }, depth) => kind === "items" || item.split("/")[depth] === frame.itemKeys[depth]);
    const orphanedRecords = [...records].filter(
      (record) => record.path.length === frame.path.length && !isItemPresent(record.item, frame) && isSameRound(record),
    );
    if (orphanedRecords.length === 0) return undefined;

    const fields = new Set(hashItemFields(frame));
    const sameRowRecords = orphanedRecords.filter(
      ({ itemFields }) =>
        itemFields &&
        itemFields.filter((field) => fields.has(field)).length === Math.min(itemFields.length, fields.size),
    );
    const matches = sameRowRecords.length > 0 ? sameRowRecords : orphanedRecords.filter(hasSameContent);
    const getOccurrences = (item: string): string => item.split("/").map(getOccurrence).join();
    const record =
      matches.find(({ path }) => path.join() === frame.path.join()) ??
      matches.find(({ item }) => getOccurrences(item) === getOccurrences(getItemKey(frame))) ??
      matches[0];
    if (record) records.delete(record);
    return record;
  }
}
