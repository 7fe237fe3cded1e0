import { z } from "zod";
import { LIMITS } from "../../limits";
import { storedWorkflowSchema, workflowSchema } from "../../workflow/document";
import { workflowSummarySchema } from "../../workflow/library";
import { nodeRemovalSchema, versionRequestSchema, workflowVersionSchema } from "../../workflow/versions";
import { type EndpointTable, emptyObjectSchema } from "../endpoint";
import { workflowParams } from "./parameters";

const workflowUpdateSchema = z.object({
  ...workflowSchema.shape,
  revision: z.int({ error: "is needed, so that a save cannot overwrite changes it has not seen" }),
});

export const workflowEndpoints = {
  listWorkflows: {
    method: "GET",
    path: "/workflows",
    summary: "Lists all workflows, including those in the trash.",
    response: z.array(workflowSummarySchema),
  },
  createWorkflow: {
    method: "POST",
    path: "/workflows",
    summary: "Creates a workflow from a workflow file.",
    query: {
      origin: z.string().optional().describe("Any label. A request with the same `origin` updates the same workflow."),
    },
    body: workflowSchema,
    isBodyValidatedByHandler: true,
    response: storedWorkflowSchema,
  },
  getWorkflow: {
    method: "GET",
    path: "/workflows/:workflowId",
    summary: "Returns a workflow with its `id` and `revision`.",
    params: workflowParams,
    response: storedWorkflowSchema,
  },
  getWorkflowSummary: {
    method: "GET",
    path: "/workflows/:workflowId/summary",
    summary: "Returns the workflow's entry in the list of workflows.",
    params: workflowParams,
    response: workflowSummarySchema,
  },
  saveWorkflow: {
    method: "PUT",
    path: "/workflows/:workflowId",
    summary: "Saves a workflow.",
    description:
      "A stale `revision` is a 409 `conflict` whose response has the saved workflow as `current`. The rejected copy is kept as a version.",
    params: workflowParams,
    body: workflowUpdateSchema,
    response: storedWorkflowSchema,
    changesWorkflow: true,
  },
  trashWorkflow: {
    method: "DELETE",
    path: "/workflows/:workflowId",
    summary: "Moves a workflow to the trash, and stops its runs and jobs.",
    params: workflowParams,
    response: emptyObjectSchema,
  },
  restoreWorkflow: {
    method: "POST",
    path: "/workflows/:workflowId/restore",
    summary: "Takes a workflow out of the trash.",
    params: workflowParams,
    response: emptyObjectSchema,
  },
  duplicateWorkflow: {
    method: "POST",
    path: "/workflows/:workflowId/duplicate",
    summary: "Creates a copy of a workflow, with its chains, results, pins and choices.",
    description: 'The copy has the same name, followed by "copy".',
    params: workflowParams,
    response: storedWorkflowSchema,
  },
  copyNodeData: {
    method: "POST",
    path: "/workflows/:workflowId/node-data",
    summary: "Copies the chains, results, pins and choices of some nodes to nodes of this workflow.",
    description:
      "`nodeIds` maps each source node id to a target node id. The target nodes need not be saved yet. It is a 404 if either workflow does not exist.",
    params: workflowParams,
    body: z.strictObject({
      sourceWorkflowId: z.string(),
      nodeIds: z
        .record(z.string(), z.string().min(1))
        .refine(
          (nodeIds) => new Set(Object.values(nodeIds)).size === Object.keys(nodeIds).length,
          "maps two nodes to one target id",
        ),
    }),
    response: emptyObjectSchema,
    changesWorkflow: true,
  },
  listVersions: {
    method: "GET",
    path: "/workflows/:workflowId/versions",
    summary: "Lists a workflow's earlier versions, each with the reason that it was kept.",
    params: workflowParams,
    response: z.array(workflowVersionSchema),
  },
  getVersion: {
    method: "GET",
    path: "/workflows/:workflowId/versions/:versionId",
    summary: "Returns an earlier version of a workflow.",
    params: { ...workflowParams, versionId: z.coerce.number<number>() },
    response: workflowSchema,
  },
  createVersion: {
    method: "POST",
    path: "/workflows/:workflowId/versions",
    summary: "Stores `workflow` as a version, or the saved workflow if it is omitted.",
    params: workflowParams,
    body: versionRequestSchema,
    response: emptyObjectSchema,
  },
  listNodeRemovals: {
    method: "GET",
    path: "/workflows/:workflowId/removed-nodes",
    summary: "Lists the nodes that were removed from a workflow, newest first.",
    description: "Saving a node under its id again restores its cards and results.",
    params: workflowParams,
    response: z.array(nodeRemovalSchema),
  },
  exportWorkflow: {
    method: "GET",
    path: "/workflows/:workflowId/export",
    summary: "Downloads a workflow as a file.",
    params: workflowParams,
    query: { format: z.enum(["json", "zip"]).default("json") },
    response: { contentTypes: ["application/json", "application/zip"] },
  },
  readWorkflowFile: {
    method: "POST",
    path: "/workflow-files",
    summary: "Validates an exported file, stores its assets, and returns its workflow.",
    description: "It creates no workflow and starts no run.",
    body: { maxBytes: LIMITS.bundleBytes },
    response: workflowSchema,
  },
  readTemplate: {
    method: "POST",
    path: "/templates/:templateId",
    summary: "Stores a template's assets, and returns its workflow file.",
    params: { templateId: z.string() },
    response: workflowSchema,
  },
} as const satisfies EndpointTable;
