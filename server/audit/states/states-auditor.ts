import type { Audit, AuditCheck } from "../../../src/core/audit";
import { DESKTOP, type Finding, hasUnfinishedChecks } from "../../../src/core/iteration/capture";
import { withFullPage } from "../../render/capture/full-page";
import { listCssRules } from "../../render/in-page/css-rules";
import { listBreakpoints } from "../layout/in-page/breakpoints";
import type { AuditContext, Auditor } from "../types";
import { createContrastFindings, type Failure } from "./contrast-findings";
import { respondsToDarkMode } from "./dark-mode";
import { createFocusFindings, type InvisibleFocus } from "./focus-check";
import { listIntervalStarts } from "./in-page/media";
import { listOpeners, type Opener } from "./in-page/openers";
import { OpenPass } from "./open-pass";
import { SchemePass } from "./scheme-pass";
import { StateSession } from "./state-session";
import { planWidthSamples, type WidthSample } from "./width-samples";

const CHECKS: readonly AuditCheck[] = ["contrast", "dark", "hover", "focus", "open"];
const TIMEOUT_REASON = "The page is too large or too slow to check completely in time.";

interface SchemeResult {
  failures: Failure[];
  invisibleFocuses: InvisibleFocus[];
  layoutFindings: Finding[];
  unfinishedChecks: AuditCheck[];
}

interface LoadedScheme {
  session: StateSession;
  samples: WidthSample[];
  isDark: boolean;
  isLoaded: boolean;
}

async function loadScheme({ page, openTab }: AuditContext, isDark: boolean): Promise<LoadedScheme> {
  const tab = await openTab({ page, purpose: "desktop" });
  // Some scripts read the scheme only once, as the page loads.
  await tab.loadPage(page, { ...DESKTOP, isDark });
  const isLoaded = !hasUnfinishedChecks(tab.recorder.findings);
  const breakpoints = await tab.callFunction(listBreakpoints, listCssRules);
  const samples = planWidthSamples(await tab.callFunction(listIntervalStarts, listCssRules, breakpoints));
  return { session: await StateSession.open(tab), samples, isDark, isLoaded };
}

/** Checks one color scheme in every state. */
async function auditScheme(
  context: AuditContext,
  { session, samples, isDark, isLoaded }: LoadedScheme,
): Promise<SchemeResult> {
  const { shouldContinue } = context;
  const { tab } = session;
  const pass = new SchemePass(session, isDark);
  const openersBySample = new Map<WidthSample, Opener[]>();
  for (const sample of samples) {
    if (!(await shouldContinue())) break;
    await pass.resize(sample);
    const openers = await tab.callFunction(listOpeners, session.meter.registry);
    const isComplete = await withFullPage(tab, async () => {
      for (const check of [pass.checkRest, pass.checkHover, pass.checkFocus]) {
        if (!(await shouldContinue())) return false;
        await check.call(pass, sample);
      }
      return true;
    });
    if (isComplete) openersBySample.set(sample, openers);
  }

  // Clicks come last, because they can change the page for good.
  const openPass = new OpenPass(context, session, isDark);
  const hasAllSamples = isLoaded && openersBySample.size === samples.length;
  const hasAllOpeners = hasAllSamples && (await openPass.run(openersBySample));
  return {
    failures: [...pass.failures, ...openPass.failures],
    invisibleFocuses: pass.invisibleFocuses,
    layoutFindings: openPass.layoutFindings,
    unfinishedChecks: hasAllOpeners ? [] : hasAllSamples ? ["open"] : ["contrast", "hover", "focus", "open"],
  };
}

async function auditStates(context: AuditContext): Promise<Audit> {
  const lightScheme = await loadScheme(context, false);
  const hasDarkMode = await respondsToDarkMode(lightScheme.session, context.page);
  const shouldAuditDark = hasDarkMode && (await context.shouldContinue());
  const [light, dark] = await Promise.all([
    auditScheme(context, lightScheme),
    shouldAuditDark ? loadScheme(context, true).then((scheme) => auditScheme(context, scheme)) : undefined,
  ]);
  const isDarkFinished = !hasDarkMode || dark?.unfinishedChecks.length === 0;
  return {
    findings: [
      ...createContrastFindings([...light.failures, ...(dark?.failures ?? [])]),
      ...createFocusFindings([...light.invisibleFocuses, ...(dark?.invisibleFocuses ?? [])]),
      ...light.layoutFindings,
    ],
    skipped: CHECKS.filter((check) =>
      check === "dark" ? !isDarkFinished : light.unfinishedChecks.includes(check),
    ).map((check) => ({ check, reason: TIMEOUT_REASON })),
  };
}

export const statesAuditor: Auditor = { checks: CHECKS, run: auditStates };
