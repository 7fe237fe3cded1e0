import type { CDPSession } from "playwright";
import type { Finding } from "../../../src/core/iteration/capture";
import type { Tab } from "../../render/browser/tab";
import { withFullPage } from "../../render/capture/full-page";
import { advanceTime } from "../../render/in-page/clock";
import { ContrastMeter, type Measurement } from "../contrast/contrast-meter";
import type { ElementRegistry } from "../contrast/in-page/element-registry";
import { formatColor } from "../contrast/judge-text";
import { clickElement } from "./in-page/openers";
import { finishReaction, markWithAncestors } from "./in-page/state-changes";
import { blockSideEffects } from "./side-effects";

export type ForcedState = "hover" | "focus";
export type StateTarget = Pick<Finding, "state" | "selector" | "triggerSelector" | "isDark">;
export type Contrast = NonNullable<Finding["contrast"]>;

export interface TextContrast extends Contrast {
  selector: string;
  /** The computed text color. `foreground` is the color as painted. */
  color: string;
  isSolid: boolean;
  isPlaceholder: boolean;
}

const PSEUDO_CLASSES = {
  hover: { trigger: ["hover"], ancestor: ["hover"] },
  focus: { trigger: ["focus", "focus-visible", "focus-within"], ancestor: ["focus-within"] },
};
const MARKER_ATTRIBUTE = "data-burnish-node";
/** Scripts chain timers to open a panel, and ignore clicks until those have fired. */
const REACTION_MS = 1_000;

export function toContrast({ foreground, background, ratio, text }: Measurement): Contrast {
  return {
    foreground: formatColor(foreground),
    background: formatColor(background),
    // Rounded down, so that a failing ratio never reads as the required one.
    ratio: Math.floor(ratio * 100) / 100,
    requiredRatio: text.requiredRatio,
  };
}

/** Puts one loaded document into its states. It turns off the document's transitions, and is invalid after a reload. */
export class StateSession {
  private forcedNodeIds: number[] = [];
  private documentNodeId?: number;

  private constructor(
    readonly tab: Tab,
    readonly meter: ContrastMeter,
    private readonly cdp: CDPSession,
  ) {}

  static async open(tab: Tab): Promise<StateSession> {
    const [meter, cdp] = await Promise.all([ContrastMeter.create(tab), tab.openDocumentSession()]);
    return new StateSession(tab, meter, cdp);
  }

  /** Puts the page into the state of a finding, and leaves it there. */
  async enterState({ state, selector, triggerSelector = selector, isDark }: StateTarget): Promise<void> {
    if (isDark || state === "dark") {
      await this.tab.page.emulateMedia({ colorScheme: "dark" });
      await this.waitForReaction();
    }
    if (!triggerSelector) return;
    if (state === "open") await this.click(triggerSelector);
    if (state === "hover" || state === "focus") await this.forceState(state, await this.findIds([triggerSelector]));
  }

  /** Measures the uncovered texts inside the elements at `selectors`, or in the whole page, passing ones too. */
  measureContrast(selectors?: string[]): Promise<TextContrast[]> {
    return withFullPage(this.tab, async () => {
      const measurements = await this.meter.measureTexts(
        await this.meter.listTexts(selectors && (await this.findIds(selectors))),
      );
      const textSelectors = await this.meter.getSelectors(measurements.map(({ text }) => text.id));
      return measurements.map((measurement, index) => ({
        ...toContrast(measurement),
        selector: textSelectors[index] as string,
        color: measurement.text.colors[0] as string,
        isSolid: measurement.isSolid,
        isPlaceholder: measurement.text.isPlaceholder,
      }));
    });
  }

  findIds(selectors: string[]): Promise<number[]> {
    return this.tab.callFunction(
      (registry: ElementRegistry, selectorList: string[]) =>
        selectorList.flatMap((selector) => [...document.querySelectorAll(selector)].map(registry.getId)),
      this.meter.registry,
      selectors,
    );
  }

  /** Hovers or focuses all of the elements `ids` at once, with the effect that this has on their ancestors. */
  async forceState(state: ForcedState, ids: number[]): Promise<void> {
    await this.clearForcedState();
    const nodeId = await this.getDocumentNodeId();
    await this.tab.callFunction(markWithAncestors, this.meter.registry, ids, MARKER_ATTRIBUTE);
    for (const [role, forcedPseudoClasses] of Object.entries(PSEUDO_CLASSES[state])) {
      const selector = `[${MARKER_ATTRIBUTE}=${role}]`;
      const { nodeIds } = await this.cdp.send("DOM.querySelectorAll", { nodeId, selector });
      this.forcedNodeIds.push(...nodeIds);
      await this.forcePseudoClasses(nodeIds, forcedPseudoClasses);
    }
    await this.tab.callFunction((attribute: string) => {
      for (const element of document.querySelectorAll(`[${attribute}]`)) element.removeAttribute(attribute);
    }, MARKER_ATTRIBUTE);
    await this.tab.callFunction(advanceTime, 0);
  }

  async clearForcedState(): Promise<void> {
    await this.forcePseudoClasses(this.forcedNodeIds.splice(0), []);
  }

  /** Clicks an element and waits for the page's reaction. From then on, the page can send nothing and open no window. */
  async click(selector: string): Promise<void> {
    // The tab blocks other navigations, but it cannot cancel `history.back()`.
    await Promise.all([blockSideEffects(this.tab), this.cdp.send("Page.resetNavigationHistory")]);
    await this.tab.callFunction(clickElement, selector);
    await this.waitForReaction();
  }

  async waitForReaction(): Promise<void> {
    await this.tab.callFunction(finishReaction, advanceTime, REACTION_MS);
  }

  private async getDocumentNodeId(): Promise<number> {
    if (this.documentNodeId === undefined) {
      this.documentNodeId = (await this.cdp.send("DOM.getDocument", { depth: 0 })).root.nodeId;
      await this.cdp.send("CSS.enable");
    }
    return this.documentNodeId;
  }

  private async forcePseudoClasses(nodeIds: number[], forcedPseudoClasses: string[]): Promise<void> {
    // A command fails if a script has removed its node, which then needs no state.
    await Promise.allSettled(
      nodeIds.map((nodeId) => this.cdp.send("CSS.forcePseudoState", { nodeId, forcedPseudoClasses })),
    );
  }
}
