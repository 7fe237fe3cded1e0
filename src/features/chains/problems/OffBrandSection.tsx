import { useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { type ReactElement, type ReactNode, useMemo, useState } from "react";
import type { BrandKit } from "../../../core/brand/kit";
import { findOffBrandValues, type OffBrandFinding } from "../../../core/brand/off-brand";
import { MAX_PATCH_COUNT } from "../../../core/editing/patch";
import { formatCount, joinLabels } from "../../../core/format";
import type { Chain } from "../../../core/iteration/chain";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { getOpenWorkflowFonts, useBrandKit } from "../../../editor/brand/brand-kits";
import { saveCardEdits } from "../../../editor/chains/save-card-edits";
import { addDraftStep, getCardTarget, useEditDraft } from "../../../editor/drafts/edit-drafts";
import { createPatchStep } from "../../../editor/drafts/patch-steps";
import { queries } from "../../../editor/queries/queries";
import { Button } from "../../../ui/Button";
import { Section } from "../../../ui/Section";
import { showErrorToast } from "../../../ui/toast";
import type { ChainEntryProps } from "../next-step";
import styles from "./OffBrand.module.css";
import problemStyles from "./Problems.module.css";
import { clearSelectedProblem, type PageProblems, showProblem, useSelectedProblem } from "./page-problems";
import type { Problem } from "./problem";

const COLLAPSED_ROW_COUNT = 6;

type OffBrandValue = OffBrandFinding["offBrand"];
type SectionProps = ChainEntryProps & { isBusy: boolean; audit: PageProblems };

/** Makes a free card in which `values` are replaced on every page. It includes the card's unsaved direct edits. */
async function replaceValues(chain: Chain, entry: ChainEntry, values: OffBrandValue[]): Promise<void> {
  const patches = values.map(({ type, from, to }) => ({ type, from, to }));
  const body = { path: entry.path ?? undefined, patches, fonts: getOpenWorkflowFonts() };
  await addDraftStep(getCardTarget(chain, entry), ({ page }) => createPatchStep(page, body));
  await saveCardEdits(chain, entry);
}

/** What the card added comes first, and what is only on other pages comes last. */
function getRank(problem: Problem | undefined): number {
  return problem ? Number(problem.origin !== "card") : 2;
}

function ValueLabel({ color, children }: { color?: string; children: string }): ReactElement {
  return (
    <span className={styles.value} title={children}>
      {color && <i style={{ background: color }} />}
      {children}
    </span>
  );
}

function OffBrandList({ chain, entry, isBusy, audit, kit }: SectionProps & { kit: BrandKit }): ReactElement {
  const { page } = useEditDraft(getCardTarget(chain, entry));
  const { data: theme, error } = useQuery(queries.theme(page));
  const findings = useMemo(() => theme && findOffBrandValues(theme, kit), [theme, kit]);
  const [isExpanded, setIsExpanded] = useState(false);
  const [isReplacing, setIsReplacing] = useState(false);
  const selectedKey = useSelectedProblem(entry)?.key;
  if (!findings?.length) {
    const checkedKinds = [kit.colors.length > 0 && "colours", kit.fonts.length > 0 && "fonts"]
      .filter(Boolean)
      .join(" and ");
    const status = findings
      ? `The ${checkedKinds} in the site’s styles match “${kit.name}”.`
      : "Reading the site’s styles…";
    return (
      <Section title="Brand">
        <p>{error?.message ?? status}</p>
      </Section>
    );
  }

  function renderButton(label: string, values: OffBrandValue[], description?: string): ReactElement {
    function startReplacing(): void {
      setIsReplacing(true);
      replaceValues(chain, entry, values)
        .catch(showErrorToast)
        .finally(() => setIsReplacing(false));
    }
    return (
      <Button
        variant={description ? "plain" : "ghost"}
        size="small"
        detail="free"
        disabled={isBusy || isReplacing}
        aria-description={description}
        onClick={startReplacing}
      >
        {label}
      </Button>
    );
  }

  // Distant colors can share one nearest color, which would make text vanish into its background.
  const closeValues = findings.flatMap(({ offBrand }) => (offBrand.isClose ? offBrand : [])).slice(0, MAX_PATCH_COUNT);
  const bulkLabel = closeValues.length === findings.length ? "Replace all" : `Replace ${closeValues.length} close`;
  // The list is of the whole site, because Replace is. The audit has the elements of the page in view.
  const allRows = findings
    .map((finding) => ({
      ...finding,
      problem: audit.problems.find((problem) => problem.finding.offBrand?.from === finding.offBrand.from),
    }))
    .sort((a, b) => getRank(a.problem) - getRank(b.problem));
  const rows = isExpanded ? allRows : allRows.slice(0, COLLAPSED_ROW_COUNT);
  return (
    <Section title="Off brand" accessory={closeValues.length > 1 && renderButton(bulkLabel, closeValues)}>
      <div className={problemStyles.group}>
        <ul>
          {rows.map(({ message, offBrand, problem }) => {
            const isSelected = problem !== undefined && problem.key === selectedKey;
            const { type, from, to, name, count, isClose } = offBrand;
            const lacksFile = type === "font" && kit.fonts.find(({ family }) => family === to)?.files.length === 0;
            return (
              <li key={message} className={problemStyles.row}>
                <button
                  type="button"
                  className={`${problemStyles.message} ${styles.replacement}`}
                  disabled={!problem?.finding.selector}
                  aria-pressed={isSelected}
                  onClick={() => (isSelected ? clearSelectedProblem() : problem && showProblem(entry, problem))}
                >
                  <ValueLabel color={type === "color" ? from : undefined}>{from}</ValueLabel>
                  <ArrowRight aria-label="nearest:" />
                  <ValueLabel color={type === "color" ? to : undefined}>{name}</ValueLabel>
                </button>
                <p>
                  {joinLabels(
                    formatCount(count, "use"),
                    problem?.origin === "card" && "New in this card",
                    !problem && audit.status === "done" && page === entry.page && "On other pages",
                    !isClose && "No close match",
                    lacksFile && "The kit has no file for it",
                  )}
                </p>
                {renderButton("Replace", [offBrand], message)}
              </li>
            );
          })}
        </ul>
        {findings.length > COLLAPSED_ROW_COUNT && (
          <button type="button" className={problemStyles.more} onClick={() => setIsExpanded(!isExpanded)}>
            {isExpanded ? "Show fewer" : `Show ${findings.length - rows.length} more`}
          </button>
        )}
      </div>
    </Section>
  );
}

/** Lists the site's colors and fonts that are not in the workflow's kit. */
export function OffBrandSection(props: SectionProps): ReactNode {
  const kit = useBrandKit();
  return (
    kit &&
    kit.colors.length + kit.fonts.length > 0 &&
    props.entry.page !== null && <OffBrandList {...props} kit={kit} />
  );
}
