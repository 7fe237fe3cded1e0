import type { Capture } from "../../../src/core/iteration/capture";
import type { Verdict } from "../../../src/core/iteration/chain";
import type { Settings } from "../../../src/core/iteration/settings";
import { BUILTIN_AUDIT } from "../../../src/core/models";
import type { Database } from "../../storage/database";
import type { ChainStore } from "../../storage/repositories/chains";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { CardAudits } from "../audits/card-audits";
import { reportStage } from "../call-model";
import type { ActiveChainJob } from "../chains/chain-jobs";
import {
  type CardSource,
  hasPage,
  type IterationSource,
  listAncestors,
  type PageSource,
} from "../chains/iteration-source";
import type { PageChecker } from "../pages/page-checker";
import { describePageLosses } from "../pages/page-losses";
import type { CaptureProvider } from "../review/capture-provider";
import { findIntroducedFindings } from "../review/findings";
import type { Reviewer } from "../review/reviewer";
import type { MediaServices } from "../write-page";
import { compareFindingCounts, describeAuditFailure, describeBreakage } from "./audit-verdict";
import { breakTie, comparePages } from "./compare";

/** Decides whether Auto's new card is better than the best page so far. */
export class CandidateJudge {
  constructor(
    private readonly reviewer: Reviewer,
    private readonly captures: CaptureProvider,
    private readonly checker: PageChecker,
    private readonly cardAudits: CardAudits,
    private readonly db: Database,
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
    private readonly media: MediaServices,
  ) {}

  /** Stores the verdict on `candidate`, and activates the card if it won. */
  async judgeCandidate(
    job: ActiveChainJob,
    bestSource: IterationSource,
    candidate: CardSource,
    settings: Settings,
  ): Promise<Verdict> {
    const { chain, cardId } = candidate;
    const verdict = await this.#computeVerdict(job, bestSource, candidate, settings);
    this.db.transaction(() => {
      this.iterations.setVerdict(cardId, verdict);
      if (verdict.won) this.iterations.activate(cardId);
      this.chains.update(chain.id, { candidateId: null, ...(verdict.won && { marked: null }) });
      job.clearJournal(getComparisonScope(chain.id));
    });
    return verdict;
  }

  async getScore(job: ActiveChainJob, source: PageSource, settings: Settings): Promise<number | null> {
    return (await this.reviewer.reviewPage(source, settings, job)).review.score;
  }

  /** Describes the content of the Original that the source's card lacks. Returns undefined if nothing is lost. */
  async describeLosses({ chain, cardId, path }: IterationSource): Promise<string | undefined> {
    if (cardId === null) return undefined;
    return describePageLosses(this.media.assets, chain.original, listAncestors(this.iterations, cardId), path);
  }

  /** The free checks come first, so that a card that fails one of them causes no model call. */
  async #computeVerdict(
    job: ActiveChainJob,
    bestSource: IterationSource,
    candidate: CardSource,
    settings: Settings,
  ): Promise<Verdict> {
    if (!hasPage(bestSource)) return { won: true, reason: "It is the first page.", calls: [] };
    if (this.iterations.getCard(candidate.cardId).artifacts.change.kind === "none")
      return { won: false, reason: "It changed nothing.", calls: [] };
    const lossWarning = await this.describeLosses(candidate);
    if (lossWarning) return { won: false, reason: lossWarning, calls: [] };

    const bestCapture = await this.captures.getCapture(bestSource, job);
    const candidateCapture = await this.captures.getCapture(candidate, job);
    reportStage(job, "checking");
    const isBuiltin = settings.vision_model === BUILTIN_AUDIT;
    const page = await this.cardAudits.loadPage({ card: candidate.cardId });
    const report =
      isBuiltin || this.cardAudits.isAutomatic ? await this.cardAudits.completeAudits(page, job.signal) : undefined;
    const failure =
      (report
        ? describeAuditFailure(report)
        : describeBreakage(findIntroducedFindings(bestCapture, candidateCapture))) ??
      (await this.#describeOtherPageDamage(job, candidate, candidateCapture));
    if (failure) return { won: false, reason: failure, calls: [] };
    if (report && isBuiltin) {
      await this.#scorePages(job, bestSource, candidate, settings);
      return compareFindingCounts(report);
    }

    // The comparison does not depend on the reviews, so it runs in parallel. Only the reviews report progress.
    const scoresPromise = this.#scorePages(job, bestSource, candidate, settings);
    const comparisonPromise = job.runTask({ journalScope: getComparisonScope(candidate.chain.id) }, (task) =>
      comparePages(bestCapture, candidateCapture, settings, this.media, { ...task, reportProgress: () => {} }),
    );
    // If one fails, the other must still finish, so that its paid replies are stored.
    await Promise.allSettled([scoresPromise, comparisonPromise]);
    const [scores, comparison] = await Promise.all([scoresPromise, comparisonPromise]);
    return "won" in comparison ? comparison : breakTie(comparison, ...scores);
  }

  /** Text that the candidate also hides on its own page passed the content check there, so it is not damage. */
  async #describeOtherPageDamage(
    job: ActiveChainJob,
    candidate: CardSource,
    { hiddenTexts = [] }: Capture,
  ): Promise<string | undefined> {
    for (const path of await this.checker.listAffectedPaths(candidate.cardId)) {
      const check = await this.checker.checkPage(candidate.cardId, path, job.signal);
      const hiddenText = check.newlyHiddenTexts.find((text) => !hiddenTexts.includes(text));
      if (check.becameBlank) return `It broke something on ${path}. The page renders blank.`;
      const damage =
        describeBreakage(check.newFindings, path) ??
        (hiddenText && `It broke something on ${path}. The text “${hiddenText}” is hidden.`);
      if (damage) return damage;
      if (check.status === "failed") return `It could not be checked in full on ${path}. ${check.error}`;
    }
    return undefined;
  }

  async #scorePages(
    job: ActiveChainJob,
    bestSource: PageSource,
    candidate: PageSource,
    settings: Settings,
  ): Promise<[bestScore: number | null, candidateScore: number | null]> {
    const bestScore = await this.getScore(job, bestSource, settings);
    const candidateScore = await this.getScore(job, candidate, settings);
    reportStage(job, "comparing");
    return [bestScore, candidateScore];
  }
}

/** Journal rows are stored under this string, so its format must not change. */
function getComparisonScope(chainId: string): string {
  return `chain ${chainId} comparison`;
}
