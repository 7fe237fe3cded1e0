import { useIsMutating, useMutation } from "@tanstack/react-query";
import { Play, RotateCcw, Square } from "lucide-react";
import { type ReactElement, useMemo } from "react";
import { api } from "../../client/api";
import type { StoredWorkflow } from "../../core/workflow/document";
import { analyzeWorkflow } from "../../core/workflow/graph";
import { findInputError } from "../../core/workflow/inputs";
import { isBlockingProblem } from "../../core/workflow/problem";
import { hasEnded } from "../../core/workflow/run";
import { isDeepEqual } from "../../editor/document/structural-sharing";
import { queryClient } from "../../editor/queries/queries";
import { showSettings } from "../../editor/session/settings-dialog";
import { nodeRegistry } from "../../nodes";
import { Button } from "../../ui/Button";
import { showErrorToast } from "../../ui/toast";
import { describeEstimate } from "../runs/run-labels";
import { FieldControl } from "./FieldControl";
import styles from "./FormPage.module.css";
import { FormResults, NoResults } from "./FormResults";
import { type FormField, findImageCountError, listFormFields } from "./form-fields";
import { useFormEstimate, useFormRun } from "./use-form-run";
import { useFormValues } from "./use-form-values";

/** Renders the fields of `workflow`, the Run button and the results of the form's latest run. */
export function WorkflowForm({ workflow }: { workflow: StoredWorkflow }): ReactElement {
  const graph = useMemo(() => analyzeWorkflow(workflow, nodeRegistry), [workflow]);
  const fields = useMemo(() => listFormFields(workflow, graph), [workflow, graph]);
  const values = useFormValues(workflow.id, fields);
  const { inputs } = values;
  function findValueError(field: FormField): string | undefined {
    const { input } = field;
    if (!Object.hasOwn(inputs, input.name)) return undefined;
    const value = inputs[input.name];
    return findImageCountError(field, value) ?? findInputError(workflow, input, value, nodeRegistry);
  }
  const valueErrors = new Map(fields.map((field) => [field, findValueError(field)]));
  const hasValidValues = ![...valueErrors.values()].some(Boolean);
  const { estimate, isCurrent } = useFormEstimate(workflow, inputs, hasValidValues);
  const run = useFormRun(workflow.id);
  const isBusy = useIsMutating() > 0;
  const { mutate: sendRequest } = useMutation({
    mutationFn: (request: () => Promise<unknown>) => request(),
    onError: showErrorToast,
    onSettled: () => queryClient.invalidateQueries({ queryKey: ["runs"] }),
  });

  const problems = (estimate?.problems ?? []).filter(isBlockingProblem).map((problem) => ({
    ...problem,
    // A problem of an input node, such as a missing file, has no `field`.
    formField: fields.find(
      ({ input, node }) =>
        input.nodeId === problem.nodeId && (problem.field === input.field || node.definition?.family === "input"),
    ),
  }));
  const otherProblem = problems.find(({ formField }) => !formField);
  const isActive = run !== undefined && !hasEnded(run.status);
  const isOutOfDate = run !== undefined && !isDeepEqual(run.inputs, inputs);
  const hasTable = fields.some(({ hint }) => hint.widget === "items");
  const canRun = hasValidValues && !isBusy && !(isCurrent && problems.length > 0);
  return (
    <main className={styles.columns} data-has-table={hasTable}>
      <section className={styles.form} aria-label="Form">
        <div className={styles.fields}>
          {fields.length === 0 && (
            <p>This form has no fields yet. On the canvas, select a node and add its settings to the form.</p>
          )}
          {fields.map((field) => (
            <FieldControl
              key={`${field.input.nodeId} ${field.input.field}`}
              {...{ workflow, field, fields, values }}
              error={valueErrors.get(field) ?? problems.find(({ formField }) => formField === field)?.message}
            />
          ))}
        </div>
        {otherProblem && (
          <div className={styles.problem} role="alert">
            <p>{otherProblem.message}</p>
            {otherProblem.field?.endsWith("model") && (
              <Button size="small" onClick={() => showSettings()}>
                Connect a model…
              </Button>
            )}
          </div>
        )}
        <footer>
          <Button
            variant="ghost"
            icon={RotateCcw}
            disabled={Object.keys(inputs).length === 0}
            onClick={values.resetValues}
          >
            Reset
          </Button>
          {/* The second click of a double click on Run hits Stop, so `detail` must be below 2. */}
          {isActive ? (
            <Button
              size="large"
              icon={Square}
              onClick={({ detail }) => detail < 2 && sendRequest(() => api.cancelRun({ runId: run.id }))}
            >
              Stop
            </Button>
          ) : (
            <Button
              size="large"
              variant={run?.status === "done" && !isOutOfDate ? "plain" : "primary"}
              icon={Play}
              detail={
                estimate && hasValidValues && problems.length === 0
                  ? isCurrent
                    ? describeEstimate(estimate)
                    : "…"
                  : undefined
              }
              disabled={!canRun}
              onClick={({ detail }) =>
                detail < 2 && sendRequest(() => api.startRun({ workflowId: workflow.id, body: { inputs } }))
              }
            >
              Run
            </Button>
          )}
        </footer>
      </section>
      {run ? <FormResults {...{ run, graph, hasTable, isOutOfDate }} name={workflow.name} /> : <NoResults />}
    </main>
  );
}
