import type { LayoutNode, Snapshot } from "../../layout/in-page/types";
import type { Declarations } from "../types";
import type { Assessment, LayoutJudge } from "./layout-judge";
import type { Move, MoveTools } from "./moves";
import type { Patch } from "./patch";

export interface SearchRequest {
  targetCauseIds: number[];
  /** The keys of steps that have led to a repair that failed at another width or in the audit. */
  excludedKeys: string[];
  /** If true, a partial repair is returned too. */
  isPartialAllowed?: boolean;
  timeoutMs: number;
}

/** A move applied to one component. */
export interface StepSummary {
  key: string;
  method: string;
}

/**
 * Searches for steps after which the judge finds no problem at the current width, least invasive first. Returns them
 * and leaves them applied in `patch`, or returns undefined and leaves `patch` empty.
 */
export function searchLayoutRepair(
  judge: LayoutJudge,
  patch: Patch,
  tools: MoveTools,
  moves: Move[],
  { targetCauseIds, excludedKeys, isPartialAllowed, timeoutMs }: SearchRequest,
): StepSummary[] | undefined {
  const MAX_STEPS = 30;
  const MAX_TRIALS = 300;
  const MAX_ANCESTORS = 8;
  const MAX_DESCENDANTS = 10;
  type Step = StepSummary & { changes: [Element, Declarations][]; isOnContainer: boolean };
  type RankedProblem = Assessment["problems"][number];
  const deadline = performance.now() + timeoutMs;
  let trialCount = 0;

  /** Returns the nodes whose styles can cause `problem`, nearest first. */
  function listSuspects({ kind, node, relatedNode }: RankedProblem, snapshot: Snapshot): LayoutNode[] {
    const getRight = ({ box }: LayoutNode): number => (snapshot.isRtl ? -box.left : box.right);
    const descendants = tools
      .listSubtree(node, snapshot)
      .filter((inner) => kind === "overflow" && (inner.children.length !== 1 || inner.style.whiteSpace === "nowrap"))
      .sort(
        (a, b) => Math.round(getRight(b) / 40) - Math.round(getRight(a) / 40) || tools.getWidth(b) - tools.getWidth(a),
      );
    const paths = [node, relatedNode].flatMap((start) => (start ? tools.listPath(start).slice(0, MAX_ANCESTORS) : []));
    const roots = tools.listPath(relatedNode ?? node).slice(-4);
    return [...new Set([...paths, ...descendants.slice(0, MAX_DESCENDANTS), ...roots])];
  }

  /** Returns `suspect` and the other instances of its component, so that they still look alike after the change. */
  function listInstances(suspect: LayoutNode, { peers }: RankedProblem, { nodes }: Snapshot): LayoutNode[] {
    const className = suspect.element.getAttribute("class");
    const isInvolved = (node: LayoutNode): boolean =>
      peers.some((peer) =>
        [peer.node, peer.relatedNode].some(
          (end) => end && (tools.contains(node, end) || tools.contains(peer.node, node)),
        ),
      );
    const isTwin = (node: LayoutNode): boolean =>
      node.parent === suspect.parent &&
      tools.getWidth(node) === tools.getWidth(suspect) &&
      node.box.top === suspect.box.top;
    return nodes.filter(
      (node) =>
        node === suspect ||
        (node.element.localName === suspect.element.localName &&
          tools.getSignature(node) === tools.getSignature(suspect) &&
          ((className && node.element.getAttribute("class") === className) || isInvolved(node) || isTwin(node))),
    );
  }

  function listSteps(problem: RankedProblem, snapshot: Snapshot): Step[] {
    const suspects = listSuspects(problem, snapshot).map((suspect) => ({
      suspect,
      instances: listInstances(suspect, problem, snapshot),
    }));
    const steps = moves
      .filter(({ kinds }) => kinds.includes(problem.kind))
      .flatMap(({ rank, method, getChanges }) =>
        suspects.flatMap(({ suspect, instances }): Step[] => {
          const key = `${rank} ${tools.getSignature(suspect)}`;
          if (excludedKeys.includes(key) || !getChanges(suspect, problem, snapshot)) return [];
          const changes = instances.flatMap((node) => {
            const peer = problem.peers.find(
              (other) => tools.contains(node, other.node) || tools.contains(other.node, node),
            );
            return getChanges(node, node === suspect ? problem : (peer ?? problem), snapshot) || [];
          });
          const isNew = changes.some(([{ element }, declarations]) =>
            Object.entries(declarations).some(
              ([property, value]) => patch.declarationsByElement.get(element)?.[property] !== value,
            ),
          );
          const isOnContainer =
            suspect === problem.node && suspect.children.length > 0 && "max-width" in (changes[0]?.[1] ?? {});
          return isNew
            ? [
                {
                  key,
                  method,
                  isOnContainer,
                  changes: changes.map(([{ element }, declarations]) => [element, declarations]),
                },
              ]
            : [];
        }),
      );
    return steps;
  }

  function assessSteps(steps: Step[]): Assessment {
    trialCount++;
    patch.reset();
    for (const [element, declarations] of steps.flatMap(({ changes }) => changes))
      patch.setStyles(element, declarations);
    return judge.assessLayout(targetCauseIds);
  }
  const hasBudget = (): boolean => trialCount < MAX_TRIALS && performance.now() < deadline;

  /** Returns the first step that removes all of the problem's cost, or else the first that is nearly the best. */
  function chooseStep(steps: Step[], problem: RankedProblem): Step | undefined {
    const { cost, snapshot, problems } = assessSteps(steps);
    const currentProblem = problems.find(
      ({ node, kind }) => node.element === problem.node.element && kind === problem.kind,
    );
    /** Steps that remove the problem and reveal or cause a larger one, which a further step may remove. */
    const exchanges: { step: Step; costAfter: number }[] = [];
    const trials: { step: Step; gain: number }[] = [];
    for (const step of currentProblem ? listSteps(currentProblem, snapshot) : []) {
      if (!hasBudget()) break;
      const { cost: costAfter, problems: problemsAfter } = assessSteps([...steps, step]);
      const gain = cost - costAfter;
      if (gain >= problem.cost * 0.999) return step;
      if (gain > problem.cost * 0.01) trials.push({ step, gain });
      // Releasing a container's width is the right start, even if its content then needs more steps.
      const isResolved = !problemsAfter.some(
        ({ node, kind }) => node.element === problem.node.element && kind === problem.kind,
      );
      if (problem.kind === "overflow" && step.isOnContainer && isResolved) return step;
      if (isResolved) exchanges.push({ step, costAfter });
    }
    const bestGain = Math.max(...trials.map(({ gain }) => gain));
    const bestTrial = trials.find(({ gain }) => gain >= bestGain * 0.7);
    return (bestTrial ?? exchanges.sort((a, b) => a.costAfter - b.costAfter)[0])?.step;
  }

  let steps: Step[] = [];
  let assessment = assessSteps(steps);
  const unsolvedElements = new Set<Element>();
  while (assessment.cost > 0 && steps.length < MAX_STEPS && hasBudget()) {
    const problem = assessment.problems.find(({ node }) => !unsolvedElements.has(node.element));
    if (!problem) break;
    const step = chooseStep(steps, problem);
    if (step) steps.push(step);
    else unsolvedElements.add(problem.node.element);
    assessment = assessSteps(steps);
  }
  const isAcceptable =
    assessment.cost === 0 || (isPartialAllowed && assessment.problems.every(({ kind }) => kind === "squeezed"));
  if (!isAcceptable) {
    patch.reset();
    return undefined;
  }
  // A later step can make an earlier one unnecessary.
  for (const step of steps.slice(0, -1)) {
    const otherSteps = steps.filter((other) => other !== step);
    if (assessSteps(otherSteps).cost <= assessment.cost) steps = otherSteps;
  }
  assessSteps(steps);
  return steps.map(({ key, method }) => ({ key, method }));
}
