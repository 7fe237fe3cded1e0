import type { Finding } from "./capture";

/** Ends the message of a request that failed because `BURNISH_PAGE_NETWORK` is `off`. Stored captures contain it. */
export const NETWORK_OFF_CAUSE = "needs the page network, which is off";

export function isBlockedRequest({ kind, message }: Finding): boolean {
  return kind === "failed-request" && message.endsWith(`${NETWORK_OFF_CAUSE}.`);
}

/**
 * Whether `finding` exists only because the page network is off, so that no edit can fix it: a blocked request, the
 * image that it leaves broken, or a name that a blocked script would have defined. `pageFindings` are all of its page.
 */
export function isCausedByNetworkOff(finding: Finding, pageFindings: readonly Finding[]): boolean {
  const { kind, message } = finding;
  if (kind === "broken-image") return /^The image (https?:)?\/\//i.test(message) && pageFindings.some(isBlockedRequest);
  if (kind === "error" && / is not defined/.test(message))
    return pageFindings.some((other) => isBlockedRequest(other) && other.message.startsWith("The script "));
  return isBlockedRequest(finding);
}

/** Returns those of a page's findings that an edit can fix. */
export function selectFixableFindings(pageFindings: readonly Finding[]): Finding[] {
  return pageFindings.filter((finding) => !isCausedByNetworkOff(finding, pageFindings));
}
