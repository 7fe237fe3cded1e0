import { useQuery } from "@tanstack/react-query";
import { FileQuestion, Workflow } from "lucide-react";
import { type DragEvent, type ReactElement, useEffect } from "react";
import { toErrorInfo } from "../../core/errors";
import { watchDraftAssets } from "../../editor/chains/draft-assets";
import { queries } from "../../editor/queries/queries";
import { navigateToView } from "../../editor/session/route";
import { Button } from "../../ui/Button";
import { ErrorBoundary } from "../../ui/ErrorBoundary";
import { EmptyState } from "../../ui/status";
import { BrandKitContext } from "../brand/BrandSwatches";
import { HomeLink } from "../library/HomeLink";
import styles from "./FormPage.module.css";
import { WorkflowForm } from "./WorkflowForm";

/** The browser would open a file that is dropped beside a field in place of the form. */
function ignoreFileDrop(event: DragEvent): void {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
}

/** The screen at `/w/:id/form`. It has no editor session, so nothing on it can change the workflow. */
export function FormPage({ workflowId }: { workflowId: string }): ReactElement {
  const { data: workflow, error } = useQuery(queries.workflow(workflowId));
  const name = workflow?.name ?? "Form";
  useEffect(watchDraftAssets, []);
  useEffect(() => {
    document.title = `${name} · Burnish`;
  }, [name]);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the handlers only prevent the browser's default action
    <div className={styles.page} onDragOver={ignoreFileDrop} onDrop={ignoreFileDrop}>
      <header>
        <HomeLink />
        <h1>{name}</h1>
        {workflow && (
          <Button variant="ghost" icon={Workflow} onClick={() => navigateToView(workflowId, "canvas")}>
            Open the canvas
          </Button>
        )}
      </header>
      <BrandKitContext value={{ kit: workflow?.brandKit }}>
        <ErrorBoundary name="The form">{workflow && <WorkflowForm workflow={workflow} />}</ErrorBoundary>
      </BrandKitContext>
      {!workflow && error && (
        <main>
          <EmptyState icon={FileQuestion}>{toErrorInfo(error).message}</EmptyState>
        </main>
      )}
    </div>
  );
}
