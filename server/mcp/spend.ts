import type { ApiClient } from "../../src/core/api/client";
import { formatCount, formatDollars, formatSpend, joinLabels } from "../../src/core/format";
import type { Spend } from "../../src/core/models";

/** Describes what a call cost, and how much of the spending cap all agents have used. */
export async function describeSpend(api: ApiClient, spend: Spend): Promise<string> {
  if (spend.calls === 0) return "It cost nothing.";
  const [total, { cap }] = await Promise.all([api.getAgentSpend(), api.getPreferences()]);
  return `Cost: ${joinLabels(formatCount(spend.calls, "model call"), formatSpend(spend))}. Agents have used ${formatDollars(total.dollars)} of ${formatDollars(cap.dollars)}, and ${total.calls} of ${formatCount(cap.calls, "call")}.`;
}
