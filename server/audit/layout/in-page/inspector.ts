import type { Finding } from "../../../../src/core/iteration/capture";
import type { buildSelector } from "../../../render/in-page/selector";
import type { describeElement } from "./describe-element";
import type { findOverflow } from "./overflow";
import type { findRows } from "./rows";
import type { takeSnapshot } from "./snapshot";
import type { LayoutTools } from "./tools";
import type { Candidate, LayoutNode, PixelCheck, Snapshot } from "./types";

export interface Measurement {
  /** The highest severity of each cause that is present, by cause id. */
  severities: Record<number, number>;
  /** The number of items that are not on the first line of each row, by row id. */
  droppedCounts: Record<number, number>;
  structureHash: number;
}

export interface LayoutProblem {
  finding: Finding;
  isSymptom: boolean;
  /** True if a script may have set a size that the problem depends on. */
  hasScriptedSize: boolean;
}

/** Runs the detectors, and keeps what it has seen of the page at other widths. */
export interface LayoutInspector {
  measureLayout(): Measurement;
  /** Returns what `measureLayout` saw last. The pixels have not confirmed these candidates. */
  getLastResult(): { snapshot: Snapshot; candidatesByCause: Map<number, Candidate[]> };
  /** Records the current layout as the intended one, against which ambiguous candidates are judged. */
  recordReference(): void;
  /** Returns the checks of the `rank`-th most severe candidate of a cause in the last measurement. */
  getChecks(causeId: number, rank: number): PixelCheck[];
  createProblem(causeId: number, rank: number): LayoutProblem;
  /** Whether the page now has a candidate for the elements of `finding`. It is true if they are not in the page. */
  hasCandidate(finding: Finding): boolean;
}

export function createLayoutInspector(
  tools: LayoutTools,
  containerBreakpoints: number[],
  readSnapshot: typeof takeSnapshot,
  describe: typeof describeElement,
  getSelector: typeof buildSelector,
  listRows: typeof findRows,
  ...detectors: (typeof findOverflow)[]
): LayoutInspector {
  const MAX_OTHER_SELECTORS = 50;
  const ids = new Map<string | Element, number>();
  const singleLineRows = new WeakSet<Element>();
  let referenceElements = new Set<Element>();
  let referenceKeys = new Set<string>();
  let snapshot: Snapshot;
  /** All candidates of the last measurement, including those that may be intended. */
  let candidates: Candidate[] = [];
  let candidatesByCause = new Map<number, Candidate[]>();

  function getId(key: string | Element): number {
    const id = ids.get(key) ?? ids.size;
    ids.set(key, id);
    return id;
  }
  const getCauseId = ({ kind, cause }: Candidate): number => getId(`${kind} ${cause}`);
  const getIntentKey = ({ kind, cause, intentKey }: Candidate): string => intentKey ?? `${kind} ${cause}`;

  function isIntended(candidate: Candidate): boolean {
    const { kind, node, relatedNode, isAmbiguous } = candidate;
    if (kind === "wrapping") return !singleLineRows.has(node.element);
    const isMissingInReference = [node, relatedNode].some((end) => end && !referenceElements.has(end.element));
    return isAmbiguous === true && (isMissingInReference || referenceKeys.has(getIntentKey(candidate)));
  }

  function measureLayout(): Measurement {
    snapshot = readSnapshot(tools, containerBreakpoints);
    const rows = listRows(snapshot, tools, describe);
    for (const { lastItem, droppedCount } of rows) if (droppedCount === 0) singleLineRows.add(lastItem);
    candidates = [
      ...detectors.flatMap((detect) => detect(snapshot, tools, describe)),
      ...rows.flatMap(({ candidate }) => candidate ?? []),
    ];
    candidatesByCause = new Map();
    for (const candidate of candidates.sort((a, b) => b.severity - a.severity)) {
      if (isIntended(candidate)) continue;
      const group = candidatesByCause.get(getCauseId(candidate)) ?? [];
      group.push(candidate);
      candidatesByCause.set(getCauseId(candidate), group);
    }
    return {
      severities: Object.fromEntries([...candidatesByCause].map(([id, group]) => [id, group[0]?.severity ?? 0])),
      droppedCounts: Object.fromEntries(rows.map(({ lastItem, droppedCount }) => [getId(lastItem), droppedCount])),
      structureHash: snapshot.structureHash,
    };
  }

  function createProblem(causeId: number, rank: number): LayoutProblem {
    const SIZED_SELECTOR = "[style*=px], canvas, svg[width], iframe[width]";
    const group = candidatesByCause.get(causeId) ?? [];
    const { kind, node, relatedNode, isSymptom = false, getMessage } = group[rank] as Candidate;
    const [, ...otherElements] = new Set([node.element, ...group.map((candidate) => candidate.node.element)]);
    const finding = {
      kind,
      message: `${getMessage().replace(/^./, (initial) => initial.toUpperCase())}.`,
      selector: getSelector(node.element),
      ...(relatedNode && { relatedSelector: getSelector(relatedNode.element) }),
      ...(otherElements.length > 0 && { otherSelectors: otherElements.slice(0, MAX_OTHER_SELECTORS).map(getSelector) }),
    };
    const hasSize = (end?: LayoutNode): unknown =>
      end?.element.closest(SIZED_SELECTOR) ?? end?.element.querySelector(SIZED_SELECTOR);
    return { finding, isSymptom, hasScriptedSize: document.scripts.length > 0 && [node, relatedNode].some(hasSize) };
  }

  return {
    measureLayout,
    getLastResult: (): ReturnType<LayoutInspector["getLastResult"]> => ({ snapshot, candidatesByCause }),
    recordReference: (): void => {
      measureLayout();
      const visibleNodes = snapshot.nodes.filter(
        ({ isVisible, box, clip }) => isVisible && tools.getThickness(tools.intersect(box, clip)) > 0,
      );
      referenceElements = new Set(visibleNodes.map(({ element }) => element));
      referenceKeys = new Set(candidates.map(getIntentKey));
    },
    getChecks: (causeId: number, rank: number): PixelCheck[] => {
      const candidate = candidatesByCause.get(causeId)?.[rank];
      return candidate && candidate.severity >= 1 ? candidate.getChecks() : [];
    },
    createProblem,
    hasCandidate: ({ kind, selector = ":root", otherSelectors = [] }: Finding): boolean => {
      measureLayout();
      const selectorList = [selector, ...otherSelectors].join();
      return (
        !document.querySelector(selector) ||
        candidates.some((candidate) => candidate.kind === kind && candidate.node.element.matches(selectorList))
      );
    },
  };
}
