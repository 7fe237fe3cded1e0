import type { listCssRules } from "../../../render/in-page/css-rules";
import type { ElementRegistry } from "../../contrast/in-page/element-registry";

/** Returns the elements that a `:hover` rule reacts to, in batches that can be hovered at the same time. */
export function listHoverBatches(registry: ElementRegistry, listRules: typeof listCssRules): number[][] {
  const MAX_TRIGGERS = 600;
  const MAX_SIMILAR_TRIGGERS = 3;
  const MAX_SINGLE_BATCHES = 4;

  function resolveNesting(rule: CSSRule | null): string {
    if (!rule) return ":root";
    if (!(rule instanceof CSSStyleRule)) return resolveNesting(rule.parentRule);
    return rule.selectorText.replace(/(?<!\\)&/g, () => `:is(${resolveNesting(rule.parentRule)})`);
  }
  /** Returns the selector that ends at `endIndex`, from the start of its list item or of the enclosing function. */
  function getSelectorBefore(selectorList: string, endIndex: number): string {
    const startIndexes = [0];
    for (const { 0: token, index } of selectorList.slice(0, endIndex).matchAll(/\\.|[(),]/g)) {
      if (token === ")" || token === ",") startIndexes.pop();
      if (token === "(" || token === ",") startIndexes.push(index + 1);
    }
    return selectorList.slice(startIndexes.at(-1), endIndex).replace(/:(link|visited|hover)\b/g, "");
  }
  function selectElements(selector: string): Element[] {
    return CSS.supports(`selector(${selector})`) ? [...document.querySelectorAll(selector)] : [];
  }

  function isShown(element: Element): boolean {
    const { left, right } = element.getBoundingClientRect();
    return right > 0 && left < innerWidth && element.checkVisibility({ visibilityProperty: true });
  }

  const triggers = new Set<Element>();
  // Hovering one of these restyles its neighbors, so it cannot share a batch with them.
  const interferingGroups: Element[][] = [];
  const selectorLists = listRules().flatMap((rule) => (rule instanceof CSSStyleRule ? [resolveNesting(rule)] : []));
  for (const selectorList of new Set(selectorLists)) {
    for (const { index } of selectorList.matchAll(/(?<!\\):hover\b/g)) {
      const elements = selectElements(getSelectorBefore(selectorList, index)).filter(({ textContent }) =>
        textContent.trim(),
      );
      for (const element of elements) triggers.add(element);
      const isInterfering = /^[^,]*[+~]/.test(selectorList.slice(index)) || selectorList.includes(":has(");
      if (isInterfering && elements.length > 1) interferingGroups.push(elements);
    }
  }
  // The rules of a stylesheet from another origin cannot be read.
  if ([...document.styleSheets].some(({ href }) => href && !href.startsWith(location.origin)))
    for (const element of selectElements(":is(a[href], button)")) triggers.add(element);
  for (const element of selectElements("input:is([type=submit], [type=button], [type=reset])")) triggers.add(element);
  for (const element of [document.documentElement, document.body]) triggers.delete(element);

  const getDepth = ({ parentElement }: Element): number =>
    parentElement ? getDepth(parentElement) + Number(triggers.has(parentElement)) : 0;
  const interferingElements = new Set(interferingGroups.flat());
  const batches: Element[][] = [];
  const countsBySignature = new Map<string, number>();
  for (const element of triggers) {
    const depth = getDepth(element);
    // A hidden element inside another trigger may be part of a menu that appears on hover.
    if (interferingElements.has(element) || (depth === 0 && !isShown(element))) continue;
    const signature = registry.getSignature(element);
    const count = (countsBySignature.get(signature) ?? 0) + 1;
    countsBySignature.set(signature, count);
    if (triggers.size > MAX_TRIGGERS && count > MAX_SIMILAR_TRIGGERS) continue;
    batches[depth] ??= [];
    batches[depth].push(element);
  }
  const representatives = new Set(interferingGroups.flatMap((group) => group.find(isShown) ?? []));
  const singleBatches = [...representatives].slice(0, MAX_SINGLE_BATCHES).map((element) => [element]);
  return [...batches.filter(Boolean), ...singleBatches].map((batch) => batch.map(registry.getId));
}

/** Returns, for each of the elements `ids`, the nearest of `triggerIds` that is the element or contains it. */
export function findTriggerIds(registry: ElementRegistry, ids: number[], triggerIds: number[]): number[] {
  const triggers = new Set(triggerIds.map(registry.getElement));
  function findTrigger(element: Element): Element {
    const parent = registry.getParent(element);
    return triggers.has(element) || !parent ? element : findTrigger(parent);
  }
  return ids.map((id) => registry.getId(findTrigger(registry.getElement(id))));
}
