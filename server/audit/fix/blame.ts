import { DESKTOP, type Finding, PHONE } from "../../../src/core/iteration/capture";
import type { Tab } from "../../render/browser/tab";
import type { PageWithFonts } from "../../render/network/page-origin";
import type { Repair } from "./types";

/**
 * Returns, for each of `subjectSelectors`, the fewest steps in the tree from one of its elements to an element of
 * `selector`. With `isInheritance`, only ancestors count. It is null if there is no such path.
 */
function measureTreeDistances(selector: string, subjectSelectors: string[], isInheritance: boolean): (number | null)[] {
  const MAX_ELEMENTS = 20;
  const listAncestry = (element: Element | null): Element[] =>
    element ? [element, ...listAncestry(element.parentElement)] : [];
  const ancestries = [...document.querySelectorAll(selector)].slice(0, MAX_ELEMENTS).map(listAncestry);
  return subjectSelectors.map((subjectSelector) => {
    const distances = [...document.querySelectorAll(subjectSelector)].flatMap((subject) =>
      ancestries.flatMap((ancestry) => {
        const subjectAncestry = listAncestry(subject);
        const downCount = subjectAncestry.findIndex((node) => ancestry.includes(node));
        const upCount = ancestry.indexOf(subjectAncestry[downCount] as Element);
        // A change inside an element, or on an ancestor, affects it more than a change in another branch.
        const isOtherBranch = downCount > 0 && upCount > 0;
        return isInheritance && downCount > 0 ? [] : [upCount + downCount + (isOtherBranch ? 2 : 0)];
      }),
    );
    return distances.length > 0 ? distances.reduce((a, b) => Math.min(a, b)) : null;
  });
}

function canAffect({ rules }: Repair, { minWidth, maxWidth, kind }: Finding): boolean {
  const width = kind === "accessibility" ? DESKTOP.width : PHONE.width;
  return rules.some(
    (rule) =>
      (rule.minWidth ?? 0) <= (maxWidth ?? width) && (rule.maxWidth ?? Number.POSITIVE_INFINITY) >= (minWidth ?? width),
  );
}

/** Returns those of `repairs` that are nearest to the elements of `regression`, among those that can have caused it. */
async function findCulprits(tab: Tab, regression: Finding, repairs: Repair[]): Promise<Repair[]> {
  const { kind, selector, relatedSelector, otherSelectors = [], minWidth } = regression;
  const isAboutColor = kind === "contrast" || kind === "accessibility";
  const activeRepairs = repairs.filter((repair) => canAffect(repair, regression));
  const geometryRepairs = activeRepairs.filter(({ type }) => type !== "color");
  async function findNearest(suspects: Repair[], isInheritance: boolean): Promise<Repair[]> {
    if (!selector) return [];
    const selectors = [selector, relatedSelector ?? [], otherSelectors].flat().join();
    const subjects = suspects.map(({ rules }) => rules.map((rule) => rule.restingSelector ?? rule.selector).join());
    const distances = await tab.callFunction(measureTreeDistances, selectors, subjects, isInheritance);
    const minDistance = Math.min(...distances.filter((distance) => distance !== null));
    return suspects.filter((_, index) => distances[index] === minDistance);
  }
  const suspectLists = [
    isAboutColor
      ? await findNearest(
          activeRepairs.filter(({ type }) => type === "color"),
          true,
        )
      : [],
    // Only a phone reads the viewport tag, and its findings have no range.
    kind === "overflow" && minWidth === undefined ? repairs.filter(({ type }) => type === "viewport") : [],
    await findNearest(geometryRepairs, false),
    repairs.filter(({ type }) => type === "viewport" && minWidth === undefined),
    repairs.filter(({ type }) => (type === "color") === isAboutColor),
  ];
  return suspectLists.find((suspects) => suspects.length > 0) ?? repairs;
}

/** Returns the repairs that are to blame for `regressions`. `page` has all of `repairs`. */
export async function findBlamedRepairs(
  tab: Tab,
  page: PageWithFonts,
  regressions: Finding[],
  repairs: Repair[],
): Promise<Repair[]> {
  await tab.loadPage(page, DESKTOP);
  const blamedRepairs = new Set<Repair>();
  for (const regression of regressions)
    for (const repair of await findCulprits(tab, regression, repairs)) blamedRepairs.add(repair);
  return [...blamedRepairs];
}
