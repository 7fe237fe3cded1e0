import type { Finding } from "../../../src/core/iteration/capture";
import { PHONE_SCREEN } from "../../render/browser/screen";
import { collectPhoneFindings } from "../in-page/phone-findings";
import { fixSizes } from "./in-page/sizes";
import { LayoutSession } from "./layout-session";
import { LiveSheet } from "./live-sheet";
import { MAX_PHONE_WIDTH } from "./plan-layout";
import type { PlanContext, Repair } from "./types";

/** Plans the repairs of `tiny-text` and `tap-target` findings. */
export async function planSizeRepairs(context: PlanContext, findings: Finding[]): Promise<Repair[]> {
  const tab = await context.openTab({ page: context.page, purpose: "phone" });
  const sheet = await LiveSheet.load(tab, context, PHONE_SCREEN);
  if (!sheet) return [];
  const session = await LayoutSession.attach(sheet);
  await tab.resizeAndWait(PHONE_SCREEN);
  await tab.callFunction(fixSizes, session.patch, collectPhoneFindings, context.isSelection ? findings : null);
  const rules = await sheet.convertPatch(session.patch, { maxWidth: MAX_PHONE_WIDTH });
  const repairs = rules
    .map((rule): Repair => ({ type: "size", keys: [JSON.stringify(rule)], findings, rules: [rule] }))
    .filter(({ keys }) => !keys.some((key) => context.rejectedKeys.includes(key)));
  if (repairs.length === 0) return [];

  const widths = session.auditedWidths.filter((width) => width <= MAX_PHONE_WIDTH);
  for (const width of widths) await session.recordBaseline(width);
  const keptRepairs: Repair[] = [];
  /** Keeps those of `candidates` that break no layout. A set that breaks one is halved until the cause is isolated. */
  async function keepHarmless(candidates: Repair[]): Promise<void> {
    if (performance.now() > context.deadline) return;
    await sheet?.setRules([...keptRepairs, ...candidates].flatMap((repair) => repair.rules));
    for (const [index, width] of widths.entries()) {
      if (await session.isClean(width, [])) continue;
      // The same width is the most likely to fail next.
      widths.unshift(...widths.splice(index, 1));
      if (candidates.length === 1) return;
      await keepHarmless(candidates.slice(0, candidates.length / 2));
      return keepHarmless(candidates.slice(candidates.length / 2));
    }
    keptRepairs.push(...candidates);
  }
  await keepHarmless(repairs);
  return keptRepairs;
}
