import { DESKTOP, type Finding } from "../../../src/core/iteration/capture";
import { withFullPage } from "../../render/capture/full-page";
import { getTextKey } from "../contrast/contrast-meter";
import type { PageText } from "../contrast/in-page/list-texts";
import type { AuditContext } from "../types";
import type { Failure } from "./contrast-findings";
import { dismissOverlays, findSelectedTab, type Opener } from "./in-page/openers";
import { OpenLayoutCheck } from "./open-layout";
import { resizeTab, toFailures } from "./scheme-pass";
import { StateSession } from "./state-session";
import type { WidthSample } from "./width-samples";

/** Every opener is clicked on the first two samples, which are the desktop and the phone. */
const FULL_SAMPLE_COUNT = 2;

/** The page behind a menu or a dialog is dimmed on purpose, so a text that fades does not count. */
function isNewOrRecolored(text: PageText, closedText: PageText | undefined): boolean {
  if (!closedText) return true;
  const isDimmed = text.opacity < closedText.opacity || (text.hasEffects && !closedText.hasEffects);
  return !isDimmed && text.styleKey !== closedText.styleKey;
}

/** Clicks what may open something, one control at a time, and checks what appears or changes. */
export class OpenPass {
  readonly failures: Failure[] = [];
  private readonly layoutCheck = new OpenLayoutCheck();
  /** Whether each opener that was clicked has shown a problem. */
  private readonly hasProblemBySelector = new Map<string, boolean>();
  private closedTexts: PageText[] = [];
  private needsReload = false;

  constructor(
    private readonly context: AuditContext,
    private session: StateSession,
    private readonly isDark: boolean,
  ) {}

  get layoutFindings(): Finding[] {
    return this.layoutCheck.createFindings();
  }

  /** `openersBySample` has the openers that the page shows at each sample. Returns false if the time ran out. */
  async run(openersBySample: Map<WidthSample, Opener[]>): Promise<boolean> {
    for (const [sample, openers] of openersBySample) {
      const pendingOpeners = openers.filter(
        ({ selector }) => sample.rank < FULL_SAMPLE_COUNT || this.hasProblemBySelector.get(selector) !== false,
      );
      for (const [index, opener] of pendingOpeners.entries()) {
        if (!(await this.context.shouldContinue())) return false;
        if (this.needsReload || index === 0) {
          if (this.needsReload) await this.reloadPage(sample.width);
          await resizeTab(this.session.tab, sample.width, this.isDark);
          await this.recordClosedState();
        }
        await this.checkOpener(opener, sample);
      }
    }
    return true;
  }

  private async reloadPage(width: number): Promise<void> {
    const { tab } = this.session;
    // A theme switch stores its choice.
    await tab.evaluate("localStorage.clear(); sessionStorage.clear()");
    await tab.page.context().clearCookies();
    await tab.loadPage(this.context.page, { width, height: DESKTOP.height, isDark: this.isDark });
    this.session = await StateSession.open(tab);
    this.needsReload = false;
  }

  /** Records the page as it is before a click. It holds for the next opener too, unless a reload or a resize follows. */
  private async recordClosedState(): Promise<void> {
    this.closedTexts = await this.session.meter.listTexts();
    // A color scheme does not change the layout.
    if (!this.isDark) await this.layoutCheck.recordClosedState(this.session);
  }

  private isClosed(texts: PageText[]): boolean {
    return texts.map(getTextKey).join() === this.closedTexts.map(getTextKey).join();
  }

  private async checkOpener(opener: Opener, sample: WidthSample): Promise<void> {
    const { session } = this;
    const { selector } = opener;
    const selectedTab = await session.tab.callFunction(findSelectedTab, session.meter.registry, selector);
    await session.click(selector);
    const texts = await session.meter.listTexts();
    const hasProblem = await this.checkChanges(opener, texts, sample);
    if (!this.hasProblemBySelector.get(selector)) this.hasProblemBySelector.set(selector, hasProblem);
    this.needsReload = !this.isClosed(texts) && !(await this.undoClick(selector, selectedTab));
  }

  /** Checks those of `texts` that the click has revealed or recolored. Returns true if there is a problem. */
  private async checkChanges(opener: Opener, texts: PageText[], sample: WidthSample): Promise<boolean> {
    const { session, isDark } = this;
    const { tab, meter } = session;
    const closedTextsById = new Map(this.closedTexts.map((text) => [text.id, text]));
    const changedIds = new Set(
      texts.filter((text) => isNewOrRecolored(text, closedTextsById.get(text.id))).map(({ id }) => id),
    );
    if (changedIds.size === 0) return false;
    const measurements = await withFullPage(tab, async () => {
      const changedTexts = (await meter.listTexts([...changedIds])).filter(({ id }) => changedIds.has(id));
      return meter.measureTexts(changedTexts, opener.selector);
    });
    const failures = await toFailures(session, measurements, { state: "open", isDark, sample });
    for (const failure of failures)
      this.failures.push({ ...failure, triggerSelector: opener.selector, triggerLabel: opener.label });
    const revealedIds = [...changedIds].filter((id) => !closedTextsById.has(id));
    const needsLayoutCheck = revealedIds.length > 0 && !isDark;
    return (
      (needsLayoutCheck && (await this.layoutCheck.checkLayout(session, opener, revealedIds, sample))) ||
      failures.length > 0
    );
  }

  /** Returns false if the page does not return to its closed state. */
  private async undoClick(selector: string, selectedTab: string | undefined): Promise<boolean> {
    const { session } = this;
    const attempts = [
      () => session.tab.callFunction(dismissOverlays).then(() => session.waitForReaction()),
      () => session.click(selector),
      ...(selectedTab ? [() => session.click(selectedTab)] : []),
    ];
    for (const attempt of attempts) {
      await attempt();
      if (this.isClosed(await session.meter.listTexts())) return true;
    }
    return false;
  }
}
