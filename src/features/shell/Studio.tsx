import { FileQuestion, Unplug } from "lucide-react";
import { type ReactElement, type ReactNode, useCallback, useDeferredValue, useEffect, useState } from "react";
import { type ErrorInfo, toErrorInfo } from "../../core/errors";
import { listenForCommands } from "../../editor/commands/command-listeners";
import { type EditorSession, fetchSessionSource, startSession } from "../../editor/session/editor-session";
import { watchPageViewUrl } from "../../editor/session/page-view-url";
import { navigateTo, useRoute } from "../../editor/session/route";
import { useTrashStatus } from "../../editor/session/trash-status";
import { closeOverlays, closePageView, useView } from "../../editor/session/view";
import { Button } from "../../ui/Button";
import { ErrorBoundary } from "../../ui/ErrorBoundary";
import { EmptyState } from "../../ui/status";
import { Canvas } from "../canvas/Canvas";
import { CardDialogs } from "../chains/dialogs/CardDialogs";
import { CardInspector } from "../chains/inspector/CardInspector";
import { PageView } from "../chains/page-view/PageView";
import { Inspector } from "../inspector/Inspector";
import { LayoutEditor } from "../inspector/layout-editor/LayoutEditor";
import { ResultDialogs } from "../results/ResultDialogs";
import { RunBar } from "../runs/RunBar";
import { Help } from "./Help";
import { Rail } from "./Rail";
import { Search } from "./Search";
import { SelectionMenu } from "./SelectionMenu";
import styles from "./Studio.module.css";
import { TopBar, TrashedTopBar } from "./TopBar";

/** Starts a session for the workflow `workflowId`, and renders its top bar, rail, panels, canvas and inspector. */
export function Studio({ workflowId }: { workflowId: string }): ReactNode {
  const [state, setState] = useState<{ session?: EditorSession; error?: ErrorInfo }>({});
  const openSession = useCallback(() => {
    fetchSessionSource(workflowId)
      .then((source) => {
        if (useRoute.getState().workflowId !== workflowId) return;
        const session = startSession(source);
        // The server computes the results while the canvas renders.
        session.connect();
        setState({ session });
      })
      .catch((error) => setState({ error: toErrorInfo(error) }));
  }, [workflowId]);
  useEffect(openSession, [openSession]);

  const { session, error } = state;
  if (session) return <OpenStudio key={session.id} session={session} onDeleted={openSession} />;
  if (!error) return null;
  const isNotFound = error.code === "not-found";
  const action = isNotFound ? (
    <Button variant="primary" onClick={() => navigateTo()}>
      See all workflows
    </Button>
  ) : (
    <Button variant="primary" onClick={openSession}>
      Try again
    </Button>
  );
  return (
    <main className={styles.errorPage}>
      <h1>{isNotFound ? "This workflow is not here" : "This workflow could not be opened"}</h1>
      <EmptyState icon={isNotFound ? FileQuestion : Unplug} action={action}>
        {error.message}
      </EmptyState>
    </main>
  );
}

function SelectionInspector(): ReactElement {
  const inspectorKey = useView(({ selectedCard, selectedNodeIds }) =>
    selectedCard ? "card" : `node ${selectedNodeIds[0]}`,
  );
  // The inspector renders the selection with a delay. `data-showing` tells commands when it has done so.
  const renderedKey = useDeferredValue(inspectorKey);
  return (
    <aside data-showing={renderedKey} className={styles.inspector} aria-label="Inspector">
      <ErrorBoundary name="The inspector" resetKey={inspectorKey}>
        {inspectorKey === "card" ? <CardInspector /> : <Inspector />}
      </ErrorBoundary>
    </aside>
  );
}

function Overlays(): ReactElement {
  const search = useView((view) => view.search);
  const menuPosition = useView((view) => view.menuPosition);
  const isHelpOpen = useView((view) => view.isHelpOpen);
  return (
    <ErrorBoundary name="This dialog">
      {search && <Search {...search} />}
      {menuPosition && <SelectionMenu at={menuPosition} />}
      {isHelpOpen && <Help />}
      <ResultDialogs />
      <CardDialogs />
      <LayoutEditor />
    </ErrorBoundary>
  );
}

/** Makes the nodes and cards inert until the returned function is called. The canvas can still be panned and zoomed. */
function disableNodes(): () => void {
  const viewport = document.querySelector(".react-flow__viewport");
  viewport?.setAttribute("inert", "");
  closeOverlays();
  closePageView();
  return () => {
    viewport?.removeAttribute("inert");
    // A double click or a right click on the canvas may have requested an overlay while none could be shown.
    closeOverlays();
  };
}

function OpenStudio({ session, onDeleted }: { session: EditorSession; onDeleted(): void }): ReactElement {
  const isTrashed = useTrashStatus((state) => state.isTrashed);
  const isDeleted = useTrashStatus((state) => state.isDeleted);
  const isPageViewOpen = useView((view) => view.pageView !== null) && !isTrashed;
  useEffect(watchPageViewUrl, []);
  useEffect(() => {
    // The timeout lets the canvas register its API first, which `onOpen` needs in order to position new nodes.
    const { onOpen } = useRoute.getState();
    useRoute.setState({ onOpen: undefined });
    if (onOpen) setTimeout(onOpen);
    return () => session.dispose();
  }, [session]);
  useEffect(() => (isTrashed ? disableNodes() : listenForCommands()), [isTrashed]);
  useEffect(() => {
    if (isDeleted) onDeleted();
  }, [isDeleted, onDeleted]);
  return (
    <div className={styles.studio} data-trashed={isTrashed || undefined}>
      {/* The canvas stays mounted behind the page view, so that it keeps its viewport and its measurements. */}
      <div className={styles.canvasScreen} inert={isPageViewOpen} aria-hidden={isPageViewOpen || undefined}>
        {isTrashed ? <TrashedTopBar /> : <TopBar />}
        {!isTrashed && <Rail />}
        <main className={styles.canvasArea}>
          <Canvas />
          <ErrorBoundary name="The run bar">{!isTrashed && <RunBar />}</ErrorBoundary>
        </main>
        {!isTrashed && !isPageViewOpen && <SelectionInspector />}
      </div>
      <ErrorBoundary name="The page view">{isPageViewOpen && <PageView />}</ErrorBoundary>
      {!isTrashed && <Overlays />}
    </div>
  );
}
