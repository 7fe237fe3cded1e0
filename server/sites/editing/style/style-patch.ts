import type { PatchOfType, SourceLocation } from "../../../../src/core/editing/patch";
import { formatCount, truncateText } from "../../../../src/core/format";
import { type AppliedPatch, type EditSession, TARGET_SELECTOR, type Target, type View } from "../edit-session";
import { setTargetAttribute } from "../in-page/elements";
import { hasValue, isSupported, listLonghands, listMediaQueries, snapshotStyles } from "../in-page/styles";
import { createUnverifiedRefusal, PatchRefusal } from "../refusal";
import { createTemplateMasks, isSelfContained, listVariableNames, maskTemplateValue } from "../source/css-declarations";
import { applyEdits } from "../source/text-edits";
import { sampleWidths } from "./breakpoints";
import { type Cascade, listOwnWinners, readCascade } from "./cascade";
import { type Group, GroupFinder, toElementSelector } from "./groups";
import { STATE_PATTERN } from "./selectors";
import { createStyleEdits, type NewStyle, type StyleEdits } from "./style-edits";
import { planStyle, type StyleRequest } from "./style-plan";

type StylePatch = PatchOfType<"style">;

/** The page at one width before the patch. `snapshot` has the elements that must not change. */
interface Sample {
  width: number;
  isInRange: boolean;
  cascade: Cascade;
  snapshot: Record<string, string>;
}

const PROPERTY_LABELS: Partial<Record<string, string>> = {
  "background-color": "fill",
  "border-radius": "corner radius",
  "font-family": "font",
  "text-align": "alignment",
};
const STATE_LABELS = { default: "", dark: " in dark mode", hover: " on hover", focus: " on focus" };

function describePatch({ property, value, state = "default", maxWidth }: StylePatch, subject: string): string {
  const label = PROPERTY_LABELS[property] ?? property.replace(/(?<=\w)-/g, " ").replace("color", "colour");
  const range = maxWidth ? ` at ${maxWidth} px and narrower` : "";
  return `Set the ${label} of ${subject} to ${truncateText(value, 40)}${STATE_LABELS[state]}${range}.`;
}

/** Returns the longhands of `property`. Throws unless `value` is valid for it. */
async function requireLonghands({ tab }: EditSession, { property, value }: NewStyle): Promise<string[]> {
  const [longhands = []] = /^[\w-]+$/.test(property) ? await tab.callFunction(listLonghands, [property]) : [];
  if (longhands.length === 0) throw new PatchRefusal("invalid", `“${property}” is not a CSS property.`);
  if (isSelfContained(value) && (await tab.callFunction(isSupported, property, maskTemplateValue(value))))
    return longhands;
  throw new PatchRefusal("invalid", `“${truncateText(value, 60)}” is not a valid value for “${property}”.`);
}

/** Applies one style patch: reads the cascade at each relevant width, edits the source, and checks the result. */
class StylePatcher {
  #excludedSelector = "";

  constructor(
    private readonly session: EditSession,
    private readonly view: View,
    private readonly patch: StylePatch,
    private readonly style: NewStyle,
  ) {}

  /** Returns the applied patch, or else the reason why the edited page was wrong. */
  async tryPatch(isFallback: boolean): Promise<AppliedPatch | string> {
    const { session, patch, style } = this;
    const { state = "default", maxWidth } = patch;
    await session.showView(this.view);
    const target = await session.requireTarget(patch.selector);
    const longhands = await requireLonghands(session, style);
    const nodeId = await session.forceState(state);
    const sheets = await session.sheets.listSheets(session.site, session.page);
    const readRules = (): Promise<Cascade> => readCascade(session, target, nodeId, sheets);
    const groups = new GroupFinder(session, target);
    const cascade = await readRules();
    const group = patch.scope === "rule" ? await groups.findGroup(cascade, longhands) : undefined;
    const subject = await this.#describeSubject(target, groups, group);
    const samples = await this.#takeSamples(cascade, longhands, readRules, group);

    const getCascades = (isInRange: boolean): Cascade[] =>
      samples.flatMap((sample) => (sample.isInRange === isInRange ? [sample.cascade] : []));
    const request: StyleRequest = {
      ...{ session, target, groups, sheets, longhands, state, maxWidth, group, isFallback },
      cascades: getCascades(true),
      widerCascades: getCascades(false),
    };
    const edits = await createStyleEdits(request, await planStyle(request), style);
    const locations = await this.#writeEdits(edits, target);
    return (await this.#findDefect(samples, longhands, group)) ?? { summary: describePatch(patch, subject), locations };
  }

  async #describeSubject({ label }: Target, groups: GroupFinder, group?: Group): Promise<string> {
    const otherCount = group ? ((await groups.listElements(toElementSelector(group.selectors)))?.length ?? 1) - 1 : 0;
    return otherCount > 0 ? `${label} and ${formatCount(otherCount, "other")} like it` : label;
  }

  #takeSnapshot(longhands: string[], isInRange: boolean): Promise<Record<string, string>> {
    const { tab, page } = this.session;
    return tab.callFunction(
      snapshotStyles,
      longhands,
      isInRange ? this.#excludedSelector : ":not(*)",
      page.elements.length,
    );
  }

  async #takeSamples(
    ownCascade: Cascade,
    longhands: string[],
    readRules: () => Promise<Cascade>,
    group: Group | undefined,
  ): Promise<Sample[]> {
    const { session, view, patch } = this;
    const variables = listOwnWinners(ownCascade, longhands).flatMap(({ value }) => listVariableNames(value));
    const queries = [
      ...(await session.tab.callFunction(listMediaQueries, [...longhands, ...variables], STATE_PATTERN)),
      ...(await session.sheets.listRemoteMediaQueries()),
    ];
    this.#excludedSelector = `:is(${toElementSelector([TARGET_SELECTOR, ...(group?.selectors ?? [])])})`;
    const samples: Sample[] = [];
    for (const width of sampleWidths(queries, view.width, patch.maxWidth)) {
      await session.setWidth(width);
      const isInRange = width <= (patch.maxWidth ?? width);
      const cascade = width === view.width ? ownCascade : await readRules();
      samples.push({ width, isInRange, cascade, snapshot: await this.#takeSnapshot(longhands, isInRange) });
    }
    return samples;
  }

  /** Updates the loaded page in place where that gives the same result as loading it again. */
  async #writeEdits(
    { edits, sheetTexts, attributes, hasNewElement }: StyleEdits,
    target: Target,
  ): Promise<SourceLocation[]> {
    const { session, patch } = this;
    const { page, tab, cdp } = session;
    const isUntouchedByScripts = (name: string): boolean =>
      target.source !== undefined &&
      !target.isCloned &&
      page.getAttributeValue(target.source, name) === target.attributes[name];
    const isLive =
      !hasNewElement &&
      !patch.value.includes("{{") &&
      [...attributes.keys()].every(isUntouchedByScripts) &&
      [...sheetTexts.keys()].every(({ owner }) => owner !== undefined);
    const locations = await session.writeEdits(edits, isLive);
    if (isLive) {
      for (const [name, value] of attributes) await tab.callFunction(setTargetAttribute, name, value);
      for (const [{ id }, text] of sheetTexts)
        await cdp.send("CSS.setStyleSheetText", {
          styleSheetId: id,
          text: applyEdits(text, createTemplateMasks(text)),
        });
      await session.waitForImports();
      return locations;
    }
    await session.showView(this.view);
    await session.requireTarget(patch.selector);
    await session.forceState(patch.state ?? "default");
    return locations;
  }

  async #findDefect(samples: readonly Sample[], longhands: string[], group?: Group): Promise<string | undefined> {
    const { session, style } = this;
    let defect: string | undefined;
    // The viewport has the width of the last sample, and ends with that of the view.
    for (const { width, isInRange, snapshot } of samples.toReversed()) {
      await session.setWidth(width);
      if (
        isInRange &&
        !(await session.tab.callFunction(hasValue, style.property, maskTemplateValue(style.value), longhands))
      )
        defect = `another style still sets the ${style.property} at a width of ${width} px`;
      const newSnapshot = await this.#takeSnapshot(longhands, isInRange);
      const changeCount = Object.keys(snapshot).filter(
        (key) => (newSnapshot[key] ?? snapshot[key]) !== snapshot[key],
      ).length;
      if (changeCount > 0)
        defect = `it would also change ${formatCount(changeCount, group ? "unrelated element" : "other element")} at a width of ${width} px`;
    }
    return defect;
  }
}

export async function applyStylePatch(
  session: EditSession,
  view: View,
  patch: StylePatch,
  image?: NewStyle["image"],
): Promise<AppliedPatch> {
  const { site } = session;
  const property = patch.property.startsWith("--") ? patch.property : patch.property.toLowerCase();
  const value = patch.value.replace(/\s*[\r\n\f]\s*/g, " ").trim();
  const patcher = new StylePatcher(session, view, { ...patch, property, value }, { property, value, image });
  const result = await patcher.tryPatch(false);
  if (typeof result !== "string") return result;
  session.setSite(site);
  const fallbackResult = await patcher.tryPatch(true);
  if (typeof fallbackResult !== "string") return fallbackResult;
  throw createUnverifiedRefusal(fallbackResult);
}
