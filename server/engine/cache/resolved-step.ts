import { isBuiltin } from "../../../src/core/models";
import { flattenValue, type Value } from "../../../src/core/values";
import { getAllFonts } from "../../../src/core/workflow/document";
import { getFieldHints } from "../../../src/core/workflow/fields";
import type { Graph } from "../../../src/core/workflow/graph";
import type { NodeDefinition } from "../../../src/core/workflow/node-definition";
import { toCacheParams } from "../../../src/core/workflow/node-migrations";
import { type ResolvedNode, resolveNode } from "../../../src/core/workflow/resolve";
import type { Models } from "../../models/types";
import type { ResultSlot } from "../../storage/repositories/results";
import type { ResolvedChoice } from "../choices/choice-resolver";
import type { Runner } from "../runner";
import { getItemKey, getOccurrence } from "../scheduler/scope-frame";
import type { ReadyStep, StepLocation } from "../scheduler/step";
import type { LoadedWorkflow } from "../workflow-loader";
import { hashJson, hashValue } from "./hash";
import { removeUnusedLabels } from "./request-key";

/** A step with its resolved parameters and its cache key. */
export interface ResolvedStep extends ReadyStep, ResolvedNode {
  definition: NodeDefinition;
  runner: Runner<NodeDefinition>;
  slot: ResultSlot;
  key: string;
  /** Whether the step calls a model that is not built in. */
  callsModel: boolean;
  /** Whether the step is local and slow enough to reuse the result of any node with the same `key`. */
  isShareable: boolean;
  wiredOutputs: string[];
  /** For each scope level and numbered branch: the number of equal items before this one, or the round's index. */
  occurrences: number[];
  choice?: ResolvedChoice;
}

export function getResultSlot(workflowId: string, { node, frame }: StepLocation): ResultSlot {
  return { workflowId, nodeId: node.id, item: getItemKey(frame) };
}

export function resolveStep(
  step: ReadyStep,
  { workflow, graph, runners }: LoadedWorkflow,
  models: Pick<Models, "resolveModel">,
  choice?: ResolvedChoice,
): ResolvedStep {
  const { node, inputs, readOutput } = step;
  const resolvedNode = resolveNode(node, { blocks: graph.blocks, readOutput });
  const definition = node.definition as NodeDefinition;
  const { params, context, wiredText } = resolvedNode;
  for (const [name, { role }] of getFieldHints(definition.params)) {
    if (role) params[name] = models.resolveModel(String(params[name]), role);
  }
  const slot = getResultSlot(workflow.id, step);
  const callsModel = definition.getPlannedCalls?.(params, node.shapes).some(({ model }) => !isBuiltin(model)) ?? false;
  const wiredOutputs = getWiredOutputs(step, graph);
  const occurrences = [
    ...step.frame.itemKeys.map(getOccurrence),
    ...step.branches.flatMap(({ occurrence }) => occurrence ?? []),
  ];

  const cacheParams = toCacheParams(definition, params);
  // Any change to this array, or to the field names of its objects, invalidates every result that users have paid for.
  const key = hashJson([
    [definition.type, definition.version, cacheParams, context, wiredText, wiredOutputs, choice?.chosenIndex],
    Object.keys(inputs)
      .sort()
      .map((port) => [port, inputs[port]?.map(hashValue)]),
    usesFonts(definition, step) ? getAllFonts(workflow) : [],
    definition.variesByCopy ? occurrences : [],
    callsModel || definition.alwaysRuns ? slot : null,
  ]);
  const runner = runners[definition.type] as Runner<NodeDefinition>;
  const sendsLabels = callsModel && definition.family === "vision";
  return {
    ...step,
    ...resolvedNode,
    inputs: sendsLabels ? removeUnusedLabels(inputs, String(params.prompt), graph) : inputs,
    definition,
    runner,
    slot,
    key,
    callsModel,
    isShareable: !callsModel && !definition.alwaysRuns && !runner.isInstant,
    wiredOutputs,
    occurrences,
    choice,
  };
}

function getWiredOutputs({ node }: ReadyStep, graph: Graph): string[] {
  const numberedPorts = node.outputs.filter(({ mode }) => mode === "indexed").map(({ id }) => id);
  if (numberedPorts.length === 0) return [];
  const wiredPorts = new Set(graph.wires.filter(({ source }) => source === node.id).map((wire) => wire.sourceHandle));
  return numberedPorts.filter((id) => wiredPorts.has(id));
}

/** Fonts affect text that a node draws, pages that it lays out and text elements in an SVG input. */
function usesFonts(definition: NodeDefinition, { inputs }: ReadyStep): boolean {
  if (definition.type === "input-image" || definition.family === "page") return true;
  if (getFieldHints(definition.params).some(([, { widget }]) => widget === "font")) return true;
  const containsPage = (value: Value): boolean => flattenValue(value).some(({ type }) => type === "page");
  return definition.family === "vision" && Object.values(inputs).some((values) => values?.some(containsPage));
}
