import { formatCount, formatDollars } from "../../core/format";
import type { Screenshot } from "../../core/iteration/capture";
import type { Chain, ChainJob } from "../../core/iteration/chain";
import { useTakeProgress } from "../../editor/chains/chains";
import { canQueueRequest } from "../../editor/chains/queued-requests";

export interface JobProgress {
  takes: (ChainJob["takes"][number] & { index: number })[];
  /** The end of the text that the first unfinished take has streamed. */
  streamedText: string | undefined;
  /** The picture of an unfinished take's new page. */
  firstScreen: Screenshot | undefined;
  capPrompt: string | undefined;
  /** The progress of Auto, or of "Apply to all pages". */
  jobLabel: string | undefined;
  /** The requests that wait for the job. */
  queueLabel: string | undefined;
  canQueue: boolean;
}

/** Returns the question to show if `job` has paused at the spending cap. */
export function getCapPrompt(job: ChainJob | null): string | undefined {
  const cap = (job?.auto ?? job?.allPages)?.pausedAtCap;
  const subject = job?.auto ? "Auto" : "This step";
  return (
    cap &&
    `${subject} is about to pass its cap of ${formatCount(cap.calls, "call")} or ${formatDollars(cap.dollars)}. Go on?`
  );
}

function formatJobLabel({ auto, allPages }: ChainJob): string | undefined {
  if (auto) return `Auto, round ${auto.round} of ${auto.rounds}`;
  if (!allPages?.pages.length) return undefined;
  return `${allPages.pages.filter(({ result }) => result).length} of ${formatCount(allPages.pages.length, "page")} done`;
}

/** Combines the chain's job with the progress events, which are newer. */
export function useJobProgress(chain: Chain): JobProgress {
  const { job } = chain;
  const progress = useTakeProgress((progressByChain) => progressByChain[chain.id]);
  const takes = (job?.takes ?? []).map((take, index) => ({ ...take, text: "", index, ...progress?.[index] }));
  const runningTakes = takes.filter(({ result }) => !result);
  const queuedTexts = job?.queued.map(({ request }) => `“${request.settings?.request ?? ""}”`);
  return {
    takes,
    streamedText: runningTakes.find(({ text }) => text)?.text,
    firstScreen: runningTakes.find(({ firstScreen }) => firstScreen)?.firstScreen,
    capPrompt: getCapPrompt(job),
    jobLabel: job ? formatJobLabel(job) : undefined,
    queueLabel: queuedTexts?.length ? `Next: ${queuedTexts.join(", then ")}` : undefined,
    canQueue: canQueueRequest(chain),
  };
}
