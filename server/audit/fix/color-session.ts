import { AUDIT_WIDTHS } from "../../../src/core/audit";
import { DESKTOP, type Finding } from "../../../src/core/iteration/capture";
import type { RemoteHandle } from "../../render/browser/remote-call";
import { listCssRules } from "../../render/in-page/css-rules";
import { listBreakpoints } from "../layout/in-page/breakpoints";
import { StateSession, type TextContrast } from "../states/state-session";
import { type ColorPlanner, type ColorTarget, createColorPlanner } from "./in-page/color-rules";
import { createStateSimulator, type StateSimulator } from "./in-page/state-toggles";
import { createTextPaintReader, type TextPaint } from "./in-page/text-paint";
import { LiveSheet } from "./live-sheet";
import type { Declarations, FixRule, MediaScope, PlanContext } from "./types";

type ColorScheme = NonNullable<MediaScope["colorScheme"]>;

export function getColorScheme({ state, isDark }: Finding): ColorScheme {
  return isDark || state === "dark" ? "dark" : "light";
}

/** A live page in one color scheme, with at most one panel open, on which color rules are planned and measured. */
export class ColorSession {
  private constructor(
    private readonly sheet: LiveSheet,
    private readonly states: StateSession,
    private readonly simulator: RemoteHandle<StateSimulator>,
    private readonly planner: RemoteHandle<ColorPlanner>,
    private readonly colorScheme: ColorScheme,
    private readonly width: number,
  ) {}

  /** Loads the page at the width and in the color scheme of `finding`, and opens its panel. */
  static async open(context: PlanContext, finding: Finding): Promise<ColorSession | undefined> {
    const { width = DESKTOP.width, state, triggerSelector } = finding;
    const colorScheme = getColorScheme(finding);
    const tab = await context.openTab();
    const sheet = await LiveSheet.load(tab, context, { ...DESKTOP, width, isDark: colorScheme === "dark" });
    if (!sheet) return undefined;
    const states = await StateSession.open(tab);
    if (state === "open") await states.enterState({ state, triggerSelector });
    const simulator = await tab.evaluateHandle(createStateSimulator, listCssRules);
    const readPaint = await tab.evaluateHandle(createTextPaintReader);
    const planner = await tab.evaluateHandle(createColorPlanner, sheet.element, readPaint, simulator, sheet.selectors);
    return new ColorSession(sheet, states, simulator, planner, colorScheme, width);
  }

  /** A page with many states would otherwise keep a tab open for each until the job ends. */
  async close(): Promise<void> {
    await this.sheet.tab.close();
  }

  async setRules(rules: readonly FixRule[]): Promise<void> {
    await this.sheet.setRules(rules);
    await this.sheet.tab.callFunction(
      (style: HTMLStyleElement, { rewriteSelector }: StateSimulator) => {
        style.textContent = rewriteSelector(style.textContent);
      },
      this.sheet.element,
      this.simulator,
    );
  }

  /** Measures the texts of `target` in pixels, by selector. A text that is not shown at this width is missing. */
  async measureTexts({ selectors, pseudoClass, triggerSelector }: ColorTarget): Promise<Map<string, TextContrast>> {
    const { states } = this;
    const triggerIds =
      pseudoClass && (await states.findIds([...selectors, ...(triggerSelector ? [triggerSelector] : [])]));
    if (triggerIds) await states.forceState(pseudoClass === ":hover" ? "hover" : "focus", triggerIds);
    const contrasts = await states.measureContrast(selectors);
    await states.clearForcedState();
    return new Map(contrasts.sort((a, b) => b.ratio - a.ratio).map((contrast) => [contrast.selector, contrast]));
  }

  readPaints(target: ColorTarget): Promise<(TextPaint | undefined)[]> {
    return this.sheet.tab.callFunction(
      (planner: ColorPlanner, texts: ColorTarget) => planner.readPaints(texts),
      this.planner,
      target,
    );
  }

  planRules(target: ColorTarget, declarations: Declarations): Promise<FixRule[]> {
    return this.sheet.tab.callFunction(
      (planner: ColorPlanner, texts: ColorTarget, block: Declarations) => planner.planRules(texts, block),
      this.planner,
      target,
      declarations,
    );
  }

  /** Limits each of `rules`, which are not in the sheet yet, to the color schemes and widths in which it is safe. */
  async limitRules(rules: FixRule[]): Promise<void> {
    const { tab } = this.sheet;
    const screen = { ...DESKTOP, width: this.width, isDark: this.colorScheme === "dark" };
    const testRules = (): Promise<boolean[]> =>
      tab.callFunction((planner: ColorPlanner, list: FixRule[]) => list.map(planner.isRuleSafe), this.planner, rules);
    const safeFlagsByWidth = new Map([[this.width, rules.map(() => true)]]);
    const isSafeAt = async (index: number, width: number): Promise<boolean> => {
      if (!safeFlagsByWidth.has(width)) {
        await tab.emulateScreen({ ...screen, width });
        safeFlagsByWidth.set(width, await testRules());
      }
      return safeFlagsByWidth.get(width)?.[index] === true;
    };
    /** Returns the last safe width on the way from the session's width along `widths`, if any of them is unsafe. */
    const findBound = async (index: number, widths: number[]): Promise<number | undefined> => {
      let safeWidth = this.width;
      for (let width of widths) {
        if (await isSafeAt(index, width)) {
          safeWidth = width;
          continue;
        }
        while (Math.abs(width - safeWidth) > 1) {
          const middleWidth = Math.round((width + safeWidth) / 2);
          if (await isSafeAt(index, middleWidth)) safeWidth = middleWidth;
          else width = middleWidth;
        }
        return safeWidth;
      }
      return undefined;
    };

    await tab.emulateScreen({ ...screen, isDark: !screen.isDark });
    const otherSchemeFlags = await testRules();
    const breakpoints = await tab.callFunction(listBreakpoints, listCssRules);
    const widths = breakpoints
      .flatMap((breakpoint) => [Math.ceil(breakpoint) - 1, Math.floor(breakpoint) + 1])
      .filter((width) => width >= AUDIT_WIDTHS.min && width <= AUDIT_WIDTHS.max)
      .sort((a, b) => a - b);
    for (const [index, rule] of rules.entries()) {
      if (!otherSchemeFlags[index]) rule.colorScheme = this.colorScheme;
      rule.minWidth = await findBound(index, widths.filter((width) => width < this.width).reverse());
      rule.maxWidth = await findBound(
        index,
        widths.filter((width) => width > this.width),
      );
    }
    await tab.emulateScreen(screen);
  }
}
