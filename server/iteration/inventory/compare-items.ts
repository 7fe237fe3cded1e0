import type { Item } from "./elements";
import type { Inventory, Section } from "./inventory";
import { forEachInChunks } from "./inventory";

interface LocatedItem {
  item: Item;
  section: Section;
}

/** An item that was removed or, if `replacement` is set, replaced. */
export interface ItemDifference extends LocatedItem {
  replacement?: Item;
}

const ANY_UNIT = "*";

const getValueKey = ({ kind, value, unit = "" }: Item): string => `${kind}\0${value}\0${unit}`;
const getCountKey = ({ kind, value }: Item): string => `${kind}\0${value}`;
const getLabelKey = ({ item }: LocatedItem): string => `${item.kind}\0${item.label}`;
const getSectionKey = ({ item, section }: LocatedItem): string => `${item.kind}\0${section.heading}`;
const getFullKey = ({ item }: LocatedItem): string => `${item.label}\0${getValueKey(item)}`;

export async function compareItems(before: Inventory, after: Inventory): Promise<ItemDifference[]> {
  const [oldItems, newItems] = [await listItems(before), await listItems(after)];
  const [missingItems, addedItems] = await removeCommonItems(oldItems, newItems);
  if (missingItems.length === 0) return [];

  const remainingKeys = new Set<string>();
  await forEachInChunks(newItems, ({ item }) => {
    const { kind, label, value, unit, aliases = [] } = item;
    // A link counts as present only if both its `label` and its target match.
    if (kind === "link") remainingKeys.add(`${label}\0${value}`);
    remainingKeys.add(getValueKey(item));
    for (const alias of aliases) remainingKeys.add(getValueKey({ ...item, value: alias }));
    if (unit) remainingKeys.add(getValueKey({ ...item, unit: ANY_UNIT }));
  });
  const countChanges = new Map<string, number>();
  const getCountChange = (item: Item): number => countChanges.get(getCountKey(item)) ?? 0;
  await forEachInChunks(missingItems, ({ item }) => countChanges.set(getCountKey(item), getCountChange(item) - 1));
  await forEachInChunks(addedItems, ({ item }) => countChanges.set(getCountKey(item), getCountChange(item) + 1));

  const addedByLabel = await groupItems(addedItems, getLabelKey);
  const replacements = new Map<Item, Item>();
  const replacementKeys = new Set<string>();
  await forEachInChunks(missingItems, (locatedItem) => {
    const replacement = addedByLabel.get(getLabelKey(locatedItem))?.pop()?.item;
    if (!replacement) return;
    replacements.set(locatedItem.item, replacement);
    replacementKeys.add(`${getValueKey(locatedItem.item)}\0${getValueKey(replacement)}`);
  });

  const isNewValue = ({ item }: LocatedItem): boolean => getCountChange(item) > 0 && /figure|image/.test(item.kind);
  const addedBySection = await groupItems([...addedByLabel.values()].flat().filter(isNewValue), getSectionKey);
  const differences: ItemDifference[] = [];
  await forEachInChunks(missingItems, (locatedItem) => {
    const { item } = locatedItem;
    const replacement = replacements.get(item);
    if (isPlaceholderLink(item, before) || (replacement && isEquivalent(item, replacement, after))) return;
    const isStillPresent =
      remainingKeys.has(getValueKey(item)) ||
      remainingKeys.has(getValueKey({ ...item, unit: item.unit ? "" : ANY_UNIT }));
    // A layout change can pair a label with another value. That is not a replacement unless a value's count changes or
    // two values are swapped.
    const isReplaced =
      replacement &&
      (item.value === replacement.value ||
        ((!isStillPresent || getCountChange(item) < 0) && getCountChange(replacement) > 0) ||
        replacementKeys.has(`${getValueKey(replacement)}\0${getValueKey(item)}`));
    const isUnlinked =
      item.kind === "link" && getCountChange(item) < 0 && !remainingKeys.has(`${item.label}\0${item.value}`);
    if (isReplaced) differences.push({ ...locatedItem, replacement });
    else if (!isStillPresent || isUnlinked)
      differences.push({ ...locatedItem, replacement: addedBySection.get(getSectionKey(locatedItem))?.pop()?.item });
  });
  return differences;
}

function isPlaceholderLink({ kind, value }: Item, inventory: Inventory): boolean {
  if (kind !== "link") return false;
  return (
    value === "" ||
    value.startsWith("javascript:") ||
    (value.startsWith("#") && !/^#[!/]./.test(value) && !inventory.ids.has(value.slice(1)))
  );
}

function isEquivalent(item: Item, replacement: Item, after: Inventory): boolean {
  if (item.value === replacement.value) return !item.unit || !replacement.unit;
  // A link is equivalent if its anchor was renamed together with it.
  const isAnchor = ({ kind, value }: Item): boolean => kind === "link" && value.startsWith("#");
  return (
    isAnchor(item) &&
    isAnchor(replacement) &&
    !after.ids.has(item.value.slice(1)) &&
    after.ids.has(replacement.value.slice(1))
  );
}

async function listItems({ sections }: Inventory): Promise<LocatedItem[]> {
  const locatedItems: LocatedItem[] = [];
  await forEachInChunks(sections, (section) => {
    for (const item of section.items) locatedItems.push({ item, section });
  });
  return locatedItems;
}

/** Returns the items only in `oldItems` and the items only in `newItems`, as a multiset difference. */
async function removeCommonItems(
  oldItems: LocatedItem[],
  newItems: LocatedItem[],
): Promise<[LocatedItem[], LocatedItem[]]> {
  // Most steps change few items, so skip the common prefix and suffix without building their keys.
  const maxLength = Math.min(oldItems.length, newItems.length);
  const isEqualAt = (index: number): boolean => {
    const [a, b] = [oldItems.at(index)?.item, newItems.at(index)?.item];
    return a?.kind === b?.kind && a?.label === b?.label && a?.value === b?.value && a?.unit === b?.unit;
  };
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < maxLength && isEqualAt(prefixLength)) prefixLength++;
  while (prefixLength + suffixLength < maxLength && isEqualAt(-1 - suffixLength)) suffixLength++;
  const trimEnds = (items: LocatedItem[]): LocatedItem[] => items.slice(prefixLength, items.length - suffixLength);

  const unmatchedGroups = await groupItems(trimEnds(newItems), getFullKey);
  const missingItems: LocatedItem[] = [];
  await forEachInChunks(trimEnds(oldItems), (locatedItem) => {
    const key = getFullKey(locatedItem);
    const group = unmatchedGroups.get(key);
    if (!group?.pop()) missingItems.push(locatedItem);
    if (group?.length === 0) unmatchedGroups.delete(key);
  });
  return [missingItems, [...unmatchedGroups.values()].flat().reverse()];
}

/** Groups `items` by `getKey`. Each group is reversed, so that `pop` returns its items in page order. */
async function groupItems(
  items: LocatedItem[],
  getKey: (item: LocatedItem) => string,
): Promise<Map<string, LocatedItem[]>> {
  const groups = new Map<string, LocatedItem[]>();
  await forEachInChunks(items.toReversed(), (locatedItem) => {
    const key = getKey(locatedItem);
    const group = groups.get(key);
    if (group) group.push(locatedItem);
    else groups.set(key, [locatedItem]);
  });
  return groups;
}
