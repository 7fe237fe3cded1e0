import type { Finding, FindingKind } from "../../src/core/iteration/capture";

const KINDS_BY_SEVERITY: readonly FindingKind[] = [
  "failed-request",
  "error",
  "broken-image",
  "viewport",
  "overflow",
  "collision",
  "clipped",
  "contrast",
  "wrapping",
  "tiny-text",
  "tap-target",
  "accessibility",
];

function getRank({ kind }: Finding): number {
  const index = KINDS_BY_SEVERITY.indexOf(kind);
  return index < 0 ? KINDS_BY_SEVERITY.length : index;
}

/** Returns `findings` with the most severe first: by kind, then the lowest contrast, then the widest range. */
export function sortBySeverity(findings: readonly Finding[]): Finding[] {
  const getRatio = ({ contrast }: Finding): number => (contrast ? contrast.ratio / contrast.requiredRatio : 1);
  const getRangeSize = ({ minWidth = 0, maxWidth = 0 }: Finding): number => maxWidth - minWidth;
  return findings.toSorted(
    (a, b) => getRank(a) - getRank(b) || getRatio(a) - getRatio(b) || getRangeSize(b) - getRangeSize(a),
  );
}
