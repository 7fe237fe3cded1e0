import { createHash } from "node:crypto";
import type { ApiClient } from "../../src/core/api/client";
import { joinLabels } from "../../src/core/format";
import type { AssetRef } from "../../src/core/values";
import type { WorkflowFile } from "../../src/core/workflow/document";
import type { Run, Step } from "../../src/core/workflow/run";
import { decodeText } from "../sites/encoding";
import { withConnection } from "./connection";
import { followRun } from "./follow-run";
import { importInput, resolvePageOption } from "./input-site";
import { OutputWriter } from "./output-writer";
import { logProgress, UsageError } from "./terminal";

interface IterateOptions {
  dir: string;
  goal: string;
  rounds?: number;
  until?: number;
  codeModel?: string;
  visionModel?: string;
  page?: string;
  maxPages?: number;
  out?: string;
  patch?: string;
  force?: boolean;
  json?: boolean;
}

const DEFAULT_ROUNDS_WITH_TARGET_SCORE = 5;

function createWorkflowFile(
  page: AssetRef | undefined,
  path: string | undefined,
  { goal, rounds, until, codeModel, visionModel }: IterateOptions,
): WorkflowFile {
  const data = {
    overall_goal: goal.replaceAll("{{", "\\{{"),
    rounds: rounds ?? (until === undefined ? 1 : DEFAULT_ROUNDS_WITH_TARGET_SCORE),
    targetScore: until,
    code_model: codeModel,
    vision_model: visionModel,
    path,
  };
  const inputNodes = page
    ? [{ id: "page", type: "input-page", data: { asset: { asset: page.asset, name: page.name } } }]
    : [];
  return {
    name: page?.name ?? goal.slice(0, 60),
    nodes: [...inputNodes, { id: "iterate", type: "iterate", data }],
    edges: inputNodes.map(({ id }) => ({ source: id, target: "iterate" })),
  };
}

function getOutputAsset(step: Step | undefined): string | undefined {
  const page = step?.outputs.output;
  return page?.type === "page" ? page.asset : undefined;
}

/** Returns the output of an earlier run, or undefined if it is missing or out of date. */
async function getCachedOutput(api: ApiClient, workflowId: string): Promise<string | undefined> {
  const { outOfDate } = await api.estimateRun({ workflowId });
  if (outOfDate.includes("iterate")) return undefined;
  const { nodes } = await api.getResults({ workflowId });
  return getOutputAsset(nodes.iterate?.steps[0]);
}

async function reportRun(
  api: ApiClient,
  { steps }: Run,
  writer: OutputWriter,
  { json }: IterateOptions,
): Promise<void> {
  const step = steps.find(({ nodeId }) => nodeId === "iterate");
  const asset = getOutputAsset(step);
  if (!step || !asset) return;
  const chain = await api.getChain({ chainId: String(step.details?.chainId) });
  // Without `since`, every entry is a card. The filter only narrows the type.
  const cards = chain.iterations.filter((card) => typeof card !== "string");
  cards.forEach(({ review, artifacts }, index) => {
    logProgress(
      joinLabels(`Card ${index + 1}`, typeof review?.score === "number" && `score ${review.score}`, artifacts.summary),
    );
  });

  const writtenPaths = await writer.writeOutputs(asset);
  const card = cards.find(({ id }) => id === chain.marked) ?? cards.at(-1);
  if (json) {
    const record = card
      ? await api.getIteration({ iterationId: card.id })
      : { id: null, chain_id: chain.id, html_output: decodeText(await writer.exportHtml(asset)) };
    console.log(JSON.stringify(record, null, 2));
  } else if (writtenPaths.length > 0) console.log(writtenPaths.join("\n"));
  else process.stdout.write(await writer.exportHtml(asset));
}

export async function runIterateCommand(source: string | undefined, options: IterateOptions): Promise<void> {
  const sourceOption = (["page", "patch"] as const).find((name) => options[name] !== undefined);
  if (!source && sourceOption) throw new UsageError(`--${sourceOption} needs a page or a site to start from.`);
  await withConnection(options.dir, async (connection) => {
    const { api } = connection;
    const upload = source ? await importInput(connection, source, options) : undefined;
    const pagePath = source && upload ? resolvePageOption(upload, source, options.page) : undefined;
    const workflowFile = createWorkflowFile(upload, pagePath, options);
    // The same arguments give the same `origin`, so an interrupted command resumes without paying for calls again.
    const origin = `iterate:${createHash("sha256").update(JSON.stringify(workflowFile)).digest("hex")}`;
    const workflow = await api.createWorkflow({ origin, body: workflowFile });
    const writer = new OutputWriter(api, { ...options, source, inputAsset: upload?.asset, pagePath });
    await writer.assertWritable(await getCachedOutput(api, workflow.id));
    await followRun(connection, workflow, (run) => reportRun(api, run, writer, options));
  });
}
