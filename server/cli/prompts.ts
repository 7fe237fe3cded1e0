import { getApiUrl } from "../../src/core/api/client";
import { AppError } from "../../src/core/errors";
import { formatCount, formatDollars } from "../../src/core/format";
import type { Cap } from "../../src/core/models";
import { toText, type Value } from "../../src/core/values";
import type { ServerConnection } from "./connection";
import { isInteractive, logProgress, promptUser } from "./terminal";

export async function confirmSpendLimitIncrease(cap: Cap, { interruptSignal }: ServerConnection): Promise<boolean> {
  logProgress(
    `Continuing would exceed the spending cap of ${formatCount(cap.calls, "call")} or ${formatDollars(cap.dollars)}.`,
  );
  return isInteractive() && /^y/i.test((await promptUser("Allow as much again? [y/N]", interruptSignal)) ?? "");
}

export function createSpendLimitError(): AppError {
  return new AppError(
    "limit",
    "Stopped at the spending cap; finished work is kept. Run this command again to resume, or raise the cap in Settings.",
  );
}

/** Returns the chosen index, null if the user rejects all candidates, or undefined if the prompt is aborted. */
export async function promptForPick(
  stepName: string,
  candidates: (Value | null)[],
  { serverUrl, interruptSignal }: ServerConnection,
): Promise<number | null | undefined> {
  logProgress(`${stepName} is waiting for your choice:`);
  candidates.forEach((value, index) => {
    if (!value) return;
    const label =
      "asset" in value
        ? serverUrl + getApiUrl("getAsset", { assetId: value.asset })
        : toText(value).replace(/\s+/g, " ").slice(0, 100);
    logProgress(`  ${index}  ${label}`);
  });
  for (;;) {
    const answer = await promptUser("Type its number, or “none”:", interruptSignal);
    if (answer === undefined) return undefined;
    if (answer.toLowerCase() === "none") return null;
    if (/^\d+$/.test(answer) && candidates[+answer]) return +answer;
  }
}
