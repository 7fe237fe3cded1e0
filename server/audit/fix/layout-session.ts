import { DESKTOP, type Finding } from "../../../src/core/iteration/capture";
import type { RemoteHandle } from "../../render/browser/remote-call";
import { listCssRules } from "../../render/in-page/css-rules";
import { listBreakpoints } from "../layout/in-page/breakpoints";
import { createLayoutTools } from "../layout/in-page/tools";
import { LayoutProbe } from "../layout/layout-probe";
import { listInitialWidths } from "../layout/width-samples";
import { StateSession } from "../states/state-session";
import { createBoxMoves } from "./in-page/box-moves";
import { createLayoutJudge, type LayoutJudge } from "./in-page/layout-judge";
import { type SearchRequest, type StepSummary, searchLayoutRepair } from "./in-page/layout-search";
import { createMoveTools, type Move, type MoveTools } from "./in-page/moves";
import { createPatch, type Patch } from "./in-page/patch";
import { createRowMoves } from "./in-page/row-moves";
import { createTextMoves } from "./in-page/text-moves";
import type { LiveSheet } from "./live-sheet";

function mergeMoves(tools: MoveTools, ...factories: ((tools: MoveTools) => Move[])[]): Move[] {
  return factories.flatMap((createMoves) => createMoves(tools)).sort((a, b) => a.rank - b.rank);
}

/** Judges and repairs the layout of a live page at one width at a time, with the audit's detectors and no pixels. */
export class LayoutSession {
  private constructor(
    readonly sheet: LiveSheet,
    readonly patch: RemoteHandle<Patch>,
    /** The widths that an audit samples first, in descending order. */
    readonly auditedWidths: number[],
    private readonly probe: LayoutProbe,
    private readonly judge: RemoteHandle<LayoutJudge>,
    private readonly tools: RemoteHandle<MoveTools>,
    private readonly moves: RemoteHandle<Move[]>,
  ) {}

  static async attach(sheet: LiveSheet): Promise<LayoutSession> {
    const { tab } = sheet;
    const probe = await LayoutProbe.attach(tab);
    await probe.measureLayout(DESKTOP.width);
    await probe.recordReference();
    const tools = await tab.evaluateHandle(createMoveTools, await tab.evaluateHandle(createLayoutTools));
    const [patch, breakpoints, judge, moves] = await Promise.all([
      tab.evaluateHandle(createPatch),
      tab.callFunction(listBreakpoints, listCssRules),
      tab.evaluateHandle(createLayoutJudge, probe.inspector, tools),
      tab.evaluateHandle(mergeMoves, tools, createBoxMoves, createRowMoves, createTextMoves),
    ]);
    return new LayoutSession(sheet, patch, listInitialWidths(breakpoints), probe, judge, tools, moves);
  }

  /** Returns the width that the page's content takes up at `width`. */
  async measureContentWidth(width: number): Promise<number> {
    await this.probe.measureLayout(width);
    return this.sheet.tab.callFunction(() => document.scrollingElement?.scrollWidth ?? 0);
  }

  async openPanel(triggerSelector: string, width: number): Promise<void> {
    await this.probe.measureLayout(width);
    await (await StateSession.open(this.sheet.tab)).click(triggerSelector);
  }

  /** Records the layout at `width` as the original one. Returns the cause ids that each of `findings` has there. */
  async recordBaseline(width: number, findings: Finding[] = [], isSqueezeNew = false): Promise<number[][]> {
    await this.probe.measureLayout(width);
    return this.sheet.tab.callFunction(
      (judge: LayoutJudge, targets: Finding[], isNew: boolean) => {
        judge.recordBaseline(isNew);
        return targets.map((finding) => judge.findCauseIds(finding));
      },
      this.judge,
      findings,
      isSqueezeNew,
    );
  }

  /** Returns true if the page at `width` has none of `targetCauseIds`, and no problem that its baseline lacks. */
  async isClean(width: number, targetCauseIds: number[]): Promise<boolean> {
    await this.probe.measureLayout(width);
    return this.sheet.tab.callFunction(
      (judge: LayoutJudge, causeIds: number[]) => judge.assessLayout(causeIds).cost === 0,
      this.judge,
      targetCauseIds,
    );
  }

  /** Returns the steps that make the page clean at `width`, which are left in `patch`, or undefined if none do. */
  async searchRepair(width: number, request: SearchRequest): Promise<StepSummary[] | undefined> {
    await this.probe.measureLayout(width);
    return this.sheet.tab.callFunction(searchLayoutRepair, this.judge, this.patch, this.tools, this.moves, request);
  }
}
