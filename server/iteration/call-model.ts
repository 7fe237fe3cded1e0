import type { Stage } from "../../src/core/iteration/chain";
import type { CallRecord } from "../../src/core/iteration/record";
import { addSpend, costToSpend, isBuiltin, NO_SPEND, type Spend } from "../../src/core/models";
import type { JobContext } from "../jobs/types";
import { formatTranscript } from "../models/text-format";
import type { CallOptions, Models, Part, TextReply } from "../models/types";

const STAGES_BY_PURPOSE: Record<CallRecord["purpose"], Stage> = {
  vision: "critiquing",
  code: "coding",
  repair: "repairing",
  check: "checking",
  compare: "comparing",
};

/** Reports that `stage` starts, which also discards the text that was streamed so far. */
export function reportStage({ reportProgress }: Pick<JobContext, "reportProgress">, stage: Stage): void {
  reportProgress({ stage });
}

/** Returns a context that reports stages but no text. Use it for parallel calls, whose text would be interleaved. */
export function withoutStreaming<Context extends JobContext>(context: Context): Context {
  const reportProgress: JobContext["reportProgress"] = (progress) => progress.stage && context.reportProgress(progress);
  return { ...context, reportProgress };
}

/** Sends one streamed text call, and returns its reply and the record that the iteration stores. */
export async function callModel(
  purpose: CallRecord["purpose"],
  request: { model: string; system: string; parts: Part[] },
  context: JobContext,
  options: Pick<CallOptions, "journalKey" | "cacheOffsets"> = {},
): Promise<{ reply: TextReply; call: CallRecord }> {
  const { client, signal, reportProgress } = context;
  signal.throwIfAborted();
  const startStage = (): void => reportStage(context, STAGES_BY_PURPOSE[purpose]);
  const startedAt = Date.now();
  startStage();
  const reply = await client.generateText(request, {
    signal,
    onText: (text) => reportProgress({ text }),
    onRetry: startStage,
    onWait: (isWaiting) => (isWaiting ? reportStage(context, "rate-limited") : startStage()),
    ...options,
  });
  const { model, system, parts } = request;
  const prompt = formatTranscript(parts);
  const images = parts.filter((part) => "image" in part).length;
  const ms = Date.now() - startedAt;
  return { reply, call: { purpose, model, system, prompt, images, reply: reply.text, usage: reply.usage, ms } };
}

/** Sums the cost of `calls`. A reused call was paid for by an earlier review, so it is not counted. */
export function sumCallSpend(calls: readonly CallRecord[]): Spend {
  return calls.reduce((sum, call) => (call.reused ? sum : addSpend(sum, costToSpend(call.usage.cost))), NO_SPEND);
}

/** Estimates the cost of one take: one typical call to each model. An empty slug means the default model. */
export function estimateTakeSpend(
  models: Pick<Models, "resolveModel" | "estimateCost">,
  slugs: { code: string; vision: string },
): Spend {
  const estimateCall = (role: keyof typeof slugs): Spend => {
    const slug = models.resolveModel(slugs[role], role);
    return isBuiltin(slug) ? NO_SPEND : costToSpend(models.estimateCost(slug, role));
  };
  return addSpend(estimateCall("code"), estimateCall("vision"));
}
