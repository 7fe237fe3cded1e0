import { AUDIT_WIDTHS } from "../../../src/core/audit";
import { groupBy } from "../../../src/core/group-by";
import { DESKTOP, type Finding, PHONE } from "../../../src/core/iteration/capture";
import type { StepSummary } from "./in-page/layout-search";
import { LayoutSession } from "./layout-session";
import { LiveSheet } from "./live-sheet";
import type { FixRule, PlanContext, Repair } from "./types";

/** The lower bounds of tablets and small tablets. A wide range is repaired in tiers, so that only phones get stacked. */
const TIER_WIDTHS = [768, 601];
const MIN_TIER_SIZE = 100;
export const MAX_PHONE_WIDTH = 600;
const MAX_ATTEMPTS = 3;
/** How often a repair may be extended for widths at which it proves insufficient. */
const MAX_EXTENSIONS = 3;

interface WidthRange {
  minWidth: number;
  maxWidth: number;
}

interface Target extends WidthRange {
  causeIds: number[];
}

function getRange({ minWidth = AUDIT_WIDTHS.min, maxWidth = MAX_PHONE_WIDTH }: Finding): WidthRange {
  return { minWidth, maxWidth };
}

const isInRange = (width: number, { minWidth, maxWidth }: WidthRange): boolean =>
  width >= minWidth && width <= maxWidth;

/** Returns the widths at which a range is repaired, in descending order. */
function listTierWidths({ minWidth, maxWidth }: WidthRange): number[] {
  const tierWidths = TIER_WIDTHS.filter(
    (width) => width >= minWidth + MIN_TIER_SIZE && width <= maxWidth - MIN_TIER_SIZE,
  );
  return [...tierWidths, minWidth];
}

/** Repairs one range after another, each on top of those before it. */
class LayoutPlanner {
  readonly repairs: Repair[] = [];
  private readonly repairedTargets: Target[] = [];

  constructor(
    private readonly session: LayoutSession,
    /** The widths that have a baseline, in ascending order. */
    private readonly sampledWidths: number[],
    private readonly context: PlanContext,
  ) {}

  async repairTarget(target: Target, finding: Finding): Promise<void> {
    const excludedKeys = [...this.context.rejectedKeys];
    for (let attempt = 0; attempt < MAX_ATTEMPTS && performance.now() < this.context.deadline; attempt++) {
      const draft = { steps: [] as StepSummary[], rules: [] as FixRule[] };
      const isRepaired = await this.repairRange(target, draft, excludedKeys);
      const [firstStep] = draft.steps;
      if (isRepaired) this.repairedTargets.push(target);
      if (isRepaired && firstStep) {
        const methods = [...new Set(draft.steps.map(({ method }) => method))];
        this.repairs.push({ type: "layout", keys: [firstStep.key], findings: [finding], rules: draft.rules, methods });
      }
      await this.applyRules([]);
      if (isRepaired || !firstStep) return;
      excludedKeys.push(firstStep.key);
    }
  }

  /** Stacks the columns that are too narrow to read on a phone, as far as that is possible. */
  async reflowForPhone(): Promise<FixRule[]> {
    const range = { minWidth: AUDIT_WIDTHS.min, maxWidth: MAX_PHONE_WIDTH };
    await this.session.recordBaseline(PHONE.width, [], true);
    const request = { targetCauseIds: [], excludedKeys: [], isPartialAllowed: true, timeoutMs: this.getTimeLeft() };
    await this.session.searchRepair(PHONE.width, request);
    return this.session.sheet.convertPatch(this.session.patch, range);
  }

  private async repairRange(
    target: Target,
    draft: { steps: StepSummary[]; rules: FixRule[] },
    excludedKeys: string[],
  ): Promise<boolean> {
    const { session } = this;
    const listCauseIds = (width: number): number[] =>
      [target, ...this.repairedTargets].filter((other) => isInRange(width, other)).flatMap(({ causeIds }) => causeIds);
    const extendDraft = async (width: number, range: WidthRange): Promise<boolean> => {
      const request = { targetCauseIds: listCauseIds(width), excludedKeys, timeoutMs: this.getTimeLeft() };
      const steps = await session.searchRepair(width, request);
      if (!steps?.length) return steps !== undefined;
      draft.steps.push(...steps);
      draft.rules.push(...(await session.sheet.convertPatch(session.patch, range)));
      await this.applyRules(draft.rules);
      return true;
    };

    let maxWidth = target.maxWidth;
    for (const width of listTierWidths(target)) {
      if (!(await extendDraft(width, { minWidth: target.minWidth, maxWidth }))) return false;
      maxWidth = width - 1;
    }
    const widths = this.sampledWidths.filter((width) => isInRange(width, target));
    for (let extensionCount = 0; ; extensionCount++) {
      const cleanFlags: boolean[] = [];
      for (const width of widths) cleanFlags.push(await session.isClean(width, listCauseIds(width)));
      const startIndex = cleanFlags.indexOf(false);
      if (startIndex < 0) return true;
      // The problem can begin and end anywhere between a clean sample and the next one.
      const range = {
        minWidth: (widths[startIndex - 1] ?? target.minWidth - 1) + 1,
        maxWidth: (widths[cleanFlags.indexOf(true, startIndex)] ?? target.maxWidth + 1) - 1,
      };
      if (extensionCount === MAX_EXTENSIONS || !(await extendDraft(widths[startIndex] as number, range))) return false;
    }
  }

  private applyRules(draftRules: FixRule[]): Promise<void> {
    return this.session.sheet.setRules([...this.repairs.flatMap(({ rules }) => rules), ...draftRules]);
  }

  private getTimeLeft(): number {
    return this.context.deadline - performance.now();
  }
}

/** Repairs `findings`, which all show at rest or all in one open panel. */
async function repairFindings(
  session: LayoutSession,
  findings: Finding[],
  context: PlanContext,
): Promise<LayoutPlanner> {
  const getPeakWidth = ({ width = PHONE.width }: Finding): number => width;
  const widthLists = findings.map((finding) => {
    const range = getRange(finding);
    // A row counts as broken only after it has been seen on one line, just above the range.
    const outerWidths = finding.kind === "wrapping" ? [range.maxWidth + 1, range.minWidth - 1] : [];
    const auditedWidths = session.auditedWidths.filter((width) => isInRange(width, range));
    return [...outerWidths, ...auditedWidths, ...listTierWidths(range), range.maxWidth, getPeakWidth(finding)];
  });
  const sampledWidths = [...new Set(widthLists.flat())].sort((a, b) => a - b);
  const targets = new Map(
    findings.map((finding): [Finding, Target] => [finding, { ...getRange(finding), causeIds: [] }]),
  );
  for (const width of sampledWidths.toReversed()) {
    const shownFindings = findings.filter((finding) => isInRange(width, getRange(finding)));
    const idLists = await session.recordBaseline(width, shownFindings);
    for (const [index, finding] of shownFindings.entries())
      targets.get(finding)?.causeIds.push(...(idLists[index] ?? []));
  }

  const planner = new LayoutPlanner(session, sampledWidths, context);
  for (const [finding, target] of targets) if (target.causeIds.length > 0) await planner.repairTarget(target, finding);
  return planner;
}

/** Plans the repairs of layout findings, and of a `viewport` finding, which is only safe once the page fits a phone. */
export async function planLayoutRepairs(context: PlanContext, findings: Finding[]): Promise<Repair[]> {
  const { page, openTab, rejectedKeys } = context;
  const repairs: Repair[] = [];
  // An overflow often causes the other problems, and a narrower range can lie inside a wider one.
  const sortedFindings = findings.toSorted(
    (a, b) =>
      Number(b.kind === "overflow") - Number(a.kind === "overflow") || getRange(b).maxWidth - getRange(a).maxWidth,
  );
  const groups = [...groupBy(sortedFindings, ({ triggerSelector = "" }) => triggerSelector)].sort(
    ([a], [b]) => a.length - b.length,
  );
  for (const [triggerSelector, group] of groups) {
    if (performance.now() > context.deadline) break;
    const groupContext = { ...context, repairs: [...context.repairs, ...repairs] };
    const viewportFindings = group.filter(({ kind }) => kind === "viewport" && !rejectedKeys.includes("viewport"));
    if (viewportFindings.length > 0 && !context.repairs.some(({ type }) => type === "viewport"))
      repairs.push({ type: "viewport", keys: ["viewport"], findings: viewportFindings, rules: [] });
    const sheet = await LiveSheet.load(
      await openTab(triggerSelector ? undefined : { page, purpose: "desktop" }),
      groupContext,
      DESKTOP,
    );
    if (!sheet) break;
    const session = await LayoutSession.attach(sheet);
    if (triggerSelector) await session.openPanel(triggerSelector, group[0]?.width ?? DESKTOP.width);
    const layoutFindings = group.filter(({ kind }) => kind !== "viewport");
    // With the viewport tag, a phone no longer shrinks the page, so whatever is wider than it must yield.
    const contentWidth = viewportFindings.length > 0 ? await session.measureContentWidth(PHONE.width) : 0;
    if (contentWidth > PHONE.width)
      layoutFindings.push({ kind: "overflow", message: "", maxWidth: Math.min(contentWidth, DESKTOP.width) - 1 });
    const planner = await repairFindings(session, layoutFindings, groupContext);
    repairs.push(...planner.repairs);
    if (viewportFindings.length === 0 || rejectedKeys.includes("reflow")) continue;
    const rules = await planner.reflowForPhone();
    if (rules.length > 0) repairs.push({ type: "layout", keys: ["reflow"], findings: viewportFindings, rules });
  }
  return repairs;
}
