import { groupBy } from "../../../src/core/group-by";
import type { Finding } from "../../../src/core/iteration/capture";
import type { TextContrast } from "../states/state-session";
import { chooseOpacity, chooseSharedColor, chooseTextColors, createHalo, type FailingText, isInverted } from "./color";
import { ColorSession, getColorScheme } from "./color-session";
import type { ColorTarget } from "./in-page/color-rules";
import type { TextPaint } from "./in-page/text-paint";
import { listElementSelectors } from "./regressions";
import type { Declarations, PlanContext, Repair } from "./types";

/** A text can need a round for its opacity, one for its color, and one for a halo if the color fails on a photo. */
const MAX_ROUNDS = 3;
/** A hover color goes further than it must, so that it still differs from a repaired color at rest. */
const HOVER_RATIO_FACTOR = 1.25;
const STATE_ORDER: Finding["state"][] = [undefined, "default", "dark", "hover", "focus", "open"];

interface Text extends FailingText {
  selector: string;
  finding: Finding;
  isPlaceholder: boolean;
  /** True if other texts of the finding are on other pictures, where a color that suits this one can fail. */
  isOnImages: boolean;
}

const isPassing = ({ ratio, requiredRatio }: Pick<TextContrast, "ratio" | "requiredRatio">): boolean =>
  ratio >= requiredRatio;

function createTarget({ state, triggerSelector }: Finding, selectors: string[], isPlaceholder = false): ColorTarget {
  return {
    selectors,
    ...((state === "hover" || state === "focus") && { pseudoClass: `:${state}` as const, triggerSelector }),
    ...(isPlaceholder && { pseudoElement: "::placeholder" as const }),
  };
}

/** Returns the texts of `findings` that still fail. One that is hidden at this width has the colors of its finding. */
async function listFailingTexts(
  session: ColorSession,
  findings: Finding[],
  contrasts: Map<string, TextContrast>,
): Promise<Text[]> {
  const texts: Text[] = [];
  for (const finding of findings) {
    const shownContrast = contrasts.get(finding.selector ?? "");
    const selectors = listElementSelectors(finding);
    const isPlaceholder = shownContrast?.isPlaceholder ?? false;
    // The texts of a finding are styled alike, and must stay so if only some of them are on a picture.
    const isSolid = selectors.every((selector) => contrasts.get(selector)?.isSolid ?? true);
    const paints = await session.readPaints(createTarget(finding, selectors, isPlaceholder));
    const isOnImages = !isSolid && new Set(paints.map((paint) => paint?.layerKey)).size > 1;
    for (const [index, selector] of selectors.entries()) {
      const [paint, measuredContrast] = [paints[index], contrasts.get(selector)];
      const isRepaired = paint?.opacity === 1 && paint.ratio >= (finding.contrast?.requiredRatio ?? 0);
      const contrast = measuredContrast ?? (isSolid && !isRepaired ? finding.contrast : undefined);
      // A text in exactly the color of its background is hidden on purpose.
      if (!paint || !contrast || isPassing(contrast) || contrast.foreground === contrast.background) continue;
      const requiredRatio = contrast.requiredRatio * (finding.state === "hover" ? HOVER_RATIO_FACTOR : 1);
      texts.push({ ...contrast, isSolid, requiredRatio, paint, selector, finding, isPlaceholder, isOnImages });
    }
  }
  return texts;
}

/** Repairs `findings`, which have one state, and returns the repairs that pass in pixels. */
async function repairState(
  session: ColorSession,
  findings: Finding[],
  earlierRepairs: Repair[],
  { rejectedKeys, deadline }: PlanContext,
): Promise<Repair[]> {
  const stateTarget = createTarget(findings[0] as Finding, findings.flatMap(listElementSelectors));
  const repairs: Repair[] = [];
  const failedKeys = new Set(rejectedKeys);
  const applyRepairs = (drafts: Repair[]): Promise<void> =>
    session.setRules([...earlierRepairs, ...repairs, ...drafts].flatMap(({ rules }) => rules));
  const getKey = ({ finding, selector }: Text, declarations: Declarations): string =>
    [Object.keys(declarations), finding.state, getColorScheme(finding), selector].join();

  let contrasts = await session.measureTexts(stateTarget);
  for (let round = 0; round < MAX_ROUNDS && performance.now() < deadline; round++) {
    const texts = await listFailingTexts(session, findings, contrasts);
    const colors = chooseTextColors(texts);
    const treatments = texts.flatMap((text, index) => {
      const isPeer = (_: unknown, peerIndex: number): boolean => texts[peerIndex]?.finding === text.finding;
      const color = text.isSolid ? colors[index] : chooseSharedColor(colors.filter(isPeer), text.foreground);
      const options: Declarations[] = [
        ...(color && !(text.isOnImages && isInverted(color, text)) ? [{ color }] : []),
        ...(colors[index] ? [] : [{ opacity: chooseOpacity(text) }]),
        ...(text.isSolid ? [] : [createHalo(text)]),
      ];
      const declarations = options.find((option) => !failedKeys.has(getKey(text, option)));
      return declarations ? [{ text, declarations }] : [];
    });
    const groups = groupBy(treatments, ({ text, declarations }) =>
      JSON.stringify([declarations, text.isPlaceholder, text.isSolid || text.finding.selector]),
    );
    const drafts: (Repair & { texts: Text[] })[] = [];
    for (const [, group] of groups) {
      const [{ text, declarations }] = group as [(typeof group)[number]];
      const groupTexts = group.map((treatment) => treatment.text);
      const target = createTarget(
        text.finding,
        groupTexts.map(({ selector }) => selector),
        text.isPlaceholder,
      );
      const rules = performance.now() < deadline ? await session.planRules(target, declarations) : [];
      const keys = groupTexts.map((other) => getKey(other, declarations));
      for (const key of keys) failedKeys.add(key);
      if (rules.length > 0)
        drafts.push({
          type: "color",
          keys,
          findings: [...new Set(groupTexts.map(({ finding }) => finding))],
          rules,
          texts: groupTexts,
        });
    }
    if (groups.size === 0) break;
    await session.limitRules(drafts.flatMap(({ rules }) => rules));
    await applyRepairs(drafts);
    const newContrasts = await session.measureTexts(stateTarget);
    const keptDrafts = drafts.filter(({ texts: draftTexts, rules }) =>
      draftTexts.every(({ selector, ratio }) => {
        const contrast = newContrasts.get(selector);
        return !contrast || isPassing(contrast) || (rules[0]?.declarations.opacity && contrast.ratio > ratio);
      }),
    );
    repairs.push(...keptDrafts.map(({ texts: _, ...repair }) => repair));
    await applyRepairs([]);
    contrasts = keptDrafts.length === drafts.length ? newContrasts : await session.measureTexts(stateTarget);
  }
  return repairs;
}

/**
 * Repairs `findings` of one page. The audit omits a hover or focus state that fails as it does at rest, so a text that
 * still has its old color in such a state, or its new color on another background, is checked there too.
 */
async function repairPage(session: ColorSession, findings: Finding[], context: PlanContext): Promise<Repair[]> {
  const repairs: Repair[] = [];
  const readPaints = (finding: Finding): Promise<(TextPaint | undefined)[]> =>
    session.readPaints(createTarget(finding, listElementSelectors(finding)));
  const isPseudoState = ({ state }: Finding): boolean => state === "hover" || state === "focus";
  const restingFindings: Finding[] = [];
  const stateFindings: Finding[] = [];
  for (const finding of findings) {
    const restingFinding = { ...finding, state: "default" as const };
    const [paint] = await session.readPaints(createTarget(restingFinding, listElementSelectors(finding).slice(0, 1)));
    // A menu that opens on hover has its colors at rest too, where it is hidden.
    const isResting = !isPseudoState(finding) || Math.abs((paint?.ratio ?? 0) - (finding.contrast?.ratio ?? 0)) < 0.02;
    if (isResting) restingFindings.push(isPseudoState(finding) ? restingFinding : finding);
    else stateFindings.push(finding);
  }
  const oldPaints = await Promise.all(restingFindings.map(readPaints));
  if (restingFindings.length > 0) repairs.push(...(await repairState(session, restingFindings, [], context)));

  for (const state of ["hover", "focus"] as const) {
    const stateTargets = stateFindings.filter((finding) => finding.state === state);
    for (const [index, finding] of restingFindings.entries()) {
      const stateFinding = { ...finding, state, triggerSelector: undefined };
      const [restingPaints, statePaints] = [await readPaints(finding), await readPaints(stateFinding)];
      const [selector, ...otherSelectors] = listElementSelectors(finding).filter((textSelector, textIndex) => {
        const [old, resting, paint] = [oldPaints[index], restingPaints, statePaints].map(
          (paints) => paints?.[textIndex],
        );
        const isListed = stateTargets.some((other) => listElementSelectors(other).includes(textSelector));
        const isAffected =
          paint?.inkKey === resting?.inkKey
            ? paint?.backdropKey !== resting?.backdropKey
            : paint?.inkKey === old?.inkKey;
        return resting?.inkKey !== old?.inkKey && isAffected && !isListed;
      });
      if (selector) stateTargets.push({ ...stateFinding, selector, otherSelectors });
    }
    if (stateTargets.length > 0) repairs.push(...(await repairState(session, stateTargets, [...repairs], context)));
  }
  return repairs;
}

/** Plans the repairs of `contrast` findings. Only the text changes, so every background keeps its color. */
export async function planColorRepairs(context: PlanContext, findings: Finding[]): Promise<Repair[]> {
  const repairs: Repair[] = [];
  const sortedFindings = findings.toSorted(
    (a, b) =>
      STATE_ORDER.indexOf(a.state) - STATE_ORDER.indexOf(b.state) || Number(a.isDark ?? 0) - Number(b.isDark ?? 0),
  );
  const getPageKey = (finding: Finding): string =>
    [getColorScheme(finding), finding.width, finding.state === "open" && finding.triggerSelector].join();
  for (const [, pageFindings] of groupBy(sortedFindings, getPageKey)) {
    if (performance.now() > context.deadline) break;
    const session = await ColorSession.open(
      { ...context, repairs: [...context.repairs, ...repairs] },
      pageFindings[0] as Finding,
    );
    if (!session) break;
    repairs.push(...(await repairPage(session, pageFindings, context)));
    await session.close();
  }
  return repairs;
}
