import { type Workflow, workflowSchema } from "../../../src/core/workflow/document";
import { assertValidInputs } from "../../../src/core/workflow/inputs";
import { migrateWorkflow } from "../../../src/core/workflow/node-migrations";
import { assertValidStructure } from "../../../src/core/workflow/structure";
import { fillMissingHandles } from "../../../src/core/workflow/wiring";
import { nodeRegistry } from "../../../src/nodes";
import { parseJsonColumn } from "../json-column";

/** Parses the `document` column of `table`, and applies the migrations of the node definitions. */
export function parseDocument(
  json: string,
  table: "workflows" | "workflow_versions",
  rowId: string | number,
): Workflow {
  return migrateWorkflow(parseJsonColumn(workflowSchema, json, `${table}.document`, rowId), nodeRegistry);
}

/** Throws only for structural errors, because a workflow that cannot run yet must still be saved. */
export function serializeDocument({ brandKit: _brandKit, ...workflow }: Workflow): string {
  assertValidStructure(workflow);
  const migratedWorkflow = migrateWorkflow(workflow, nodeRegistry);
  assertValidInputs(migratedWorkflow, nodeRegistry);
  const hasAllHandles = workflow.edges.every((edge) => edge.sourceHandle && edge.targetHandle);
  return JSON.stringify(hasAllHandles ? migratedWorkflow : fillMissingHandles(migratedWorkflow, nodeRegistry));
}
