import { type Candidates, getStepKey } from "../../../src/core/workflow/run";
import type { ChoiceStore, StoredChoice } from "../../storage/repositories/choices";
import type { PinStore } from "../../storage/repositories/pins";
import { hashJson } from "../cache/hash";
import { getResultSlot } from "../cache/resolved-step";
import type { ReadyStep, StepLocation } from "../scheduler/step";
import type { LoadedWorkflow } from "../workflow-loader";
import { countMissing, findCandidateIndex, hashCandidateSet, mapIndexes } from "./candidates";
import { hashItemFields, RenamedItemFinder } from "./item-records";

export interface ResolvedChoice {
  candidates: Candidates;
  /** An index into `candidates`. It is null if the designer rejected them all, and undefined if no choice applies. */
  chosenIndex?: number | null;
  /** Whether the item has a stored choice that no longer applies to `candidates`. */
  isStale: boolean;
}

/** Returns undefined for a node whose definition has no `choice`. */
export function getChoiceCandidates({ node, inputs }: ReadyStep): Candidates | undefined {
  if (!node.definition?.choice) return undefined;
  const [value = null] = inputs[node.definition.choice.port] ?? [];
  return value?.type === "list" ? value.items : [value];
}

/** `choices` is newest first. A new candidate invalidates the choice of a Pick, unless it replaces a failed one. */
function selectChosenIndex(
  choices: (Pick<StoredChoice, "chosen" | "candidates"> & Partial<StoredChoice>)[],
  candidates: Candidates,
  isPick: boolean,
): number | null | undefined {
  const declinedCandidates: Candidates = [];
  for (const { chosen: chosenIndex, candidates: storedCandidates, candidatesHash } of choices) {
    const offeredCandidates = storedCandidates ?? (candidatesHash === hashJson(candidates) ? candidates : []);
    const newCount = countMissing(candidates, offeredCandidates);
    if (chosenIndex === null) {
      if (newCount === 0 && countMissing(candidates, declinedCandidates) > 0) return null;
    } else if (findCandidateIndex(offeredCandidates[chosenIndex], declinedCandidates) === undefined) {
      const index = mapIndexes(offeredCandidates, candidates)[chosenIndex];
      const gapCount = offeredCandidates.filter((value) => value === null).length;
      if (index !== undefined && (!isPick || newCount <= gapCount)) return index;
    }
    declinedCandidates.push(...offeredCandidates);
  }
  return undefined;
}

/** Finds the designer's choice for each step in one evaluation by the content that was chosen. */
export class ChoiceResolver {
  readonly #workflowId: string;
  readonly #renamedItems: RenamedItemFinder<StoredChoice>;

  constructor(
    private readonly loadedWorkflow: LoadedWorkflow,
    private readonly choices: ChoiceStore,
    private readonly pins: Pick<PinStore, "supersedePins">,
  ) {
    this.#workflowId = loadedWorkflow.workflow.id;
    this.#renamedItems = new RenamedItemFinder((nodeId) => choices.listLatest(this.#workflowId, nodeId));
  }

  /** With `mayWrite`, the item's choices are moved to the step's current item key. */
  findChoice(step: ReadyStep, mayWrite: boolean): ResolvedChoice | undefined {
    const candidates = getChoiceCandidates(step);
    if (!candidates) return undefined;
    const { runInputs } = this.loadedWorkflow;
    const runChoice = runInputs?.choices[getStepKey({ nodeId: step.node.id, path: step.frame.path })];
    if (runChoice) return { candidates, chosenIndex: selectChosenIndex([runChoice], candidates, true), isStale: false };
    const slot = getResultSlot(this.#workflowId, step);
    let choices = this.choices.list(slot);
    const item = choices.length > 0 ? slot.item : this.#findRenamedItem(step, candidates);
    if (item === undefined) return { candidates, isStale: false };
    if (item !== slot.item) choices = this.choices.list({ ...slot, item });
    if (mayWrite && (item !== slot.item || !choices[0]?.itemFields)) {
      this.choices.updateIdentity(slot, step.frame.path, item, hashItemFields(step.frame));
    }
    const chosenIndex = selectChosenIndex(choices, candidates, step.node.definition?.choice?.waits === true);
    const isStale =
      !runInputs &&
      chosenIndex === undefined &&
      choices.some(({ staleForHash }) => !staleForHash || staleForHash === hashJson(candidates));
    return { candidates, chosenIndex, isStale };
  }

  /** Deletes the item's choices and supersedes its pin, so that a Pick asks again. */
  clearChoice(location: StepLocation): void {
    const slot = getResultSlot(this.#workflowId, location);
    this.choices.clear(slot);
    this.pins.supersedePins(slot);
  }

  /** After this call, the item's choices are reported as stale only for these `candidates`. */
  markStale(location: StepLocation, candidates: Candidates): void {
    this.choices.markStale(getResultSlot(this.#workflowId, location), hashJson(candidates));
  }

  /** Candidates from outside the item's scope are the same for every item, so they do not identify one. */
  #findRenamedItem(step: ReadyStep, candidates: Candidates): string | undefined {
    const { node } = step;
    const wire = node.wires.find(({ targetHandle }) => targetHandle === node.definition?.choice?.port);
    const source = this.loadedWorkflow.graph.nodes.get(wire?.source ?? "");
    const isPerItem = source?.scope.length === node.scope.length || source?.id === node.scope.at(-1)?.opener;
    const setHash = hashCandidateSet(candidates);
    return this.#renamedItems.claimRecord(
      step,
      (choice) => (isPerItem || !choice.itemFields) && hashCandidateSet(choice.candidates ?? []) === setHash,
    )?.item;
  }
}
