import { DESKTOP } from "../../../src/core/iteration/capture";
import { PAGE_HELPERS, type Tab } from "../../render/browser/tab";
import { listCssRules } from "../../render/in-page/css-rules";
import { getTextKey, isFailing, type Measurement } from "../contrast/contrast-meter";
import type { PageText } from "../contrast/in-page/list-texts";
import { settleAfterResize } from "../layout/in-page/settle";
import type { Failure, Situation } from "./contrast-findings";
import { confirmInvisibleFocus, type InvisibleFocus, listWithoutOutline } from "./focus-check";
import { listFocusableIds } from "./in-page/focus";
import { findTriggerIds, listHoverBatches } from "./in-page/hover-triggers";
import { hasTransparentElement } from "./in-page/state-changes";
import type { ForcedState, StateSession } from "./state-session";
import type { WidthSample } from "./width-samples";

export async function resizeTab(tab: Tab, width: number, isDark: boolean): Promise<void> {
  await tab.emulateScreen({ width, height: DESKTOP.height, isDark });
  await tab.callFunction(settleAfterResize, PAGE_HELPERS);
}

export async function toFailures(
  { meter }: StateSession,
  measurements: Measurement[],
  situation: Situation,
): Promise<Failure[]> {
  const failing = measurements.filter(isFailing);
  const selectors = await meter.getSelectors(failing.map(({ text }) => text.id));
  return failing.map((measurement, index) => ({ ...measurement, ...situation, selector: selectors[index] as string }));
}

/**
 * Checks one color scheme at rest, on hover and with focus. An element is hovered and focused at the first sample that
 * shows it, and at later samples only if it failed.
 */
export class SchemePass {
  readonly failures: Failure[] = [];
  readonly invisibleFocuses: InvisibleFocus[] = [];
  private readonly restingKeys = new Set<string>();
  private visibleTextIds: number[] = [];
  private readonly passingIds = { hover: new Set<number>(), focus: new Set<number>() };
  private readonly failingIds = { hover: new Set<number>(), focus: new Set<number>() };

  constructor(
    private readonly session: StateSession,
    private readonly isDark: boolean,
  ) {}

  async resize({ width }: WidthSample): Promise<void> {
    const { session, isDark } = this;
    const { tab, meter } = session;
    await resizeTab(tab, width, isDark);
    // A resize makes some scripts hide again what they reveal on scrolling.
    if (await tab.callFunction(hasTransparentElement, meter.registry, this.visibleTextIds))
      await tab.resizeAndWait({ width, height: DESKTOP.height, isDark });
  }

  async checkRest(sample: WidthSample): Promise<void> {
    const { meter } = this.session;
    const texts = await meter.listTexts();
    this.visibleTextIds = texts.map(({ id }) => id);
    for (const text of texts) this.restingKeys.add(getTextKey(text));
    const measurements = await (sample.isMain ? meter.measureTexts(texts) : meter.measureChanged(texts));
    this.failures.push(
      ...(await toFailures(this.session, measurements, { state: "default", isDark: this.isDark, sample })),
    );
  }

  async checkHover(sample: WidthSample): Promise<void> {
    const { tab, meter } = this.session;
    const batches = await tab.callFunction(listHoverBatches, meter.registry, listCssRules);
    for (const [depth, batch] of batches.entries()) {
      const ids = batch.filter((id) => !this.passingIds.hover.has(id));
      if (ids.length === 0) continue;
      await this.session.forceState("hover", ids);
      const failingIds = await this.measureForced("hover", ids, await meter.listTexts(ids), sample, `hover ${depth}`);
      this.recordOutcomes("hover", ids, failingIds);
    }
    await this.session.clearForcedState();
  }

  async checkFocus(sample: WidthSample): Promise<void> {
    const { session, isDark } = this;
    const { tab, meter } = session;
    const focusableIds = await tab.callFunction(listFocusableIds, meter.registry);
    const ids = focusableIds.filter((id) => !this.passingIds.focus.has(id));
    if (ids.length === 0) return;
    await session.forceState("focus", ids);
    const changedTexts = (await meter.listTexts(ids)).filter((text) => !this.restingKeys.has(getTextKey(text)));
    const failingIds = await this.measureForced("focus", ids, changedTexts, sample, "focus");

    const targets = await listWithoutOutline(session, ids);
    const confirmedIds = new Set(this.invisibleFocuses.map(({ id }) => id));
    const invisibleTargets = [
      ...targets.filter(({ id }) => confirmedIds.has(id)),
      ...(await confirmInvisibleFocus(
        session,
        targets.filter(({ id }) => !confirmedIds.has(id)),
      )),
    ];
    const invisibleIds = invisibleTargets.map(({ id }) => id);
    const selectors = await meter.getSelectors(invisibleIds);
    for (const [index, { id, label }] of invisibleTargets.entries())
      this.invisibleFocuses.push({ id, label, selector: selectors[index] as string, isDark, sample });
    this.recordOutcomes("focus", ids, [...failingIds, ...invisibleIds]);
    await session.clearForcedState();
  }

  private recordOutcomes(state: ForcedState, ids: number[], failingIds: number[]): void {
    for (const id of failingIds) this.failingIds[state].add(id);
    for (const id of ids) if (!this.failingIds[state].has(id)) this.passingIds[state].add(id);
  }

  /** Records the failures among `texts`, and returns those of `triggerIds` that contain one. */
  private async measureForced(
    state: ForcedState,
    triggerIds: number[],
    texts: PageText[],
    sample: WidthSample,
    stateKey: string,
  ): Promise<number[]> {
    const { tab, meter } = this.session;
    const measurements = await meter.measureChanged(texts, stateKey);
    if (!measurements.some(isFailing)) return [];
    const failures = await toFailures(this.session, measurements, { state, isDark: this.isDark, sample });
    const textIds = failures.map(({ text }) => text.id);
    const ids = await tab.callFunction(findTriggerIds, meter.registry, textIds, triggerIds);
    const selectors = await meter.getSelectors(ids);
    this.failures.push(...failures.map((failure, index) => ({ ...failure, triggerSelector: selectors[index] })));
    return [...new Set(ids)];
  }
}
