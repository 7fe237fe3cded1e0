import type { AcceptedJob, iterationEndpoints } from "../../../src/core/api/endpoints/iterations";
import type { Chain } from "../../../src/core/iteration/chain";
import type { PageSummary } from "../../../src/core/iteration/pages";
import type { IterationNode, Review } from "../../../src/core/iteration/record";
import type { SettingsEdits } from "../../../src/core/iteration/settings";
import { estimateTakeSpend } from "../../iteration/call-model";
import type { ChainRef } from "../../iteration/chains/chain-events";
import type { ActiveChainJob } from "../../iteration/chains/chain-jobs";
import type { SourceRef } from "../../iteration/chains/iteration-source";
import type { PendingIteration } from "../../iteration/chains/request-queue";
import type { IterationServices } from "../../iteration/create-services";
import type { Models } from "../../models/types";
import type { Renderer } from "../../render/types";
import type { WorkflowStore } from "../../storage/repositories/workflows";
import type { Handlers, Waitable } from "../router";

interface Dependencies extends Pick<IterationServices, "controller" | "creator" | "editor" | "queries" | "pages"> {
  workflows: WorkflowStore;
  renderer: Renderer;
  models: Models;
}

function toWaitableJob<Result>(
  jobId: string,
  chain: ChainRef,
  waitForResult: () => Promise<Result>,
): Waitable<AcceptedJob, Result> {
  return {
    getImmediateResult: () => ({ id: jobId, chain_id: chain.id, workflow_id: chain.workflowId }),
    waitForResult,
  };
}

export function createIterationHandlers(dependencies: Dependencies): Handlers<typeof iterationEndpoints> {
  const { controller, creator, editor, queries, pages, workflows, renderer, models } = dependencies;

  function toWaitableCard({ id, chain, done }: PendingIteration): Waitable<AcceptedJob, IterationNode> {
    return toWaitableJob(id, chain, () => done.then(() => queries.getNode(id)));
  }

  function toWaitablePages(cardId: string, signal: AbortSignal): Waitable<PageSummary[]> {
    return {
      getImmediateResult: () => pages.listPages({ card: cardId }),
      waitForResult: () => pages.listCheckedPages({ card: cardId }, signal),
    };
  }

  /** Waiting ends when Auto pauses at the spending cap or ends. */
  function toWaitableAuto(job: ActiveChainJob): Waitable<AcceptedJob, Chain> {
    return toWaitableJob(job.id, job.state.chain, async () => {
      await job.waitWhileRunning();
      if (job.status === "ended") await job.done;
      return queries.getChain(job.state.chain.id);
    });
  }

  async function startReview(
    source: SourceRef,
    { settings, ...options }: { settings: SettingsEdits; fresh: boolean; path?: string },
  ): Promise<Waitable<AcceptedJob, Review>> {
    const { id, chain, done } = await controller.startReview(source, settings, options);
    return toWaitableJob(id, chain, async () => (await done).review);
  }

  return {
    createChain: async ({ body: { settings, name, auto, ...start } }) => {
      const chainId = await creator.createChain(start, settings, name);
      return auto
        ? toWaitableAuto(await controller.startAuto(chainId, { ...auto, settings: {} }))
        : toWaitableCard(await controller.startIteration({ chain: chainId }, { settings: {}, takes: [{}] }));
    },
    iterateFromCard: async ({ iterationId, body }) =>
      toWaitableCard(await controller.startIteration({ card: iterationId }, body)),
    editCard: async ({ iterationId, body }) =>
      toWaitableCard(await controller.startManualEdit({ card: iterationId }, body)),
    reviewCard: ({ iterationId, body }) => startReview({ card: iterationId }, body),
    cancelCardReview: async ({ iterationId }) => queries.getChain(await controller.cancelReview({ card: iterationId })),
    iterateFromOriginal: async ({ chainId, body }) =>
      toWaitableCard(await controller.startIteration({ chain: chainId }, body)),
    editOriginal: async ({ chainId, body }) =>
      toWaitableCard(await controller.startManualEdit({ chain: chainId }, body)),
    reviewOriginal: ({ chainId, body }) => startReview({ chain: chainId }, body),
    cancelOriginalReview: async ({ chainId }) => queries.getChain(await controller.cancelReview({ chain: chainId })),
    listCardPages: ({ iterationId }, context) => toWaitablePages(iterationId, context.req.raw.signal),
    checkCardPages: async ({ iterationId, body }, context) => {
      await pages.requestChecks({ card: iterationId }, body.paths);
      return toWaitablePages(iterationId, context.req.raw.signal);
    },
    getCardPage: ({ iterationId, path }) => pages.getPage({ card: iterationId }, path),
    listOriginalPages: ({ chainId }) => pages.listPages({ chain: chainId }),
    getOriginalPage: ({ chainId, path }) => pages.getPage({ chain: chainId }, path),
    estimateAllPages: ({ iterationId, code_model }) => controller.estimateAllPages(iterationId, code_model),
    getIteration: ({ iterationId }) => ({
      getImmediateResult: () => queries.getNode(iterationId),
      waitForResult: () => queries.getNode(iterationId, { wait: true }),
    }),
    listIterationChildren: ({ iterationId }) => queries.getChildren(iterationId),
    renameIteration: ({ iterationId, body }) => {
      editor.renameCard(iterationId, body.name);
      return queries.getCard(iterationId);
    },
    activateIteration: ({ iterationId }) => {
      editor.activateCard(iterationId);
      return queries.getNode(iterationId);
    },
    deactivateIteration: ({ iterationId }) => {
      editor.deactivateCard(iterationId);
      return queries.getNode(iterationId);
    },
    getChain: ({ chainId, since = -1 }) => queries.getChainUpdate(chainId, since),
    listCards: ({ chainId }) => queries.listCards(chainId),
    updateChain: ({ chainId, body }) => queries.getChain(editor.patchChain(chainId, body).id),
    startAuto: async ({ chainId, body }) => toWaitableAuto(await controller.startAuto(chainId, body)),
    cancelChainJob: async ({ chainId }) => {
      await controller.cancel(chainId);
      return queries.getChain(chainId);
    },
    continueChainJob: ({ chainId }) => {
      controller.raiseSpendLimit(chainId);
      return queries.getChain(chainId);
    },
    estimateIteration: ({ code_model, vision_model }) =>
      estimateTakeSpend(models, { code: code_model, vision: vision_model }),
    listChains: ({ workflowId }) => {
      const chains = queries.listChains(workflows.get(workflowId).id);
      if (chains.length > 0) renderer.warmUp();
      return chains;
    },
  };
}
