import type { ReactElement, ReactNode } from "react";
import { formatCount } from "../../../core/format";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import type { PageSummary } from "../../../core/iteration/pages";
import { MAX_FIX_FINDINGS } from "../../../core/iteration/settings";
import { fixFindings } from "../../../editor/chains/card-actions";
import { usePages } from "../../../editor/chains/pages";
import { openPageView } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Section } from "../../../ui/Section";
import { Badge } from "../../../ui/status";
import { useModelConnection } from "../cards/ConnectModelButton";
import { type ChainEntryProps, type NextStep, useCostEstimate } from "../next-step";
import { AuditNotice, CheckList, FixResults } from "../problems/AuditChecks";
import { getPageBadge } from "../problems/audit-labels";
import { OffBrandSection } from "../problems/OffBrandSection";
import { type FixAction, ProblemList } from "../problems/ProblemList";
import { usePageProblems } from "../problems/page-problems";
import { needsModel, type ProblemOrigin } from "../problems/problem";
import styles from "./Inspector.module.css";

const ORIGIN_TITLES: Record<ProblemOrigin, string> = {
  card: "New in this card",
  "earlier-card": "New in an earlier card",
  unknown: "Not compared with earlier cards",
  original: "Already in the Original",
};

interface ProblemsTabProps extends ChainEntryProps {
  step: NextStep;
  /** Why `entry` has no capture. */
  renderError?: Error | null;
}

function LostContent({ page: { check } }: { page: PageSummary }): ReactElement {
  const hiddenTexts = check.newlyHiddenTexts.map((text) => `“${text}”`).join(", ");
  return (
    <>
      {check.error && <p className={styles.warning}>{check.error}</p>}
      {check.becameBlank && <p className={styles.warning}>The page is now blank.</p>}
      {hiddenTexts && <p className={styles.warning}>No longer visible: {hiddenTexts}</p>}
    </>
  );
}

function OtherPages({ entry, pages }: { entry: ChainEntry; pages: PageSummary[] }): ReactNode {
  if (pages.length === 0) return null;
  return (
    <Section title="Other pages that this card changed">
      <ul className={styles.pageLinks}>
        {pages.map((page) => {
          const { variant, text } = getPageBadge(page);
          return (
            <li key={page.path}>
              <button type="button" onClick={() => openPageView({ ...entry, path: page.path })}>
                {page.path}
                <Badge variant={variant}>{text}</Badge>
              </button>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

/** Lists the problems of the page `entry.path`, what was checked, and the other pages that the card changed. */
export function ProblemsTab({ chain, entry, step, renderError }: ProblemsTabProps): ReactElement {
  const audit = usePageProblems(entry);
  const pages = usePages(entry) ?? [];
  const page = pages.find(({ path }) => path === entry.path);
  const costEstimate = useCostEstimate(step.settings);
  const { connectModel } = useModelConnection(step);
  const isDone = audit.status === "done";
  const fixAction: FixAction = {
    costLabel: step.isBuiltin ? "free" : costEstimate,
    isDisabled: step.isBusy,
    canFix: (problem) => !problem.needsNetwork && (!step.isBuiltin || !needsModel(problem)),
    connectModel,
    start: (problems) => {
      // One finding of each problem comes first, so that the limit drops only repeats.
      const findings = [
        ...problems.map(({ finding }) => finding),
        ...problems.flatMap(({ findings }) => findings.slice(1)),
      ];
      void fixFindings(chain, entry, findings.slice(0, MAX_FIX_FINDINGS));
    },
  };

  function renderSection(origin: ProblemOrigin): ReactNode {
    const problems = audit.problems.filter((problem) => problem.origin === origin && !problem.finding.offBrand);
    if (problems.length === 0) return null;
    const findingCount = problems.flatMap(({ findings }) => findings).length;
    const title = isDone ? (entry.card ? ORIGIN_TITLES[origin] : formatCount(findingCount, "problem")) : "Found so far";
    const fixableProblems = problems.filter(fixAction.canFix);
    const fixableCount = fixableProblems.flatMap(({ findings }) => findings).length;
    const fixAllButton = fixableProblems.length > 1 && (
      <Button
        variant="ghost"
        size="small"
        detail={fixAction.costLabel}
        disabled={step.isBusy}
        onClick={() => fixAction.start(fixableProblems)}
      >
        {fixableCount < findingCount || fixableCount > MAX_FIX_FINDINGS
          ? `Fix ${Math.min(fixableCount, MAX_FIX_FINDINGS)}`
          : "Fix all"}
      </Button>
    );
    return (
      <div key={origin} data-origin={origin}>
        <Section title={title} accessory={fixAllButton}>
          <ProblemList entry={entry} problems={problems} fixAction={fixAction} />
        </Section>
      </div>
    );
  }

  // An off-brand value that this card added must not stand below all inherited problems.
  const hasNewOffBrandValue = audit.problems.some(({ finding, origin }) => finding.offBrand && origin === "card");
  const sections = (Object.keys(ORIGIN_TITLES) as ProblemOrigin[]).map(renderSection);
  const offBrandSection = (
    <OffBrandSection key="brand" chain={chain} entry={entry} isBusy={step.isBusy} audit={audit} />
  );
  sections.splice(hasNewOffBrandValue ? 1 : sections.length, 0, offBrandSection);

  return (
    <>
      {renderError ? <p className={styles.warning}>{renderError.message}</p> : page && <LostContent page={page} />}
      <AuditNotice entry={entry} audit={audit} />
      <FixResults audit={audit} />
      {sections}
      {isDone && audit.problems.length === 0 && audit.checked.length > 0 && <p>The checks below found no problem.</p>}
      <OtherPages entry={entry} pages={pages.filter((otherPage) => otherPage !== page && otherPage.changed)} />
      {isDone && <CheckList audit={audit} />}
    </>
  );
}
