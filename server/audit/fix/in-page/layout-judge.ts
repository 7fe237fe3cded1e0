import type { Finding } from "../../../../src/core/iteration/capture";
import type { LayoutInspector } from "../../layout/in-page/inspector";
import type { Box, Candidate, Content, LayoutNode, Snapshot } from "../../layout/in-page/types";
import type { MoveTools, Problem } from "./moves";

export interface Assessment {
  snapshot: Snapshot;
  /** The problems that are to be repaired or that the original page did not have, the largest first. */
  problems: (Problem & { cost: number; peers: Problem[] })[];
  /** The sum of the problems' costs. */
  cost: number;
}

/** Compares the layout at the current width with that of the original page at the same width. */
export interface LayoutJudge {
  /** Records the last measurement as the original layout. With `isSqueezeNew`, narrow text counts as a new problem. */
  recordBaseline(isSqueezeNew: boolean): void;
  /** Returns the ids of the causes of `finding` in the last measurement. Without a selector, any element matches. */
  findCauseIds(finding: Finding): number[];
  assessLayout(targetCauseIds: number[]): Assessment;
}

export function createLayoutJudge(inspector: LayoutInspector, tools: MoveTools): LayoutJudge {
  /** Half of what the audit reports, so that a repair does not end just below the limit. */
  const MIN_SEVERITY = 0.5;
  /** Above the cost of content that is cut off in part, so that hiding it altogether is never progress. */
  const HIDDEN_COST = 60;
  const MIN_COLUMN_EM = 10;
  interface ContentState {
    visibleRatio: number;
    aspectRatio: number;
    width: number;
    isSqueezed: boolean;
  }
  const baselines = new Map<
    number,
    { severities: Map<number, number>; contents: Map<Node, ContentState>; frames: Set<Element> }
  >();
  const isFrame = ({ style }: LayoutNode): boolean => style.overflowX === "clip";
  const getArea = ({ left, top, right, bottom }: Box): number => Math.max(0, right - left) * Math.max(0, bottom - top);

  function readContent({ type, node, target, boxes }: Content): ContentState {
    const getTotalArea = (clip?: Box): number =>
      boxes.reduce((sum, box) => sum + getArea(clip ? tools.intersect(box, clip) : box), 0);
    const width = tools.getWidth(node);
    const characterCount = type === "text" ? (target.textContent?.trim().replace(/\s+/g, " ").length ?? 0) : 0;
    const isLongText = characterCount > 40 && boxes.length > 2;
    return {
      visibleRatio: getTotalArea(node.clip) / getTotalArea(),
      aspectRatio: width / (node.box.bottom - node.box.top),
      width,
      isSqueezed:
        isLongText && !node.scroller && width < Math.min(MIN_COLUMN_EM * tools.getPixels(node, "font-size"), 170),
    };
  }

  /** Returns the problem that a repair has caused for `content`, of those that the audit does not report. */
  function findDamage({ type, node }: Content, before: ContentState, after: ContentState): Problem["kind"] | undefined {
    if (before.visibleRatio === 0) return undefined;
    if (type === "text")
      return after.visibleRatio === 0 ? "clipped" : after.isSqueezed && !before.isSqueezed ? "squeezed" : undefined;
    if (after.visibleRatio < before.visibleRatio - 0.3) return "clipped";
    if (after.width < Math.min(before.width * 0.6, 64)) return "squeezed";
    const canStretch = node.element.matches("img, canvas") && node.style.objectFit === "fill" && before.width > 24;
    return canStretch && Math.abs(after.aspectRatio / before.aspectRatio - 1) > 0.1 ? "stretched" : undefined;
  }

  function assessLayout(targetCauseIds: number[]): Assessment {
    inspector.measureLayout();
    const { snapshot, candidatesByCause } = inspector.getLastResult();
    const baseline = baselines.get(innerWidth);
    const problems: Assessment["problems"] = [];
    // Weighting by subtree size makes it progress to move a problem from a container to its children.
    const getWeight = ({ node }: Problem): number => node.lastIndex - node.index + 1;
    for (const [causeId, peers] of candidatesByCause) {
      const allowedSeverity = targetCauseIds.includes(causeId) ? 0 : (baseline?.severities.get(causeId) ?? 0) * 1.2;
      const offenders = peers.filter(({ severity }) => severity >= allowedSeverity + MIN_SEVERITY);
      const cost = offenders.reduce((sum, peer) => sum + (peer.severity - allowedSeverity + 2) * getWeight(peer), 0);
      if (offenders[0]) problems.push({ ...offenders[0], cost, peers: offenders });
    }
    const remainingContents = new Map(baseline?.contents);
    for (const content of snapshot.contents) {
      const before = remainingContents.get(content.target);
      remainingContents.delete(content.target);
      const kind = before && findDamage(content, before, readContent(content));
      if (kind) problems.push({ kind, node: content.node, cost: kind === "clipped" ? HIDDEN_COST : 3, peers: [] });
    }
    // The snapshot omits what has no area in view. Content that a script has removed or faded out is not a problem.
    for (const [target, { visibleRatio }] of remainingContents) {
      const element = target instanceof Element ? target : target.parentElement;
      if (visibleRatio === 0 || !element?.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
        continue;
      const node = snapshot.nodes.findLast((ancestor) => ancestor.element.contains(element));
      if (node) problems.push({ kind: "clipped", node, cost: HIDDEN_COST, peers: [] });
    }
    for (const frame of snapshot.nodes.filter(({ element }) => !baseline?.frames.has(element)).filter(isFrame)) {
      const node = tools.findCroppedNode(frame, snapshot);
      if (node) problems.push({ kind: "clipped", node, cost: HIDDEN_COST, peers: [] });
    }
    const cost = problems.reduce((sum, problem) => sum + problem.cost, 0);
    return { snapshot, problems: problems.sort((a, b) => b.cost - a.cost), cost };
  }

  return {
    assessLayout,
    recordBaseline: (isSqueezeNew) => {
      const { snapshot, candidatesByCause } = inspector.getLastResult();
      const readOriginal = (content: Content): ContentState => ({
        ...readContent(content),
        ...(isSqueezeNew && { isSqueezed: false }),
      });
      baselines.set(innerWidth, {
        severities: new Map([...candidatesByCause].map(([causeId, peers]) => [causeId, peers[0]?.severity ?? 0])),
        frames: new Set(snapshot.nodes.filter(isFrame).map(({ element }) => element)),
        contents: new Map(snapshot.contents.map((content) => [content.target, readOriginal(content)])),
      });
    },
    findCauseIds: ({ kind, selector = "*", otherSelectors = [] }) => {
      const selectors = [selector, ...otherSelectors].join();
      // The audit folds a symptom into the finding that explains it.
      const isMatch = ({ kind: peerKind, node, isSymptom }: Candidate): boolean =>
        (peerKind === kind || isSymptom === true) && node.element.matches(selectors);
      return [...inspector.getLastResult().candidatesByCause].flatMap(([id, peers]) => (peers.some(isMatch) ? id : []));
    },
  };
}
