import { isDeepStrictEqual } from "node:util";
import { formatCount } from "../../../src/core/format";
import type { Settings, SettingsEdits } from "../../../src/core/iteration/settings";
import { BUILTIN_FIX } from "../../../src/core/models";
import { createId } from "../../storage/ids";
import type { ChainStore } from "../../storage/repositories/chains";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { ChainEvents } from "../chains/chain-events";
import { type ActiveChainJob, type ChainJobResult, createCheckpoint } from "../chains/chain-jobs";
import { hasPage, type IterationSource, type SourceLoader } from "../chains/iteration-source";
import type { SettingsResolver } from "../chains/settings-resolver";
import type { TakeRecorder } from "../chains/take-recorder";
import type { TakeRunner } from "../chains/take-runner";
import { hasRequest } from "../prompts/user-prompts";
import type { CandidateJudge } from "./candidate-judge";

export interface AutoPlan {
  settings: SettingsEdits;
  rounds: number;
  targetScore?: number;
  /** The page that the request named. The source is already loaded at it. */
  path?: string;
}

const MAX_CONSECUTIVE_LOSSES = 2;
const MAX_LOST_ATTEMPTS = 4;

/** Repeatedly iterates from the best page so far. A new card becomes active only if it wins against that page. */
export class AutoRunner {
  constructor(
    private readonly takeRunner: TakeRunner,
    private readonly recorder: TakeRecorder,
    private readonly judge: CandidateJudge,
    private readonly sources: SourceLoader,
    private readonly settingsResolver: SettingsResolver,
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
    private readonly chainEvents: ChainEvents,
  ) {}

  async run(job: ActiveChainJob, initialSource: IterationSource, plan: AutoPlan): Promise<ChainJobResult> {
    const { chain, cardId } = initialSource;
    const { bestSource, stopReason } = await this.#runRounds(job, initialSource, plan);
    const isOriginalBest = bestSource.cardId === null && this.iterations.listTakeIds(chain.id, null).length > 0;
    // Only the initial card can have lost content, because a candidate that loses content cannot win.
    const lossWarning = bestSource.cardId === cardId && (await this.judge.describeLosses(bestSource));
    const sentences = [stopReason, isOriginalBest && "The supplied page is still the best.", lossWarning];
    this.chains.update(chain.id, { autoOutcome: sentences.filter(Boolean).join(" ") });
    return { iterationId: bestSource.cardId ?? undefined };
  }

  async #runRounds(
    job: ActiveChainJob,
    initialSource: IterationSource,
    plan: AutoPlan,
  ): Promise<{ bestSource: IterationSource; stopReason: string }> {
    const { rounds, targetScore } = plan;
    let bestSource = initialSource;
    let edits = plan.settings;
    let lossCount = 0;
    for (let round = 1; ; round++) {
      const lost_attempts = this.#listLostAttempts(bestSource);
      const roundEdits = lost_attempts.length > 0 ? { ...edits, lost_attempts } : edits;
      const settings = this.settingsResolver.resolveIteration(bestSource, roundEdits);
      if (round <= rounds) this.#startRound(job, round, bestSource);
      // A pending request must be carried out even if the page already meets `targetScore`.
      if (targetScore !== undefined && hasPage(bestSource) && !hasRequest(settings)) {
        const score = await this.judge.getScore(job, bestSource, settings);
        if (score !== null && score >= targetScore && !(await this.judge.describeLosses(bestSource))) {
          // `marked` is cleared so that the node outputs the page whose score is reported.
          this.chainEvents.emitOutputChanged(this.chains.update(bestSource.chain.id, { marked: null }));
          return { bestSource, stopReason: `The score of ${score} meets the target of ${targetScore}.` };
        }
      }
      if (round > rounds) return { bestSource, stopReason: `Finished ${formatCount(rounds, "round")}.` };

      const candidate = this.sources.loadCard(await this.#getOrCreateCandidate(job, bestSource, settings));
      const verdict = await this.judge.judgeCandidate(job, bestSource, candidate, settings);
      this.chainEvents.emitOutputChanged(candidate.chain);
      if (verdict.won) [bestSource, edits, lossCount] = [candidate, {}, 0];
      else if (settings.code_model === BUILTIN_FIX)
        return { bestSource, stopReason: "Nothing more can be fixed without a model." };
      else if (++lossCount === MAX_CONSECUTIVE_LOSSES)
        return { bestSource, stopReason: "Two rounds in a row brought no gain." };
    }
  }

  #startRound(job: ActiveChainJob, round: number, source: IterationSource): void {
    const { progress } = job.state;
    if (progress.auto) progress.auto.round = round;
    progress.from = source.cardId;
    job.saveCheckpoint(createCheckpoint(job.state));
    this.chainEvents.emitChanged(source.chain);
  }

  /** Describes the recent takes that lost against `source`, also in earlier jobs, so that they are not repeated. */
  #listLostAttempts({ chain, cardId, path }: IterationSource): string[] {
    return this.iterations
      .listTakeIds(chain.id, cardId)
      .filter((id) => this.iterations.getLink(id).path === path)
      .slice(-MAX_LOST_ATTEMPTS)
      .map((id) => this.iterations.getCard(id))
      .flatMap(({ artifacts, verdict }) =>
        verdict?.won === false ? `${artifacts.summary} ${verdict.reason}`.trim() : [],
      );
  }

  /** Returns the id of an inactive child of `source`. A card that an interrupted Auto did not judge is reused. */
  async #getOrCreateCandidate(job: ActiveChainJob, source: IterationSource, settings: Settings): Promise<string> {
    const { candidateId } = this.chains.get(source.chain.id);
    const pendingCard = candidateId === null ? undefined : this.iterations.getCard(candidateId);
    const isFromSource = pendingCard?.parent_id === source.cardId && pendingCard.path === source.path;
    if (isFromSource && areSettingsEquivalent(pendingCard.settings, settings)) return pendingCard.id;
    const cardId = createId();
    this.recorder.commit(job, await this.takeRunner.createTake(job, source, settings, 0), cardId, { isActive: false });
    return cardId;
  }
}

/** Ignores `lost_attempts`, and treats a missing `fonts` key (in stored settings) as equal to an undefined one. */
function areSettingsEquivalent(first: Settings, second: Settings): boolean {
  const normalizeSettings = (settings: Settings): unknown => ({
    ...settings,
    fonts: settings.fonts,
    lost_attempts: [],
  });
  return isDeepStrictEqual(normalizeSettings(first), normalizeSettings(second));
}
