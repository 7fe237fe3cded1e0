import type { StoredWorkflow } from "../../src/core/workflow/document";
import { nodeRegistry } from "../../src/nodes";
import { yieldIfDue } from "../sites/css/yielder";
import type { AssetGarbageCollector } from "../storage/assets/garbage-collector";
import type { Database } from "../storage/database";
import type { EventLog } from "../storage/events";
import {
  hasEntryWithoutRequestKey,
  insertNodeData,
  type NodeDataCopy,
  readNodeData,
} from "../storage/repositories/node-data";
import type { WorkflowStore } from "../storage/repositories/workflows";

interface Dependencies {
  db: Database;
  events: EventLog;
  workflows: WorkflowStore;
  garbageCollector: AssetGarbageCollector;
  engine: { estimateRun(workflowId: string): Promise<unknown> };
}

/**
 * Returns the workflow to copy from. A copy finds paid results by request key, and `estimateRun` stores the request
 * keys that older cache entries lack.
 */
async function prepareSource({ db, workflows, engine }: Dependencies, workflowId: string): Promise<StoredWorkflow> {
  const workflow = workflows.get(workflowId);
  const paidNodeIds = workflow.nodes.flatMap(({ id, type }) => (nodeRegistry.get(type)?.getPlannedCalls ? id : []));
  if (!hasEntryWithoutRequestKey(db, workflowId, paidNodeIds)) return workflow;
  await engine.estimateRun(workflowId);
  return workflows.get(workflowId);
}

/** Creates a workflow with the document of `sourceWorkflowId`, and with its chains, results, pins and choices. */
export function duplicateWorkflow(dependencies: Dependencies, sourceWorkflowId: string): Promise<StoredWorkflow> {
  const { db, workflows, garbageCollector } = dependencies;
  return garbageCollector.runAsWriter(async () => {
    const {
      id: _id,
      revision: _revision,
      inherited: _inherited,
      ...source
    } = await prepareSource(dependencies, sourceWorkflowId);
    const { cover } = workflows.getSummary(sourceWorkflowId);
    const nodeIds = new Map(source.nodes.map(({ id }) => [id, id]));
    const nodeData = await readNodeData(db, { sourceWorkflowId, nodeIds }, yieldIfDue);
    const duplicate = await db.runBulkTransaction(() => {
      const workflow = workflows.create({ ...source, name: `${source.name} copy` });
      insertNodeData(db, workflow.id, nodeIds.values(), nodeData);
      if (cover) workflows.setCover(workflow.id, cover);
      return workflow;
    });
    // Requests that arrived during the checkpoint are answered before the response is serialized.
    await yieldIfDue();
    return duplicate;
  });
}

/** Copies the data of the source nodes to the pasted nodes. The target's document need not contain those nodes yet. */
export function pasteNodeData(dependencies: Dependencies, copy: NodeDataCopy): Promise<void> {
  const { db, events, workflows, garbageCollector } = dependencies;
  return garbageCollector.runAsWriter(async () => {
    await prepareSource(dependencies, copy.sourceWorkflowId);
    const nodeData = await readNodeData(db, copy, yieldIfDue);
    const workflowId = workflows.getSummary(copy.targetWorkflowId).id;
    const chainIds = await db.runBulkTransaction(() => insertNodeData(db, workflowId, copy.nodeIds.values(), nodeData));
    for (const chainId of chainIds) events.emit({ type: "chain", workflowId, chainId });
    events.emit({ type: "results", workflowId });
  });
}
