import { hash } from "node:crypto";
import type Sqlite from "better-sqlite3";

/** The fields of version 1's JSON that this migration reads. */
interface Value {
  type: string;
  items?: Candidates;
}
type Candidates = (Value | null)[];

interface Step {
  nodeId: string;
  path: number[];
  cached: boolean;
  outputs: Record<string, Value>;
  resultId?: string;
  details?: { prompt?: string };
}

interface StoredDocument {
  nodes: { id: string; type: string }[];
  edges: { source: string; sourceHandle?: string; target: string; targetHandle?: string }[];
}

const SCHEMA_CHANGES = `
-- A request key depends on a step's inputs, which are not stored, so the engine sets it when it next reads the entry.
ALTER TABLE cache_entries ADD COLUMN request_key TEXT;
CREATE INDEX cache_entries_by_request ON cache_entries (workflow_id, node_id, request_key)
  WHERE request_key IS NOT NULL;

ALTER TABLE choices ADD COLUMN candidates TEXT;
ALTER TABLE choices ADD COLUMN item_fields TEXT;
-- Orders the choices of one item.
ALTER TABLE choices ADD COLUMN sequence INTEGER NOT NULL DEFAULT 0;
UPDATE choices SET sequence = rowid;

ALTER TABLE pins ADD COLUMN superseded INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pins ADD COLUMN item_fields TEXT;
ALTER TABLE pins ADD COLUMN input_hash TEXT;
ALTER TABLE pins ADD COLUMN branch_items TEXT;
`;

/**
 * Adds the columns that identify cache entries, choices and pins by content, and recovers the candidates of verdicts.
 */
export function migrateResults(sqlite: Sqlite.Database): void {
  sqlite.exec(SCHEMA_CHANGES);
  recoverChoiceCandidates(sqlite);
  recoverVerdictCandidates(sqlite);
}

/** Version 1 stored only a hash of the candidates. Recovers the lists from the node's results and steps. */
function recoverChoiceCandidates(sqlite: Sqlite.Database): void {
  const selectLists = sqlite
    .prepare(
      `SELECT result -> '$.details.choice.candidates' FROM results WHERE workflow_id = @workflowId AND node_id = @nodeId
       UNION SELECT step -> '$.details.choice.candidates' FROM latest_steps WHERE workflow_id = @workflowId AND node_id = @nodeId
       UNION SELECT step -> '$.details.choice.candidates' FROM runs JOIN run_steps ON run_id = runs.id
         WHERE workflow_id = @workflowId AND step ->> '$.nodeId' = @nodeId`,
    )
    .pluck();
  const updateRow = sqlite.prepare(
    "UPDATE choices SET candidates = ? WHERE candidates_hash = ? AND workflow_id = @workflowId AND node_id = @nodeId",
  );
  const nodes = sqlite.prepare("SELECT DISTINCT workflow_id AS workflowId, node_id AS nodeId FROM choices").all();
  for (const node of nodes) {
    for (const json of selectLists.all(node) as (string | null)[]) {
      if (json) updateRow.run(json, hash("sha256", json).slice(0, 32), node);
    }
  }
}

/**
 * Version 1 did not store the candidates of a Vision or Write node. Recovers them from the inputs in each result's run.
 */
function recoverVerdictCandidates(sqlite: Sqlite.Database): void {
  const selectRuns = sqlite.prepare("SELECT id FROM runs WHERE workflow_id = ?").pluck();
  const selectSteps = sqlite.prepare("SELECT step FROM run_steps WHERE run_id = ?").pluck();
  const updateRow = sqlite.prepare(
    "UPDATE results SET result = json_set(result, '$.details.candidates', json(?)) WHERE id = ?",
  );
  const workflows = sqlite.prepare<[], { id: string; document: string }>("SELECT id, document FROM workflows").all();
  for (const { id, document } of workflows) {
    const { nodes, edges }: StoredDocument = JSON.parse(document);
    const nodeTypes = new Map(nodes.map((node) => [node.id, node.type]));
    const isSelector = (nodeId: string): boolean =>
      nodeTypes.get(nodeId) === "vision" ||
      (nodeTypes.get(nodeId) === "text" &&
        edges.some((edge) => edge.source === nodeId && edge.targetHandle === "selection"));
    const selectorIds = new Set([...nodeTypes.keys()].filter(isSelector));
    for (const runId of selectorIds.size > 0 ? selectRuns.all(id) : []) {
      const steps = selectSteps.all(runId).map((json) => JSON.parse(json as string) as Step);
      for (const step of steps) {
        if (!selectorIds.has(step.nodeId) || !step.resultId || step.cached) continue;
        const isVision = nodeTypes.get(step.nodeId) === "vision";
        const inputs = edges
          .filter(
            ({ target, targetHandle }) => target === step.nodeId && targetHandle === (isVision ? "images" : "input"),
          )
          .map(({ source, sourceHandle }) => readOutput(steps, source, sourceHandle, step));
        const candidates = isVision
          ? toVisionCandidates(inputs, step)
          : inputs.find((value) => value?.type === "list")?.items;
        if (candidates) updateRow.run(JSON.stringify(candidates), step.resultId);
      }
    }
  }
}

function readOutput(steps: Step[], nodeId: string, port: string | undefined, reader: Step): Value | undefined {
  const source = steps.find(
    (step) => step.nodeId === nodeId && step.path.every((index, depth) => index === reader.path[depth]),
  );
  const value = source?.outputs[port ?? "output"];
  // A Loop's step contains only the first round's value.
  if (!source || port === "value") return undefined;
  if (port !== "each" || value?.type !== "list") return value;
  return value.items?.[reader.path[source.path.length] ?? -1] ?? undefined;
}

/** The wires may have changed since the run, so the candidates must match the numbers in the stored prompt. */
function toVisionCandidates(inputs: (Value | undefined)[], { details }: Step): Candidates | undefined {
  const candidates = inputs.flatMap((value) => value?.items ?? [value ?? null]);
  const promptIndexes = [...(details?.prompt ?? "").matchAll(/^Image (\d+)(?:,.*)?:$/gm)].map(([, index]) => index);
  const indexes = candidates.flatMap((value, index) => (value ? [index] : []));
  return indexes.join() === promptIndexes.join() ? candidates : undefined;
}
