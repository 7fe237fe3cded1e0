import type { WorkflowNode } from "./document";
import type { NodeData, NodeDefinition, NodeMigration, NodeRegistry } from "./node-definition";
import { findIgnoredParams } from "./params";

/**
 * Returns `node` with its `data` in the current shape, or `node` itself if nothing changes. A migration removes the
 * key that triggers it, so a node is migrated once however often it is read, and needs no version field.
 */
export function migrateNode(node: WorkflowNode, registry: NodeRegistry): WorkflowNode {
  const definition = registry.get(node.type);
  const data = definition?.migrations?.reduce(upgradeData, node.data) ?? node.data;
  return pruneUncheckedKeys(data === node.data ? node : { ...node, data }, definition);
}

/** Applies `migrateNode` to every node. Returns `workflow` itself if no node changes. */
export function migrateWorkflow<Document extends { nodes: WorkflowNode[] }>(
  workflow: Document,
  registry: NodeRegistry,
): Document {
  const nodes = workflow.nodes.map((node) => migrateNode(node, registry));
  return nodes.every((node, index) => node === workflow.nodes[index]) ? workflow : { ...workflow, nodes };
}

/** Converts `params` to their shape before the first migration, so that existing cache keys stay valid. */
export function toCacheParams({ migrations = [] }: NodeDefinition, params: NodeData): NodeData {
  return migrations.reduceRight((laterParams, migration) => migration.downgrade(laterParams), params);
}

function upgradeData(data: NodeData, { upgrade }: NodeMigration): NodeData {
  return Object.entries(upgrade).reduce((currentData, [obsoleteKey, getReplacement]) => {
    if (!Object.hasOwn(currentData, obsoleteKey)) return currentData;
    const { [obsoleteKey]: value, ...otherData } = currentData;
    const replacement = getReplacement(value);
    // If a new key is already set, `obsoleteKey` stays and is reported as unknown, so that neither value is lost.
    const hasConflict = Object.keys(replacement).some((key) => Object.hasOwn(otherData, key));
    return hasConflict ? currentData : { ...otherData, ...replacement };
  }, data);
}

/** Database version 2 lists every stored key in `uncheckedKeys`. Keeps only those that `definition` would reject. */
function pruneUncheckedKeys(node: WorkflowNode, definition: NodeDefinition | undefined): WorkflowNode {
  if (!node.uncheckedKeys) return node;
  const { uncheckedKeys, ...checkedNode } = node;
  const rejectedKeys = uncheckedKeys.filter(
    (key) => definition && Object.hasOwn(node.data, key) && findIgnoredParams(node, definition, key).length > 0,
  );
  if (rejectedKeys.length === 0) return checkedNode;
  return rejectedKeys.length === uncheckedKeys.length ? node : { ...checkedNode, uncheckedKeys: rejectedKeys };
}
