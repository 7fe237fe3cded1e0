import type { NodeParams } from "../../../src/core/workflow/node-definition";
import type { iterate } from "../../../src/nodes/page/iterate";
import type { Runner, RunnerOutput, StepContext } from "../../engine/runner";
import type { IterateNodeService, NodeOutput, StepInput } from "../../iteration/chains/iterate-node-service";
import { getInputValues } from "../inputs";

type IterateStep = StepContext<NodeParams<typeof iterate>>;

export function createIterateRunner(service: IterateNodeService): Runner<typeof iterate> {
  const runIterate: Runner<typeof iterate> = async (step) => {
    const { rounds, targetScore } = step.params;
    const options = { rounds, targetScore, fresh: step.bypassesCache, shouldReview: isReviewRequested(step) };
    return toRunnerOutput(await service.runStep(toStepInput(step), options, step));
  };
  runIterate.peekOutput = ({ identity, key }): RunnerOutput | undefined => {
    const output = service.peekOutput(identity, key);
    return output && toRunnerOutput(output);
  };
  runIterate.adoptResults = ({ identity, key }, previous): void => service.moveChains(identity, key, previous);
  runIterate.preparePreview = (step): Promise<void> => service.previewStep(toStepInput(step), step.signal);
  return runIterate;
}

/** In a Fan-out, only one item's review is paid for: the item that the request names, or else the first. */
function isReviewRequested({ review, identity: { nodeId, path } }: IterateStep): boolean {
  if (!review) return false;
  const visiblePath = review.visiblePaths[nodeId];
  return path.every((index, level) => index === (visiblePath?.[level] ?? 0));
}

function toStepInput(step: IterateStep): StepInput {
  const { rounds, targetScore, path, ...nodeSettings } = step.params;
  const images = getInputValues(step, "images", "image").map(({ asset, name }) => ({
    asset,
    ...(name && { name }),
    use: "place" as const,
  }));
  return {
    slot: step.identity,
    key: step.key,
    settings: { ...nodeSettings, context: step.context, images, request: step.wiredText, comments: [] },
    original: getInputValues(step, "page", "page")[0]?.asset ?? null,
    path: path.trim(),
  };
}

function toRunnerOutput({ page, chainId, flags }: NodeOutput): RunnerOutput {
  return { outputs: { output: { type: "page", asset: page } }, details: { chainId, flags } };
}
