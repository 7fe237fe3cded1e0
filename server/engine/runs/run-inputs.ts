import { isDeepStrictEqual } from "node:util";
import { AppError } from "../../../src/core/errors";
import type { StoredWorkflow, WorkflowInput } from "../../../src/core/workflow/document";
import type { Graph } from "../../../src/core/workflow/graph";
import { applyInputValues } from "../../../src/core/workflow/inputs";
import { getReachableNodeIds } from "../../../src/core/workflow/plan";
import { type ChoiceRequest, getStepKey, type InputValues, type Step } from "../../../src/core/workflow/run";
import type { RunChoices } from "../../storage/repositories/runs";
import { findCandidateIndex } from "../choices/candidates";

/**
 * The state of a run that has `inputs`. Such a run reads and fills the result cache, but it writes none of the
 * workflow's displayed steps, pins, choices or visible chains.
 */
export class RunInputs {
  constructor(
    private readonly values: InputValues,
    /** The workflow's inputs when the run began. A later rename or removal must not drop a value. */
    private readonly inputs: WorkflowInput[] = [],
    readonly choices: RunChoices = {},
  ) {}

  applyValues(workflow: StoredWorkflow): StoredWorkflow {
    return applyInputValues({ ...workflow, inputs: this.inputs }, this.values);
  }

  /** Returns the ids of the nodes at or downstream of a value that differs from the one in `savedGraph`. */
  getAffectedNodeIds(graph: Graph, savedGraph: Graph): ReadonlySet<string> {
    const changedInputs = this.inputs.filter(({ nodeId, field }) => {
      const [node, savedNode] = [graph.nodes.get(nodeId), savedGraph.nodes.get(nodeId)];
      return !isDeepStrictEqual(
        node?.templates[field] ?? node?.params[field],
        savedNode?.templates[field] ?? savedNode?.params[field],
      );
    });
    const changedIds = changedInputs.map(({ nodeId }) => nodeId);
    return getReachableNodeIds(changedIds, graph.wires, "downstream");
  }

  /** Records the answer to `step`. Returns false if the step is not waiting, or does not offer `candidate`. */
  addChoice(step: Step | undefined, { index, candidate }: ChoiceRequest): boolean {
    const candidates = step?.details?.choice?.candidates;
    if (step?.status !== "waiting" || !candidates) return false;
    const hasMoved = index !== null && candidate && findCandidateIndex(candidate, [candidates[index] ?? null]) !== 0;
    const chosen = hasMoved ? findCandidateIndex(candidate, candidates) : index;
    if (chosen === undefined) return false;
    if (chosen !== null && !candidates[chosen])
      throw new AppError("invalid", `Candidate ${index} failed, or is not among the ${candidates.length} candidates.`);
    this.choices[getStepKey(step)] = { candidates, chosen };
    return true;
  }
}
