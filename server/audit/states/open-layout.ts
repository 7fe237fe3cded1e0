import type { Finding } from "../../../src/core/iteration/capture";
import { LayoutProbe } from "../layout/layout-probe";
import { describeState } from "./contrast-findings";
import type { Opener } from "./in-page/openers";
import type { StateSession } from "./state-session";
import type { WidthSample } from "./width-samples";

type RangedFinding = Finding & { minWidth: number; maxWidth: number };

/** Finds the layout problems inside what a click reveals. */
export class OpenLayoutCheck {
  private readonly findings: RangedFinding[] = [];
  private readonly probes = new WeakMap<StateSession, LayoutProbe>();
  private closedSeverities: Record<number, number> = {};

  /** Call before the click. */
  async recordClosedState(session: StateSession): Promise<void> {
    this.closedSeverities = (await (await this.getProbe(session)).measureLayout()).severities;
  }

  /** Returns true if there is a problem. `revealedIds` are the texts that were not visible before the click. */
  async checkLayout(
    session: StateSession,
    opener: Opener,
    revealedIds: number[],
    sample: WidthSample,
  ): Promise<boolean> {
    const probe = await this.getProbe(session);
    const isRevealed = async (selector: string | undefined): Promise<boolean> => {
      const texts = selector ? await session.meter.listTexts(await session.findIds([selector])) : [];
      return texts.length > 0 && texts.every(({ id }) => revealedIds.includes(id));
    };
    const problems = new Map<number, Finding>();
    for (const [key, severity] of Object.entries((await probe.measureLayout()).severities)) {
      const causeId = Number(key);
      const finding =
        severity >= 1 && !this.closedSeverities[causeId] && (await probe.confirmProblem(causeId))?.finding;
      if (!finding || !(await isRevealed(finding.selector))) continue;
      // A panel is meant to lie over the page, so only a collision within it counts.
      if (finding.kind !== "collision" || (await isRevealed(finding.relatedSelector))) problems.set(causeId, finding);
    }
    const prefix = describeState({ state: "open", isDark: false }, opener.label);
    for (const [causeId, finding] of problems) {
      this.findings.push({
        ...finding,
        message: prefix + finding.message.replace(/^./, (letter) => letter.toLowerCase()),
        state: "open",
        triggerSelector: opener.selector,
        width: sample.width,
        minWidth: await findRangeEnd(probe, causeId, sample.width, sample.minWidth),
        maxWidth: await findRangeEnd(probe, causeId, sample.width, sample.maxWidth),
      });
    }
    if (problems.size > 0) await probe.measureLayout(sample.width);
    return problems.size > 0;
  }

  /** Joins the ranges of a problem that adjoin. */
  createFindings(): Finding[] {
    const merged: RangedFinding[] = [];
    for (const finding of this.findings.toSorted((a, b) => a.minWidth - b.minWidth)) {
      const previous = merged.find(
        ({ kind, selector, maxWidth }) =>
          kind === finding.kind && selector === finding.selector && maxWidth >= finding.minWidth - 1,
      );
      if (previous) previous.maxWidth = Math.max(previous.maxWidth, finding.maxWidth);
      else merged.push({ ...finding });
    }
    return merged;
  }

  private async getProbe(session: StateSession): Promise<LayoutProbe> {
    const probe = this.probes.get(session) ?? (await LayoutProbe.attach(session.tab));
    this.probes.set(session, probe);
    return probe;
  }
}

/** Returns the furthest width from `failingWidth` towards `limit` at which the cause still holds, by bisection. */
async function findRangeEnd(probe: LayoutProbe, causeId: number, failingWidth: number, limit: number): Promise<number> {
  const isFailingAt = async (width: number): Promise<boolean> =>
    Boolean((await probe.measureLayout(width)).severities[causeId]);
  if (await isFailingAt(limit)) return limit;
  let [inside, outside] = [failingWidth, limit];
  while (Math.abs(outside - inside) > 1) {
    const middle = Math.round((inside + outside) / 2);
    if (await isFailingAt(middle)) inside = middle;
    else outside = middle;
  }
  return inside;
}
