import { formatCount } from "../../../src/core/format";
import type { Finding } from "../../../src/core/iteration/capture";
import type { Edges } from "../contrast/in-page/paint-context";
import { getColorDistance } from "../contrast/judge-text";
import { capturePixels, type ReadPixel } from "../contrast/page-pixels";
import { getWidthRange, quoteText, splitByRange, toFindingState } from "./contrast-findings";
import { describeFocusTargets, drawOutlines, type FocusTarget, findScriptedFocusIds } from "./in-page/focus";
import type { StateSession } from "./state-session";
import type { WidthSample } from "./width-samples";

/** Smaller changes are rounding, or too faint to notice. */
const MIN_COLOR_DISTANCE = 5;
const MIN_CHANGED_PIXELS = 4;

export interface InvisibleFocus {
  id: number;
  selector: string;
  label: string;
  isDark: boolean;
  sample: WidthSample;
}

function hasChanged({ left, top, right, bottom }: Edges, readBefore: ReadPixel, readAfter: ReadPixel): boolean {
  let changedCount = 0;
  for (let y = top; y < bottom && changedCount < MIN_CHANGED_PIXELS; y++) {
    for (let x = left; x < right; x++) {
      const [before, after] = [readBefore(x, y), readAfter(x, y)];
      if (before !== after && getColorDistance(before, after) >= MIN_COLOR_DISTANCE) changedCount++;
    }
  }
  return changedCount >= MIN_CHANGED_PIXELS;
}

/** Returns those of the elements `ids`, which must be focused, that have no outline and no caret. */
export async function listWithoutOutline({ tab, meter }: StateSession, ids: number[]): Promise<FocusTarget[]> {
  const targets = await tab.callFunction(describeFocusTargets, meter.registry, ids);
  return targets.filter(({ hasOutline, isEditable }) => !hasOutline && !isEditable);
}

/** Returns those of `targets`, which must be focused, that look the same without focus. It may remove the focus. */
export async function confirmInvisibleFocus(session: StateSession, targets: FocusTarget[]): Promise<FocusTarget[]> {
  if (targets.length === 0) return [];
  const { tab, meter } = session;
  const captureTargets = (items: FocusTarget[]): Promise<ReadPixel> =>
    capturePixels(
      tab,
      items.map(({ area }) => area),
    );
  const getIds = (items: FocusTarget[]): number[] => items.map(({ id }) => id);
  const readFocused = await captureTargets(targets);
  await session.clearForcedState();
  const restingTargets = await tab.callFunction(describeFocusTargets, meter.registry, getIds(targets));
  const restingStyles = new Map(restingTargets.map(({ id, surroundingStyles }) => [id, surroundingStyles]));
  const candidates = targets.filter(({ id, surroundingStyles }) => restingStyles.get(id) === surroundingStyles);
  const readResting = await captureTargets(candidates);
  const unchanged = candidates.filter(({ area }) => !hasChanged(area, readResting, readFocused));

  const removeOutlines = await tab.evaluateHandle(drawOutlines, meter.registry, getIds(unchanged));
  const readOutlined = await captureTargets(unchanged);
  await tab.callFunction((remove: () => void) => remove(), removeOutlines);
  const visible = unchanged.filter(({ area }) => hasChanged(area, readResting, readOutlined));
  if (visible.length === 0) return [];
  const scriptedIds = await tab.callFunction(findScriptedFocusIds, meter.registry, getIds(visible));
  return visible.filter(({ id }) => !scriptedIds.includes(id));
}

/** Returns one finding for all elements, because one rule that restores the outline repairs them all. */
export function createFocusFindings(items: InvisibleFocus[]): Finding[] {
  const lightItems = items.filter(({ isDark }) => !isDark);
  const lightSelectors = new Set(lightItems.map(({ selector }) => selector));
  const darkItems = items.filter(({ selector }) => !lightSelectors.has(selector));
  return [lightItems, darkItems].flatMap(splitByRange).map((group) => {
    const [firstItem] = group as [InvisibleFocus];
    const shown = group.find(({ label, sample }) => label && sample === firstItem.sample) ?? firstItem;
    const { selector, label, isDark, sample } = shown;
    const otherSelectors = [...new Set(group.map((item) => item.selector))].filter((other) => other !== selector);
    const others =
      otherSelectors.length > 0 ? ` The same goes for ${formatCount(otherSelectors.length, "other control")}.` : "";
    return {
      kind: "accessibility",
      message: `${isDark ? "In dark mode, nothing" : "Nothing"} shows when ${label ? quoteText(label) : "a control"} has keyboard focus, so people who use the Tab key cannot see where they are.${others}`,
      selector,
      ...toFindingState({ state: "focus", isDark }),
      width: sample.width,
      ...getWidthRange(group),
      triggerSelector: selector,
      ...(otherSelectors.length > 0 && { otherSelectors }),
    };
  });
}
