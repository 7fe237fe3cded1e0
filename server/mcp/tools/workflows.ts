import { z } from "zod";
import { endpoints } from "../../../src/core/api/endpoints";
import { AppError } from "../../../src/core/errors";
import { type StoredWorkflow, workflowSchema } from "../../../src/core/workflow/document";
import { analyzeWorkflow } from "../../../src/core/workflow/graph";
import type { Problem } from "../../../src/core/workflow/problem";
import type { Run } from "../../../src/core/workflow/run";
import { nodeRegistry } from "../../../src/nodes";
import { TEMPLATES } from "../../../src/templates";
import { readTemplateFile } from "../../../src/templates/files";
import { getStepName } from "../../cli/run-progress";
import { describeRun } from "../describe-run";
import { ADDITIVE, defineTool, formatList, offsetSchema, READ_ONLY, sliceText, type ToolContext } from "../tool";
import { waitForWork } from "../wait-for-work";
import { describeInputs, importInputValues } from "../workflow-inputs";
import { overwriteSchema } from "./export";

const TEMPLATE_PREFIX = "template:";
const MAX_LISTED_ITEMS = 20;

const outputInput = {
  to: z.string().min(1).optional().describe("A directory to copy the files that the workflow saves into."),
  overwrite: overwriteSchema,
};

async function loadWorkflow({ api }: ToolContext, workflowId: string): Promise<StoredWorkflow> {
  if (!workflowId.startsWith(TEMPLATE_PREFIX)) return api.getWorkflow({ workflowId });
  const body = await api.readTemplate({ templateId: workflowId.slice(TEMPLATE_PREFIX.length) });
  return api.createWorkflow({ origin: `agent-${workflowId}`, body });
}

/** Resolves when the run has ended, or waits for a choice. */
function waitForRun(context: ToolContext, workflow: StoredWorkflow, runId: string): Promise<Run> {
  const graph = analyzeWorkflow(workflow, nodeRegistry);
  return waitForWork(context, {
    fetchState: () => context.api.getRun({ runId }),
    hasStopped: ({ status }) => status !== "running",
    isStateEvent: (event) => event.type === "run" && event.run.id === runId && event.run.status !== "running",
    getProgressMessage: (event) =>
      event.type === "step" &&
      event.runId === runId &&
      event.step.status === "running" &&
      getStepName(event.step, graph),
    cancel: () => context.api.cancelRun({ runId }),
  });
}

function toStartError(error: unknown): unknown {
  const problems = error instanceof AppError ? (error.details.problems as Problem[] | undefined) : undefined;
  const messages = problems?.map(({ nodeId, message }) => (nodeId ? `${nodeId}: ${message}` : message));
  return messages
    ? new AppError("problems", formatList("The workflow cannot start:", messages, MAX_LISTED_ITEMS))
    : error;
}

const { inputs, free } = endpoints.startRun.body.shape;

export const workflowTools = {
  list_workflows: defineTool({
    description:
      "Lists the designer's workflows, and the templates that have inputs, each with its workflowId and the inputs that run_workflow takes.",
    annotations: READ_ONLY,
    input: { offset: offsetSchema },
    async run({ offset }, { api }) {
      const formatEntry = (title: string, inputLines: string[]): string =>
        [title + (inputLines.length > 0 ? "" : " No inputs."), ...inputLines].join("\n  - ");
      const entries: string[] = [];
      for (const { id, name, trashed } of await api.listWorkflows())
        if (!trashed)
          entries.push(
            formatEntry(`${name}, workflowId ${id}.`, describeInputs(await api.getWorkflow({ workflowId: id }))),
          );
      for (const { id, name, summary, isFree } of TEMPLATES) {
        const inputLines = describeInputs(
          workflowSchema.parse(JSON.parse(await readTemplateFile(id, "workflow.json"))),
        );
        const title = `${name}, workflowId ${TEMPLATE_PREFIX}${id}. ${summary}${isFree ? " Free." : ""}`;
        if (inputLines.length > 0) entries.push(formatEntry(title, inputLines));
      }
      return sliceText(formatList("Workflows:", entries), offset);
    },
  }),

  run_workflow: defineTool({
    description:
      "Runs a workflow with values for its inputs, and returns its results. The workflow itself stays as it is. Steps that call a model cost money, and fail once agents have reached the designer's spending cap; finished steps are never paid for twice.",
    annotations: { ...ADDITIVE, openWorldHint: true },
    input: {
      workflowId: endpoints.startRun.params.workflowId.describe("From list_workflows."),
      inputs: inputs.describe("Values by input name. An input that is left out keeps its saved value."),
      free: free.describe("Skips every step that would call a model."),
      ...outputInput,
    },
    async run({ workflowId, inputs = {}, free, ...output }, context) {
      const { api, agent } = context;
      if (output.to !== undefined) context.project.resolvePath(output.to);
      const workflow = await loadWorkflow(context, workflowId);
      const notes: string[] = [];
      const body = { inputs: await importInputValues(context, workflow, inputs, notes), free, agent };
      // A new run would cancel the one that waits.
      const [lastRun] = await api.listRuns({ workflowId: workflow.id, limit: 1 });
      if (lastRun?.status === "waiting")
        throw new AppError(
          "busy",
          `Run ${lastRun.id} of this workflow waits for the designer, who must answer or stop it in the studio.`,
        );
      context.signal.throwIfAborted();
      const { id } = await api.startRun({ workflowId: workflow.id, body }).catch((error: unknown) => {
        throw toStartError(error);
      });
      return describeRun(context, workflow, await waitForRun(context, workflow, id), { ...output, notes });
    },
  }),

  get_run: defineTool({
    description: "Returns the status and results of an earlier run, and can copy its saved files. It is free.",
    annotations: { ...ADDITIVE, idempotentHint: true, openWorldHint: false },
    input: { ...endpoints.getRun.params, ...outputInput, offset: offsetSchema },
    async run({ runId, ...output }, context) {
      const run = await context.api.getRun({ runId });
      return describeRun(context, await context.api.getWorkflow({ workflowId: run.workflowId }), run, output);
    },
  }),
};
