import type { PageCopy } from "../../../src/core/api/endpoints/url-imports";
import { formatCount, truncateText } from "../../../src/core/format";
import { formatMatch, formatWebAddress, MIN_CLOSE_MATCH } from "../../../src/core/url-import";

const MAX_LISTED_NAMES = 3;
const MAX_NAME_LENGTH = 80;

interface ImportReport {
  candidates: (PageCopy & { remoteHosts: Set<string> })[];
  /** By URL: the reason why the file was not copied. */
  failures: Map<string, string>;
  pageErrors: string[];
  /** The number of linked pages beyond `maxPages`. */
  unvisitedCount: number;
}

function formatNames(names: string[]): string {
  const suffix = names.length > MAX_LISTED_NAMES ? ` and ${names.length - MAX_LISTED_NAMES} more` : "";
  return (
    names
      .slice(0, MAX_LISTED_NAMES)
      .map((name) => truncateText(name, MAX_NAME_LENGTH))
      .join(", ") + suffix
  );
}

function describeFailures(failures: Map<string, string>): string[] {
  return [...new Set(failures.values())].map((reason) => {
    const names = [...failures].flatMap(([url, otherReason]) =>
      otherReason === reason ? formatWebAddress(new URL(url)) : [],
    );
    return `Not copied: ${formatNames([...new Set(names)])} (${reason}).`;
  });
}

/** Returns one message for each way in which the copy differs from the live site, the most serious first. */
export function listWarnings({ candidates, failures, pageErrors, unvisitedCount }: ImportReport): string[] {
  const describeNames = (names: string[], describe: (list: string) => string): string[] =>
    names.length > 0 ? [describe(formatNames(names))] : [];
  return [
    ...describeNames(
      candidates.flatMap(({ path, match }) => (match < MIN_CLOSE_MATCH ? `${path} (${formatMatch(match)})` : [])),
      (list) => `The copy differs visibly from the live site on ${list}. Compare them before you change it.`,
    ),
    ...describeFailures(failures),
    ...pageErrors,
    ...describeNames(
      candidates.flatMap(({ path, method }) => (method === "snapshot" ? path : [])),
      (list) =>
        `Copied as rendered, without scripts: ${list}. Menus and other controls that need a script do not work there.`,
    ),
    ...describeNames(
      [...new Set(candidates.flatMap(({ remoteHosts }) => [...remoteHosts]))],
      (list) => `The copy still loads scripts, or files that scripts request, from ${list}.`,
    ),
    ...(unvisitedCount > 0
      ? [`The copy links to ${formatCount(unvisitedCount, "other page")} of the site, which it does not include.`]
      : []),
  ];
}
