import { AppError } from "../../../src/core/errors";
import { LIMITS } from "../../../src/core/limits";
import type { Wire } from "../../../src/core/workflow/document";
import type { Graph } from "../../../src/core/workflow/graph";
import type { GraphNode } from "../../../src/core/workflow/graph-node";
import { getHandleIndex } from "../../../src/core/workflow/ports";
import { findTemplateVariables } from "../../../src/core/workflow/template-variables";
import {
  createOutputReader,
  getFanOutItems,
  getItemEdgeResult,
  getUpstreamErrors,
  type ResolvedInputs,
  resolveInputs,
} from "./edge-results";
import { type BranchPromises, type BranchResults, checkQuorum, toList, waitForQuorum } from "./gather";
import {
  type Branch,
  computeItemKeys,
  createChildFrame,
  createRootFrame,
  createRoundFrame,
  type EdgeResult,
  getFrameAtDepth,
  joinBranches,
  type OutputReader,
  type ScopeFrame,
  type UpstreamError,
} from "./scope-frame";
import { PENDING, type ReadyStep, type StepExecutor, type StepLocation, type StepResult } from "./step";

export const STEP_LIMIT_MESSAGE =
  "A run has at most 20,000 steps, and this one would have more. Fan out over fewer items, or split the workflow.";

type OutputRef = Pick<Wire, "source" | "sourceHandle">;

interface NodeDependencies {
  /** The wires without whose values the node cannot run. */
  requiredWires: Wire[];
  /** The sources of `requiredWires`, followed by the outputs that the node's template variables refer to. */
  requiredOutputs: OutputRef[];
  /** The wires into ports that absorb failures. */
  gatheredWires: Wire[];
}

interface GatheredInputs extends ResolvedInputs {
  branches: readonly Branch[];
  /** Every branch, including those that a quorum did not wait for. */
  branchPromises: BranchPromises;
}

/** One pass over a graph that starts each step as soon as its inputs are available. It has no logic by node type. */
export class GraphTraversal {
  readonly #nodesByScope: Map<string | undefined, GraphNode[]>;
  readonly #dependencies = new Map<GraphNode, NodeDependencies>();
  readonly #tasks: Promise<unknown>[] = [];
  readonly #unabsorbedErrors = new Set<UpstreamError>();
  #stepCount = 0;
  #isStopped = false;
  #rejectRun?: (error: unknown) => void;

  constructor(
    private readonly graph: Graph,
    private readonly executor: Omit<StepExecutor, "evaluateStep">,
    private readonly evaluateStep: StepExecutor["evaluateStep"],
  ) {
    this.#nodesByScope = groupNodesByScope(graph);
  }

  /** Resolves with the errors that no gathering step absorbed. Rejects as soon as the step limit is exceeded. */
  run(): Promise<UpstreamError[]> {
    return new Promise((resolve, reject) => {
      this.#rejectRun = reject;
      this.#startFrames(undefined, [createRootFrame()]);
      const drainTasks = async (): Promise<void> => {
        while (this.#tasks.length > 0) await Promise.all(this.#tasks.splice(0));
        resolve([...this.#unabsorbedErrors]);
      };
      drainTasks().catch(reject);
    });
  }

  /** Every step that has not started resolves as pending, and is neither queued nor evaluated. */
  stop(): void {
    this.#isStopped = true;
  }

  #startFrames(openerId: string | undefined, frames: ScopeFrame[]): void {
    const nodes = this.#nodesByScope.get(openerId) ?? [];
    this.#stepCount += nodes.length * frames.length;
    if (this.#stepCount > LIMITS.steps) throw new AppError("limit", STEP_LIMIT_MESSAGE);
    for (const frame of frames) {
      for (const node of nodes) {
        if (!this.#isStopped) this.executor.queueStep({ node, frame, branches: frame.branches });
        const outputs = this.#runStep(node, frame);
        frame.stepOutputs.set(node.id, outputs);
        this.#tasks.push(outputs.catch(this.#rejectRun));
      }
    }
  }

  /** Waits for the step's inputs, evaluates it, and starts the frames of the scope that it opens. */
  async #runStep(node: GraphNode, frame: ScopeFrame): Promise<OutputReader> {
    const dependencies = this.#dependencies.get(node) ?? getNodeDependencies(node, this.graph);
    this.#dependencies.set(node, dependencies);
    const { requiredWires, requiredOutputs, gatheredWires } = dependencies;
    const isValid = !this.executor.invalidNodeIds.has(node.id);
    const edgeResults = await Promise.all(isValid ? requiredOutputs.map((ref) => this.#readEdge(ref, frame)) : []);
    const readOutput: ReadyStep["readOutput"] = (nodeId, port) => {
      const result =
        edgeResults[requiredOutputs.findIndex((ref) => ref.source === nodeId && ref.sourceHandle === port)];
      return result?.status === "value" ? result.value : undefined;
    };
    const readCandidates: ReadyStep["readCandidates"] = (port) => {
      const result = edgeResults[requiredWires.findIndex(({ targetHandle }) => targetHandle === port)];
      return result?.status === "value" ? result.candidates : undefined;
    };
    const requiredInputs = isValid
      ? resolveInputs(node, requiredWires, edgeResults)
      : { inputs: {}, upstreamErrors: [], blockedResult: PENDING };
    const gatheredInputs =
      gatheredWires.length > 0 && !requiredInputs.blockedResult
        ? await this.#gatherInputs(
            { node, frame, branches: frame.branches, readOutput, readCandidates, inputs: {} },
            gatheredWires,
          )
        : undefined;

    const { inputs, blockedResult, upstreamErrors } = gatheredInputs ?? requiredInputs;
    const branches = gatheredInputs?.branches ?? joinBranches(frame, edgeResults);
    const step = { node, frame, branches, inputs, readOutput, readCandidates, blockedResult };
    const result = this.#isStopped ? PENDING : await this.evaluateStep(step);

    const stepErrors = result.status === "failed" && result.error ? [{ title: node.title, error: result.error }] : [];
    for (const error of stepErrors) this.#unabsorbedErrors.add(error);
    if (gatheredInputs && result.status === "done") {
      this.#tasks.push(this.#absorbErrors(gatheredInputs.branchPromises).catch(this.#rejectRun));
    }
    const outputReader = createOutputReader(step, result, [...upstreamErrors, ...stepErrors]);
    if (this.#nodesByScope.has(node.id)) this.#openScope(step, result, outputReader);
    return outputReader;
  }

  async #readEdge({ source, sourceHandle }: OutputRef, frame: ScopeFrame): Promise<EdgeResult> {
    const sourceNode = this.graph.nodes.get(source) as GraphNode;
    const opensScope = sourceNode.outputs.some((port) => port.opensScope && port.id === sourceHandle);
    const sourceFrame = getFrameAtDepth(frame, sourceNode.scope.length + (opensScope ? 1 : 0));
    const outputReader = opensScope ? sourceFrame.readOpenerOutput : await sourceFrame.stepOutputs.get(source);
    return (outputReader as OutputReader)(sourceHandle);
  }

  #openScope(step: ReadyStep, result: StepResult, outputReader: OutputReader): void {
    const { node, frame, branches } = step;
    const list = getFanOutItems(node, result.outputs);
    let frames: ScopeFrame[] = [];
    if (list) {
      const itemKeys = computeItemKeys(list.items);
      const siblingKeys = new Set(itemKeys);
      frames = itemKeys.map((itemKey, index) => {
        const itemResult = getItemEdgeResult(step, list, index);
        return createChildFrame(frame, index, itemKey, {
          siblingKeys,
          value: list.items[index],
          branches: itemResult.branches,
          readOpenerOutput: () => itemResult,
        });
      });
    } else if (result.status === "done") frames = [createRoundFrame(frame, 0, branches, outputReader)];
    else if (result.status === "pending") frames = this.#createPendingFrames(step, 0);
    const maxFrameCount = node.definition?.getMaxRepeatCount?.(this.executor.getParams(step)) ?? frames.length;
    frame.childScopes.set(node.id, { frames, maxFrameCount });
    this.#startFrames(node.id, frames);
  }

  /** Returns frames with pending values for the estimated items or rounds from `startIndex` on. */
  #createPendingFrames(opener: StepLocation, startIndex: number): ScopeFrame[] {
    if (this.#isStopped) return [];
    const { frame, branches } = opener;
    return Array.from({ length: Math.max(0, this.executor.estimateItemCount(opener) - startIndex) }, (_, index) =>
      createRoundFrame(frame, startIndex + index, branches, () => ({ status: "pending", branches })),
    );
  }

  async #gatherInputs(step: ReadyStep, wires: Wire[]): Promise<GatheredInputs> {
    const { node, frame } = step;
    const [firstWire] = wires as [Wire];
    if (!node.closedScope) {
      const branchPromises: BranchPromises = [];
      for (const wire of wires) branchPromises[getHandleIndex(wire.targetHandle) ?? 0] = this.#readEdge(wire, frame);
      return this.#gatherBranches(step, firstWire.targetHandle.replace(/\[.*/, ""), [...branchPromises]);
    }
    const opener = this.graph.nodes.get(node.closedScope.opener) as GraphNode;
    const openerResult = ((await frame.stepOutputs.get(opener.id)) as OutputReader)(opener.outputs[0]?.id ?? "");
    const { branches } = openerResult;
    if (openerResult.status !== "value") {
      return { ...resolveInputs(node, [], [openerResult]), branches, branchPromises: [] };
    }
    const { frames = [], maxFrameCount = 1 } = frame.childScopes.get(opener.id) ?? {};
    if (node.closedScope.kind === "rounds") {
      return this.#gatherRounds(step, wires, opener, frames[0] as ScopeFrame, maxFrameCount);
    }
    const branchPromises = frames.map((itemFrame) => this.#readEdge(firstWire, itemFrame));
    return this.#gatherBranches(step, firstWire.targetHandle, branchPromises, branches);
  }

  async #gatherBranches(
    step: ReadyStep,
    port: string,
    branchPromises: BranchPromises,
    outerBranches?: readonly Branch[],
  ): Promise<GatheredInputs> {
    const { node, frame } = step;
    const quorum = node.definition?.getQuorum?.(this.executor.getParams(step));
    const branchResults: BranchResults = await (quorum
      ? waitForQuorum(branchPromises, quorum, this.executor.getLastCollectedList(step))
      : Promise.all(branchPromises));
    const edgeResults = branchResults.filter((result) => result !== undefined);
    const depth = Math.max(frame.branches.length, ...edgeResults.map(({ branches }) => branches.length - 1));
    const branches = outerBranches ?? joinBranches(frame, edgeResults).slice(0, depth);
    return {
      inputs: { [port]: [toList(branchResults, branches.length)] },
      blockedResult: checkQuorum(branchResults, quorum),
      upstreamErrors: getUpstreamErrors(edgeResults),
      branches,
      branchPromises,
    };
  }

  /** Starts each further round of a loop, and returns one list for each wire with one entry for each round. */
  async #gatherRounds(
    step: ReadyStep,
    wires: Wire[],
    opener: GraphNode,
    firstFrame: ScopeFrame,
    maxRounds: number,
  ): Promise<GatheredInputs> {
    const { frame } = step;
    const { branches } = firstFrame;
    const openerLocation = { node: opener, frame, branches };
    const rounds: EdgeResult[][] = [];
    let roundFrame = firstFrame;
    while (true) {
      const edgeResults = await Promise.all(wires.map((wire) => this.#readEdge(wire, roundFrame)));
      rounds.push(edgeResults);
      if (rounds.length >= maxRounds || !edgeResults.every((result) => result.status === "value")) break;
      const roundValues = wires.map(({ targetHandle }, index) => [targetHandle, edgeResults[index]?.value]);
      const outputs = this.executor.getNextRoundInputs(step, Object.fromEntries(roundValues));
      if (!outputs) break;
      const readOpenerOutput = createOutputReader(openerLocation, { status: "done", outputs });
      roundFrame = createRoundFrame(frame, rounds.length, branches, readOpenerOutput);
      this.#startFrames(opener.id, [roundFrame]);
    }

    const lastRound = rounds.at(-1) ?? [];
    const { blockedResult, upstreamErrors } = resolveInputs(step.node, [], lastRound);
    const isPending = blockedResult?.status === "pending";
    if (isPending) this.#startFrames(opener.id, this.#createPendingFrames(openerLocation, rounds.length));
    const portLists = wires.map(({ targetHandle }, index) => {
      const edgeResults = rounds.map((round) => round[index]);
      return [targetHandle, [toList(edgeResults, branches.length)]];
    });
    const canUseEarlierRounds = !isPending && rounds.length > 1;
    return {
      inputs: Object.fromEntries(portLists),
      blockedResult: canUseEarlierRounds ? undefined : blockedResult,
      upstreamErrors,
      branches,
      branchPromises: lastRound.map((result) => Promise.resolve(result)),
    };
  }

  async #absorbErrors(branchPromises: BranchPromises): Promise<void> {
    const edgeResults = (await Promise.all(branchPromises)).filter((result) => result !== undefined);
    for (const error of getUpstreamErrors(edgeResults)) this.#unabsorbedErrors.delete(error);
  }
}

function getNodeDependencies(node: GraphNode, graph: Graph): NodeDependencies {
  const absorbingPorts = new Set(node.inputs.filter(({ acceptsFailures }) => acceptsFailures).map(({ id }) => id));
  const requiredWires = node.wires.filter(({ targetHandle }) => !absorbingPorts.has(targetHandle));
  const variableOutputs = Object.values(node.templates)
    .flatMap(findTemplateVariables)
    .flatMap(({ path: [source = "", sourceHandle = ""] }) =>
      graph.nodes.has(source) ? [{ source, sourceHandle }] : [],
    );
  return {
    requiredWires,
    requiredOutputs: [...requiredWires, ...variableOutputs],
    gatheredWires: node.wires.filter(({ targetHandle }) => absorbingPorts.has(targetHandle)),
  };
}

/** Groups nodes by the id of the node that opens their innermost scope. Top-level nodes are under undefined. */
function groupNodesByScope(graph: Graph): Map<string | undefined, GraphNode[]> {
  const nodesByScope = new Map<string | undefined, GraphNode[]>();
  for (const node of graph.nodes.values()) {
    const openerId = node.scope.at(-1)?.opener;
    const group = nodesByScope.get(openerId) ?? [];
    nodesByScope.set(openerId, group);
    group.push(node);
    // A scope that contains no node must still be opened, because its closing node reads its frames.
    if (node.closedScope && !nodesByScope.has(node.closedScope.opener)) nodesByScope.set(node.closedScope.opener, []);
  }
  return nodesByScope;
}
