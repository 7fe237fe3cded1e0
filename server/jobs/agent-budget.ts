import { formatCount, formatDollars } from "../../src/core/format";
import type { Cap } from "../../src/core/models";
import type { ModelClient, Models } from "../models/types";
import type { Database } from "../storage/database";
import { AgentSpendStore } from "../storage/repositories/agents";
import { Budget, type CapSetting } from "./budget";
import { ResumableError } from "./journal";
import { interceptCalls } from "./metering";

/**
 * Holds all calls of all agents to one spending cap. The total is stored, so a new request, agent or process does not
 * get a new allowance. A call past the cap is refused and not paused, because an agent cannot let it continue.
 */
export class AgentBudget {
  readonly client: ModelClient;
  readonly #store: AgentSpendStore;
  /** `Budget` adds to this object. */
  readonly #spend: Cap;

  constructor(
    db: Database,
    models: Pick<Models, "generateText" | "generateImage" | "estimateMaxCost">,
    capSetting: CapSetting,
  ) {
    this.#store = new AgentSpendStore(db);
    this.#spend = this.#store.get();
    const onPause = (limit: Cap | undefined): void => limit && budget.rejectWaitingCalls(this.#createLimitError(limit));
    const budget: Budget = new Budget(models, capSetting, { onPause }, this.#spend);
    this.client = interceptCalls(budget.client, (sendCall, options) =>
      sendCall(options).finally(() => this.#saveTotal()),
    );
  }

  getSpend(): Cap {
    return { ...this.#spend };
  }

  resetSpend(): void {
    this.#store.set(Object.assign(this.#spend, { calls: 0, dollars: 0 }));
  }

  #saveTotal(): void {
    try {
      this.#store.set(this.#spend);
    } catch {
      // A full disk must not discard a reply that was paid for. The total in memory still holds.
    }
  }

  #createLimitError(limit: Cap): Error {
    const formatAmount = ({ calls, dollars }: Cap): string =>
      `${formatDollars(dollars)} and ${formatCount(calls, "call")}`;
    return new ResumableError(
      "limit",
      `Agents have used ${formatAmount(this.#spend)}, and the next call could pass the spending cap of ${formatAmount(limit)}. Only the designer can allow more, under Agents in Settings. Calls that have finished are not paid for twice.`,
    );
  }
}
