import type { StudioEvent } from "../../../src/core/events";
import type { EventLog } from "../../storage/events";
import type { ChainStore, StoredChain } from "../../storage/repositories/chains";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { WorkflowStore } from "../../storage/repositories/workflows";
import { getChainOutput } from "./iteration-source";

export type ChainRef = Pick<StoredChain, "id" | "workflowId">;

type EventFields<Type extends StudioEvent["type"]> = Omit<
  Extract<StudioEvent, { type: Type }>,
  "type" | "workflowId" | "chainId"
>;

/** Publishes changes to chains: it emits their events and keeps the workflow's cover image up to date. */
export class ChainEvents {
  constructor(
    private readonly events: EventLog,
    private readonly workflows: WorkflowStore,
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
  ) {}

  emitChanged({ id, workflowId }: ChainRef): void {
    this.events.emit({ type: "chain", workflowId, chainId: id });
  }

  /** Use this in place of `emitChanged` if the page that the chain's node outputs may have changed. */
  emitOutputChanged(chainRef: ChainRef): void {
    const chain = this.chains.get(chainRef.id);
    const cardId = getChainOutput(this.iterations, chain)?.cardId;
    const capture = cardId ? this.iterations.getCard(cardId).artifacts.output_capture : chain.originalCapture;
    if (capture) this.workflows.setCover(chain.workflowId, capture.desktop.asset);
    this.emitChanged(chain);
    this.events.emit({ type: "results", workflowId: chain.workflowId });
  }

  /** The Original's screenshot is the cover until the chain has a card. */
  emitOriginalCaptured(chain: StoredChain): void {
    if (chain.originalCapture && this.iterations.countByChain(chain.id) === 0)
      this.workflows.setCover(chain.workflowId, chain.originalCapture.desktop.asset);
    this.emitChanged(chain);
  }

  emitFeedbackChanged({ id, workflowId }: ChainRef): void {
    this.events.emit({ type: "chain-feedback", workflowId, chainId: id });
  }

  emitReviewProgress({ workflowId }: ChainRef, page: string, doneCount: number, totalCount: number): void {
    this.events.emit({ type: "review-file", workflowId, page, doneCount, totalCount });
  }

  emitProgress({ id, workflowId }: ChainRef, fields: EventFields<"chain-progress">): void {
    this.events.emit({ type: "chain-progress", workflowId, chainId: id, ...fields });
  }

  emitJobEnded({ id, workflowId }: ChainRef, fields: EventFields<"chain-job">): void {
    this.events.emit({ type: "chain-job", workflowId, chainId: id, ...fields });
  }
}
