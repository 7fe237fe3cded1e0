import type { RemoteHandle } from "../../render/browser/remote-call";
import type { Screen } from "../../render/browser/screen";
import type { Tab } from "../../render/browser/tab";
import { buildSelector } from "../../render/in-page/selector";
import { assertElementCount } from "./element-limit";
import { convertPatchToRules, type Patch } from "./in-page/patch";
import { createSelectorSource, type SelectorSource } from "./in-page/selectors";
import { applyRepairs, formatStylesheet } from "./stylesheet";
import type { FixRule, MediaScope, PlanContext } from "./types";

/** Returns the fixer's `<style>` element. Transitions get no duration, so that a measurement reads final values. */
function prepareDocument(): HTMLStyleElement | undefined {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("*, ::before, ::after { transition-duration: 0s !important; transition-delay: 0s !important }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  return [...document.querySelectorAll<HTMLStyleElement>("style[data-burnish=fixes]")].at(-1);
}

/** The fixer's stylesheet in a loaded page. It has the position in the cascade that it will have in the output. */
export class LiveSheet {
  private constructor(
    readonly tab: Tab,
    readonly element: RemoteHandle<HTMLStyleElement>,
    readonly selectors: RemoteHandle<SelectorSource>,
    private readonly baseRules: FixRule[],
  ) {}

  /** Loads the page with its repairs. Returns undefined if a script or a content security policy disables the sheet. */
  static async load(tab: Tab, { page, repairs }: PlanContext, screen: Screen): Promise<LiveSheet | undefined> {
    await tab.loadPage({ ...page, html: applyRepairs(page.html, repairs, true) }, screen);
    await assertElementCount(tab);
    const element = await tab.evaluateHandle(prepareDocument);
    if (!(await tab.callFunction((style?: HTMLStyleElement) => Boolean(style?.sheet), element))) return undefined;
    const selectors = await tab.evaluateHandle(createSelectorSource, buildSelector);
    return new LiveSheet(
      tab,
      element as RemoteHandle<HTMLStyleElement>,
      selectors,
      repairs.flatMap(({ rules }) => rules),
    );
  }

  /** Replaces the rules that come on top of the loaded repairs. */
  async setRules(rules: readonly FixRule[]): Promise<void> {
    await this.tab.callFunction(
      (style: HTMLStyleElement, css: string) => {
        style.textContent = css;
      },
      this.element,
      formatStylesheet([...this.baseRules, ...rules]),
    );
  }

  /** Resets `patch`, and returns rules that have its effect within `scope`. */
  async convertPatch(patch: RemoteHandle<Patch>, scope: MediaScope): Promise<FixRule[]> {
    const rules = await this.tab.callFunction(convertPatchToRules, patch, this.selectors, this.element);
    return rules.map((rule) => ({ ...rule, ...scope }));
  }
}
