import type { ChainStore, StoredChain } from "../../storage/repositories/chains";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { WorkflowStore } from "../../storage/repositories/workflows";
import { findChainAtPath } from "./chain-editor";
import type { ChainJobs } from "./chain-jobs";

/** Copies an Iterate node's saved settings into its chain, which the first card of the chain starts from. */
export class NodeSynchronizer {
  /** `refreshPreview` evaluates the saved workflow without model calls, and so resolves the node's inputs. */
  constructor(
    private readonly workflows: WorkflowStore,
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
    private readonly chainJobs: ChainJobs,
    private readonly refreshPreview: (workflowId: string) => Promise<void>,
  ) {}

  /** Returns the id of the node's chain afterwards. It differs from `chainId` if the settings match an earlier chain. */
  async synchronizeChain(chainId: string): Promise<string> {
    const chain = this.chains.get(chainId);
    if (!this.#followsNode(chain)) return chainId;
    await this.refreshPreview(chain.workflowId);
    const updatedChain = this.chains.get(chainId);
    // The item may have moved to another path, in which case its chain has moved with it.
    if (updatedChain.current && updatedChain.hasSlot) return chainId;
    return findChainAtPath(this.chains, chain)?.id ?? chainId;
  }

  #followsNode(chain: StoredChain): boolean {
    if (!chain.current || !chain.hasSlot || this.chainJobs.findByChain(chain.id)) return false;
    if (chain.pinned && this.iterations.getActiveBranch(chain.id).length > 0) return false;
    // A chain from `POST /chains` has settings that its node lacks, such as `request`. They stay until the first edit.
    return chain.key !== null || this.workflows.get(chain.workflowId).revision > 1;
  }
}
