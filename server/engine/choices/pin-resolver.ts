import { getFieldHints } from "../../../src/core/workflow/fields";
import type { NodeDefinition } from "../../../src/core/workflow/node-definition";
import { type ResolvedNode, resolveNode } from "../../../src/core/workflow/resolve";
import type { Pin, PinIdentity, PinStore } from "../../storage/repositories/pins";
import type { ResultStore } from "../../storage/repositories/results";
import { hashJson } from "../cache/hash";
import { getResultSlot } from "../cache/resolved-step";
import type { ReadyStep, StepInputs } from "../scheduler/step";
import type { LoadedWorkflow } from "../workflow-loader";
import { getContentId } from "./candidates";
import { hashItemFields, RenamedItemFinder } from "./item-records";

/** Hashes a step's parameters and inputs. It omits the model, because a pinned node needs no connected model. */
function hashStepInputs(
  definition: NodeDefinition,
  { params, wiredText }: Omit<ResolvedNode, "context">,
  inputs: StepInputs,
): string {
  const fields = getFieldHints(definition.params);
  const hasPrompt = fields.some(([, { templateMode }]) => templateMode === "prompt");
  const otherPorts = Object.entries(inputs).filter(([port]) => port !== "input" && port !== "context");
  return hashJson([
    fields.flatMap(([name, { role }]) => (role ? [] : [params[name]])),
    hasPrompt ? "" : wiredText,
    otherPorts.map(([port, values]) => [port, values?.map(getContentId)]).sort(),
  ]);
}

/** Finds the pin of each step in one evaluation by the content of its item. */
export class PinResolver {
  readonly #workflowId: string;
  readonly #renamedItems: RenamedItemFinder<Pin>;

  constructor(
    private readonly loadedWorkflow: LoadedWorkflow,
    private readonly pins: PinStore,
    private readonly results: Pick<ResultStore, "get" | "clearDraftFlag">,
  ) {
    this.#workflowId = loadedWorkflow.workflow.id;
    this.#renamedItems = new RenamedItemFinder((nodeId) => pins.list(this.#workflowId, nodeId));
  }

  /** With `mayWrite`, the pin is moved to the step's current item key and identity. */
  findPin(step: ReadyStep, mayWrite: boolean): Pin | undefined {
    const slot = getResultSlot(this.#workflowId, step);
    const identity = this.#getIdentity(step);
    const pin =
      this.pins.get(slot) ??
      this.#renamedItems.claimRecord(step, (record) => this.#getInputHash(step, record) === identity?.inputHash);
    if (!pin || !identity) return this.loadedWorkflow.affectedNodeIds?.has(step.node.id) ? undefined : pin;
    if ((pin.branchItems ?? identity.branchItems) !== identity.branchItems) return undefined;
    // A pin must not hide the effect of a run's `inputs`.
    if (this.loadedWorkflow.affectedNodeIds?.has(step.node.id) && pin.inputHash !== identity.inputHash)
      return undefined;
    const isCurrent = pin.item === slot.item && pin.inputHash === identity.inputHash && pin.itemFields;
    if (mayWrite && !isCurrent) this.pins.updateIdentity(slot, step.frame.path, pin.item, identity);
    return pin;
  }

  /** Does nothing if the node has been unpinned since the evaluation began. */
  setPin(step: ReadyStep, resultId: string): void {
    if (!this.pins.getPinnedNodeIds(this.#workflowId).has(step.node.id)) return;
    this.results.clearDraftFlag(resultId);
    this.pins.set(getResultSlot(this.#workflowId, step), step.frame.path, resultId, this.#getIdentity(step));
  }

  /** Returns undefined if the step's inputs are unavailable. */
  #getIdentity({ node, frame, branches, inputs, readOutput, blockedResult }: ReadyStep): PinIdentity | undefined {
    if (blockedResult || !node.definition) return undefined;
    const { blocks } = this.loadedWorkflow.graph;
    const resolvedNode = resolveNode(node, { blocks, readOutput, getPendingText: () => "" });
    return {
      itemFields: hashItemFields(frame),
      inputHash: hashStepInputs(node.definition, resolvedNode, inputs),
      branchItems: branches.flatMap(({ contentId }) => contentId ?? []).join(),
    };
  }

  /** A pin without `inputHash` is hashed from its result's parameters, which suffice for a step without images. */
  #getInputHash({ node }: ReadyStep, { inputHash, resultId }: Pin): string {
    if (inputHash) return inputHash;
    const { params } = this.results.get(this.#workflowId, node.id, resultId);
    return hashStepInputs(node.definition as NodeDefinition, { params, wiredText: "" }, {});
  }
}
