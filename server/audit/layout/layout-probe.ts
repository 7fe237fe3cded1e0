import { DESKTOP, type Finding } from "../../../src/core/iteration/capture";
import { deferCall, RemoteHandle } from "../../render/browser/remote-call";
import { PAGE_HELPERS, type Tab } from "../../render/browser/tab";
import { listCssRules } from "../../render/in-page/css-rules";
import { buildSelector } from "../../render/in-page/selector";
import { confirmInPixels } from "./confirm-pixels";
import { listBreakpoints } from "./in-page/breakpoints";
import { findClipping } from "./in-page/clipping";
import { findCollisions } from "./in-page/collisions";
import { describeElement } from "./in-page/describe-element";
import { createLayoutInspector, type LayoutInspector, type LayoutProblem, type Measurement } from "./in-page/inspector";
import { findOverflow } from "./in-page/overflow";
import { createPixelStage, type PixelStage } from "./in-page/pixel-stage";
import { findProtrusions } from "./in-page/protrusions";
import { findRows } from "./in-page/rows";
import { settleAfterResize } from "./in-page/settle";
import { takeSnapshot } from "./in-page/snapshot";
import { createLayoutTools } from "./in-page/tools";
import type { PixelCheck } from "./in-page/types";

/** A cause is dismissed if the pixels contradict this many of its most severe candidates. */
const MAX_CONFIRMATION_ATTEMPTS = 2;

/** Detects the layout problems of a loaded page at one width at a time. It is valid until the tab loads another page. */
export class LayoutProbe {
  private constructor(
    private readonly tab: Tab,
    /** For in-page code that measures many times in one call. */
    readonly inspector: RemoteHandle<LayoutInspector>,
    private readonly stage: RemoteHandle<PixelStage>,
  ) {}

  static async attach(tab: Tab): Promise<LayoutProbe> {
    const inspector = await tab.evaluateHandle(
      createLayoutInspector,
      deferCall(createLayoutTools),
      deferCall(listBreakpoints, listCssRules, "container"),
      takeSnapshot,
      describeElement,
      buildSelector,
      findRows,
      findOverflow,
      findClipping,
      findProtrusions,
      findCollisions,
    );
    return new LayoutProbe(tab, inspector, await tab.evaluateHandle(createPixelStage));
  }

  /**
   * Records the current layout, normally the desktop one, as the intended one. Without it, the probe reports no
   * dropped item, and no overlap of a kind that designers also make on purpose.
   */
  async recordReference(): Promise<void> {
    await this.tab.callFunction((inspector: LayoutInspector) => inspector.recordReference(), this.inspector);
  }

  /** Resizes the page to `width` if it is given, and measures the page without taking a screenshot. */
  async measureLayout(width?: number): Promise<Measurement> {
    if (width === undefined)
      return this.tab.callFunction((inspector: LayoutInspector) => inspector.measureLayout(), this.inspector);
    await this.tab.emulateScreen({ width, height: DESKTOP.height });
    return this.tab.callFunction(
      (inspector: LayoutInspector, settle: typeof settleAfterResize, helpers: typeof PAGE_HELPERS.value) =>
        settle(helpers).then(inspector.measureLayout),
      this.inspector,
      settleAfterResize,
      PAGE_HELPERS,
    );
  }

  /** Returns the problem for a cause of the last measurement, or undefined if the pixels do not show it. */
  async confirmProblem(causeId: number): Promise<LayoutProblem | undefined> {
    const { tab, inspector } = this;
    for (let rank = 0; rank < MAX_CONFIRMATION_ATTEMPTS; rank++) {
      const checks = await tab.evaluateHandle(
        (inspector: LayoutInspector, causeId: number, rank: number) => inspector.getChecks(causeId, rank),
        inspector,
        causeId,
        rank,
      );
      const checkCount = await tab.callFunction((checks: PixelCheck[]) => checks.length, checks);
      let isConfirmed = checkCount > 0;
      for (let index = 0; isConfirmed && index < checkCount; index++)
        isConfirmed = await confirmInPixels(tab, this.stage, new RemoteHandle(`${checks.source}[${index}]`));
      if (isConfirmed)
        return tab.callFunction(
          (inspector: LayoutInspector, causeId: number, rank: number) => inspector.createProblem(causeId, rank),
          inspector,
          causeId,
          rank,
        );
    }
    return undefined;
  }

  hasCandidate(finding: Finding): Promise<boolean> {
    return this.tab.callFunction(
      (inspector: LayoutInspector, finding: Finding) => inspector.hasCandidate(finding),
      this.inspector,
      finding,
    );
  }
}
