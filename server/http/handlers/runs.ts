import type { runEndpoints } from "../../../src/core/api/endpoints/runs";
import type { Engine } from "../../engine/engine";
import type { Handlers } from "../router";

export function createRunHandlers({ engine }: { engine: Engine }): Handlers<typeof runEndpoints> {
  return {
    startRun: ({ workflowId, body }) => {
      const run = engine.startRun(workflowId, body);
      return { getImmediateResult: () => run.toRun(), waitForResult: () => engine.waitForRun(run.id) };
    },
    getRun: ({ runId }) => ({
      getImmediateResult: () => engine.getRun(runId),
      waitForResult: () => engine.waitForRun(runId),
    }),
    cancelRun: ({ runId }) => engine.cancelRun(runId),
    continueRun: ({ runId }) => {
      const run = engine.raiseSpendLimit(runId);
      return { getImmediateResult: () => run, waitForResult: () => engine.waitForRun(runId) };
    },
    listRuns: ({ workflowId, limit, offset }) => engine.reader.listRuns(workflowId, { limit, offset }),
    estimateRun: ({ workflowId }) => engine.estimateRun(workflowId),
    estimateRunWithInputs: ({ workflowId, body }) => engine.estimateRun(workflowId, body.inputs),
    getResults: ({ workflowId }) => engine.reader.getResults(workflowId),
    listGallery: ({ workflowId, limit, offset }) => engine.reader.listGallery(workflowId, { limit, offset }),
    listNodeHistory: ({ workflowId, nodeId, limit, offset }) =>
      engine.reader.listNodeHistory(workflowId, nodeId, { limit, offset }),
    getResult: ({ workflowId, nodeId, resultId }) => engine.reader.getResult(workflowId, nodeId, resultId),
    restoreResult: async ({ workflowId, nodeId, body }) => {
      await engine.restoreResult(workflowId, nodeId, body.resultId);
      return {};
    },
    setPinned: async ({ workflowId, nodeId, body }) => {
      await engine.setPinned(workflowId, nodeId, body.pinned);
      return {};
    },
    chooseCandidate: async ({ workflowId, nodeId, body }) => {
      await engine.chooseCandidate(workflowId, nodeId, body);
      return {};
    },
  };
}
