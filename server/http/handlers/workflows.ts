import type { workflowEndpoints } from "../../../src/core/api/endpoints/workflows";
import { assertKnownParams, readWorkflow } from "../../../src/core/workflow/read-workflow";
import { nodeRegistry } from "../../../src/nodes";
import type { Engine } from "../../engine/engine";
import { sanitizeFileStem } from "../../images/file-names";
import type { ImageService } from "../../images/images";
import type { ChainQueries } from "../../iteration/chains/chain-queries";
import type { IterationController } from "../../iteration/controller";
import { duplicateWorkflow, pasteNodeData } from "../../library/copy-workflow";
import { readTemplate } from "../../library/templates";
import { exportJson, exportZip, readWorkflowFile } from "../../library/workflow-files";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { AssetGarbageCollector } from "../../storage/assets/garbage-collector";
import type { Database } from "../../storage/database";
import type { EventLog } from "../../storage/events";
import type { WorkflowStore } from "../../storage/repositories/workflows";
import { createAttachmentHeaders, toFileResponse } from "../response";
import type { Handlers } from "../router";

interface Dependencies {
  db: Database;
  events: EventLog;
  workflows: WorkflowStore;
  assets: AssetStore;
  images: ImageService;
  garbageCollector: AssetGarbageCollector;
  engine: Engine;
  iterationController: IterationController;
  chainQueries: ChainQueries;
}

export function createWorkflowHandlers(dependencies: Dependencies): Handlers<typeof workflowEndpoints> {
  const { workflows, assets, images, garbageCollector, engine, iterationController, chainQueries } = dependencies;
  return {
    listWorkflows: () => workflows.list(),
    createWorkflow: ({ origin, body }) => workflows.create(readWorkflow(body, nodeRegistry), origin),
    getWorkflow: ({ workflowId }) => workflows.get(workflowId),
    getWorkflowSummary: ({ workflowId }) => workflows.getSummary(workflowId),
    saveWorkflow: ({ workflowId, body: { revision, ...workflow } }) => {
      assertKnownParams(workflow, nodeRegistry);
      return workflows.update(workflowId, revision, workflow);
    },
    trashWorkflow: async ({ workflowId }) => {
      workflows.setTrashed(workflowId, true);
      // A trashed workflow is hidden, so its run and its chain jobs must not continue to pay for model calls.
      engine.cancelActiveRun(workflowId);
      await Promise.all(chainQueries.listChains(workflowId).map((chain) => iterationController.cancel(chain.id)));
      return {};
    },
    restoreWorkflow: ({ workflowId }) => {
      workflows.setTrashed(workflowId, false);
      return {};
    },
    duplicateWorkflow: ({ workflowId }) => duplicateWorkflow(dependencies, workflowId),
    copyNodeData: async ({ workflowId, body: { sourceWorkflowId, nodeIds } }) => {
      const copy = { sourceWorkflowId, targetWorkflowId: workflowId, nodeIds: new Map(Object.entries(nodeIds)) };
      await pasteNodeData(dependencies, copy);
      return {};
    },
    listVersions: ({ workflowId }) => workflows.versions.list(workflowId),
    getVersion: ({ workflowId, versionId }) => workflows.versions.get(workflowId, versionId),
    createVersion: ({ workflowId, body }) => {
      workflows.saveVersion(workflowId, body.reason, body.workflow);
      return {};
    },
    listNodeRemovals: ({ workflowId }) => workflows.removedNodes.listRemovals(workflows.get(workflowId).id),
    exportWorkflow: async ({ workflowId, format }, context) => {
      const workflow = workflows.get(workflowId);
      const content = format === "json" ? exportJson(workflow) : await exportZip({ assets, images }, workflow);
      const fileName = `${sanitizeFileStem(workflow.name) || "Untitled"}.burnish.${format}`;
      return toFileResponse(context, content, format, createAttachmentHeaders(fileName));
    },
    readWorkflowFile: ({ body }) => garbageCollector.trackUpload(() => readWorkflowFile({ assets, images }, body)),
    readTemplate: ({ templateId }) => garbageCollector.trackUpload(() => readTemplate({ assets, images }, templateId)),
  };
}
