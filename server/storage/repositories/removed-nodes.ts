import { z } from "zod";
import {
  edgeSchema,
  getEdgeId,
  type Workflow,
  workflowInputSchema,
  workflowNodeSchema,
} from "../../../src/core/workflow/document";
import { migrateNode } from "../../../src/core/workflow/node-migrations";
import type { NodeRemoval } from "../../../src/core/workflow/versions";
import { nodeRegistry } from "../../../src/nodes";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";

interface RemovedNodeRow {
  nodeId: string;
  removedAt: number;
  node: string;
  edges: string;
  inputs: string;
  cardCount: number;
  resultCount: number;
}

const edgesSchema = z.array(edgeSchema);
const inputsSchema = z.array(workflowInputSchema);

const SELECT_REMOVED_NODES = `
  SELECT node_id AS nodeId, removed_at AS removedAt, node, edges, inputs,
    (SELECT count(*) FROM chains JOIN iterations ON chain_id = chains.id
      WHERE chains.workflow_id = removed.workflow_id AND chains.node_id = removed.node_id) AS cardCount,
    (SELECT count(*) FROM results
      WHERE results.workflow_id = removed.workflow_id AND results.node_id = removed.node_id AND NOT draft) AS resultCount
  FROM removed_nodes AS removed WHERE workflow_id = ? ORDER BY removed_at DESC, rowid`;

/**
 * Stores the last state of each removed node. Restoring a node restores its chains and results, which are keyed by its
 * id.
 */
export class RemovedNodeStore {
  constructor(private readonly db: Database) {}

  /** Stores the nodes of `previous` that `next` lacks, and deletes the rows of the nodes that `next` contains. */
  recordSave(workflowId: string, previous: Workflow, next: Workflow): void {
    const nodeIds = new Set(next.nodes.map(({ id }) => id));
    const removedAt = Date.now();
    this.db.run(
      "DELETE FROM removed_nodes WHERE workflow_id = ? AND node_id IN (SELECT value FROM json_each(?))",
      workflowId,
      JSON.stringify([...nodeIds]),
    );
    for (const node of previous.nodes.filter(({ id }) => !nodeIds.has(id))) {
      const edges = previous.edges.filter(({ source, target }) => source === node.id || target === node.id);
      const inputs = previous.inputs?.filter(({ nodeId }) => nodeId === node.id) ?? [];
      this.db.run(
        "INSERT OR REPLACE INTO removed_nodes (workflow_id, node_id, removed_at, node, edges, inputs) VALUES (?, ?, ?, ?, ?, ?)",
        ...[workflowId, node.id, removedAt, JSON.stringify(node), JSON.stringify(edges), JSON.stringify(inputs)],
      );
    }
  }

  /** Returns the removed nodes, grouped by save, newest first. */
  listRemovals(workflowId: string): NodeRemoval[] {
    const rowsByTime = new Map<number, RemovedNodeRow[]>();
    for (const row of this.db.all<RemovedNodeRow>(SELECT_REMOVED_NODES, workflowId)) {
      rowsByTime.set(row.removedAt, [...(rowsByTime.get(row.removedAt) ?? []), row]);
    }
    return [...rowsByTime].map(([removedAt, rows]) => {
      const edges = rows.flatMap((row) => parseJsonColumn(edgesSchema, row.edges, "removed_nodes.edges", row.nodeId));
      return {
        removedAt,
        nodes: rows.map((row) =>
          migrateNode(parseJsonColumn(workflowNodeSchema, row.node, "removed_nodes.node", row.nodeId), nodeRegistry),
        ),
        edges: [...new Map(edges.map((edge) => [getEdgeId(edge), edge])).values()],
        inputs: rows.flatMap((row) => parseJsonColumn(inputsSchema, row.inputs, "removed_nodes.inputs", row.nodeId)),
        cardCount: rows.reduce((sum, row) => sum + row.cardCount, 0),
        resultCount: rows.reduce((sum, row) => sum + row.resultCount, 0),
      };
    });
  }
}
