import { readFileSync } from "node:fs";

/**
 * The failures that screenshots do not show in current Chromium without a network. In 6 the panels no longer overlap,
 * 7 is white on white without its photo, and 10 needs a picture that is not in the corpus.
 */
const INVISIBLE_FAILURE_IDS = [6, 7, 10];
const KINDS_BY_TYPE = {
  "Element Collision": ["collision"],
  "Element Protrusion": ["clipped"],
  "Viewport Protrusion": ["overflow", "clipped"],
  Wrapping: ["wrapping"],
};

/**
 * Prints each failure in ReDeCheck's results-archive.md with a finding of its kind that shares most of the shorter range.
 * A finding counts for one failure. The labels name no elements, so compare the message with the study's screenshot.
 */
export function reportRecall(labelsPath, findingsBySite) {
  const rows = readFileSync(labelsPath, "utf8").matchAll(
    /^\| ([\w -]+?) *\| (\S+) \| \[(\d+)\].*? \| (\d+)px-(\d+)px \| TP/gm,
  );
  const failures = new Map();
  for (const [, type, site, id, minWidth, maxWidth] of rows) {
    const [, findings] =
      Object.entries(findingsBySite).find(([name]) => name.toLowerCase() === site.toLowerCase()) ?? [];
    if (!findings) continue;
    if (failures.get(Number(id))?.match) continue;
    const getSharedWidth = (finding) => Math.min(finding.maxWidth, maxWidth) - Math.max(finding.minWidth, minWidth) + 1;
    const isMatch = (finding) =>
      KINDS_BY_TYPE[type]?.includes(finding.kind) &&
      getSharedWidth(finding) > Math.min(finding.maxWidth - finding.minWidth, maxWidth - minWidth) / 2 &&
      ![...failures.values()].some(({ match }) => match === finding);
    const [match] = findings.filter(isMatch).sort((a, b) => getSharedWidth(b) - getSharedWidth(a));
    failures.set(Number(id), { label: `${site}, ${type} ${minWidth}-${maxWidth}`, match });
  }
  const visibleFailures = [...failures].filter(([id]) => !INVISIBLE_FAILURE_IDS.includes(id));
  for (const [id, { label, match }] of visibleFailures)
    console.log(`${id}. ${label}: ${match ? `${match.minWidth}-${match.maxWidth} ${match.message}` : "MISSED"}`);
  const foundCount = visibleFailures.filter(([, { match }]) => match).length;
  console.log(
    `Found ${foundCount} of the ${visibleFailures.length} failures that still show, and of all ${failures.size}.`,
  );
}
