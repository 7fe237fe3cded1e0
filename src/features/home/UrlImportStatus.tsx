import clsx from "clsx";
import { CircleAlert, Square, X } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect } from "react";
import { formatCount } from "../../core/format";
import { formatMatch, MIN_CLOSE_MATCH } from "../../core/url-import";
import { useRoute } from "../../editor/session/route";
import {
  addImportedSite,
  dismissUrlImport,
  importUrl,
  resumeUrlImport,
  type UrlImportState,
  useUrlImport,
} from "../../editor/url-import/url-import";
import { Button } from "../../ui/Button";
import { Badge, Spinner } from "../../ui/status";
import styles from "./UrlImportStatus.module.css";

function CloseButton(): ReactElement {
  return <Button variant="ghost" size="small" icon={X} aria-label="Close" onClick={dismissUrlImport} />;
}

function ImportResult({ state }: { state: UrlImportState & { status: "done" } }): ReactElement {
  const isOnCanvas = useRoute(({ workflowId }) => workflowId !== undefined);
  const { name, copies, match, missing, warnings } = state.site;
  return (
    <>
      <header>
        <p role="status">
          Imported {formatCount(copies.length, "page")} from <b>{name}</b>
        </p>
        <CloseButton />
      </header>
      <div className={styles.actions}>
        <Badge variant={match < MIN_CLOSE_MATCH ? "danger" : missing.length > 0 ? "neutral" : "success"}>
          {copies.length > 1 && match < 1 && "At least "}
          {formatMatch(match)} of pixels match the live {copies.length > 1 ? "pages" : "page"}
        </Badge>
        {missing.length > 0 && <Badge variant="danger">{formatCount(missing.length, "file")} missing</Badge>}
      </div>
      {warnings.length > 0 && (
        <ul>
          {[...new Set(warnings)].map((warning) => (
            <li key={warning}>{warning}</li>
          ))}
        </ul>
      )}
      {!state.isAdded && (
        <div className={styles.actions}>
          <Button size="small" onClick={() => addImportedSite(state)}>
            {isOnCanvas ? "Add to this workflow" : "Open in a new workflow"}
          </Button>
        </div>
      )}
    </>
  );
}

function ImportFailure({
  state: { error, request, workflowId },
}: {
  state: UrlImportState & { status: "failed" };
}): ReactElement {
  const fallbackAction = useRoute((route) => route.workflowId === workflowId) ? request.fallbackAction : undefined;
  function runFallbackAction(): void {
    dismissUrlImport();
    fallbackAction?.onClick();
  }
  return (
    <>
      <header>
        <CircleAlert className={styles.errorIcon} aria-hidden />
        <p role="alert">{error.message}</p>
        <CloseButton />
      </header>
      <div className={styles.actions}>
        <Button size="small" onClick={() => importUrl(request)}>
          Try again
        </Button>
        {fallbackAction && (
          <Button size="small" onClick={runFallbackAction}>
            {fallbackAction.label}
          </Button>
        )}
      </div>
    </>
  );
}

/** Shows the progress of an import from a web address, and then its outcome until the designer closes it. */
export function UrlImportStatus(): ReactNode {
  const state = useUrlImport(({ current }) => current);
  const isOnCanvas = useRoute(({ workflowId }) => workflowId !== undefined);
  useEffect(resumeUrlImport, []);
  if (!state) return null;
  return (
    <section className={clsx(styles.panel, isOnCanvas && styles.onCanvas)} aria-label="Import from a web address">
      {state.status === "running" && (
        <header>
          <Spinner />
          <p role="status">{state.stage}…</p>
          <Button size="small" icon={Square} onClick={state.stopImport}>
            Stop
          </Button>
        </header>
      )}
      {state.status === "failed" && <ImportFailure state={state} />}
      {state.status === "done" && <ImportResult state={state} />}
    </section>
  );
}
