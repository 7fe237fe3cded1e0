import "@xyflow/react/base.css";
import {
  Background,
  ReactFlow,
  type ReactFlowProps,
  ReactFlowProvider,
  SelectionMode,
  useKeyPress,
  useOnViewportChange,
  useReactFlowStoreApi,
} from "@xyflow/react";
import { memo, type ReactElement, useCallback, useDeferredValue, useMemo, useRef, useState } from "react";
import { useDocument } from "../../editor/document/document";
import { ORIGIN } from "../../editor/layout/rects";
import { canvasApi } from "../../editor/session/canvas-api";
import { setSelection } from "../../editor/session/view";
import { cardNodeTypes } from "../chains/card-flow";
import styles from "./Canvas.module.css";
import { CanvasNotice } from "./CanvasNotice";
import { DragOverlay } from "./DragOverlay";
import { beginDrag, type DragGesture, getClientPoint, type StartDrag } from "./drag";
import { connectionHandlers } from "./edges/connection";
import { ConnectionLine, Wire } from "./edges/Wire";
import {
  handleContextMenu,
  handleDrop,
  handleEdgesChange,
  handleFocus,
  handleNodesChange,
  openSearchAtPointer,
  setMarqueeActive,
} from "./event-handlers";
import { NoteNode } from "./nodes/NoteNode";
import { Outlines } from "./nodes/Outlines";
import { WorkflowNodeView } from "./nodes/WorkflowNodeView";
import { useFlowElements } from "./use-flow-elements";
import { Minimap } from "./viewport/Minimap";
import { saveViewport } from "./viewport/saved-viewport";
import { useCanvasApi } from "./viewport/use-canvas-api";
import { usePinchZoom } from "./viewport/use-pinch-zoom";
import { MAX_ZOOM, MIN_ZOOM, useIsLowDetail } from "./viewport/viewport-math";
import { ZoomBar } from "./viewport/ZoomBar";

/** The pointer gestures match Figma's. React Flow's key bindings are off, because `commands` defines the shortcuts. */
const REACT_FLOW_PROPS: ReactFlowProps = {
  ...connectionHandlers,
  nodeTypes: { ...cardNodeTypes, workflow: WorkflowNodeView, note: NoteNode },
  edgeTypes: { wire: Wire },
  connectionLineComponent: ConnectionLine,
  onNodesChange: handleNodesChange,
  onEdgesChange: handleEdgesChange,
  onPaneClick: () => setSelection({}),
  onSelectionStart: () => setMarqueeActive(true),
  onSelectionEnd: () => setMarqueeActive(false),
  onMoveEnd: (_, viewport) => saveViewport(viewport),
  minZoom: MIN_ZOOM,
  maxZoom: MAX_ZOOM,
  panOnScroll: true,
  panOnScrollSpeed: 1,
  panOnDrag: [1],
  zoomActivationKeyCode: null,
  zoomOnDoubleClick: false,
  selectionOnDrag: true,
  selectionMode: SelectionMode.Partial,
  selectionKeyCode: null,
  multiSelectionKeyCode: "Shift",
  deleteKeyCode: null,
  disableKeyboardA11y: true,
  edgesFocusable: false,
  // The default mode raises the edges to a selected node's cards above other nodes.
  zIndexMode: "manual",
  connectOnClick: false,
  nodeDragThreshold: 3,
  connectionDragThreshold: 3,
  connectionRadius: 22,
};

/** Above this count, only the nodes in view are mounted. Up to it, Tab and screen readers reach every node. */
const MAX_MOUNTED_NODES = 100;

function toMouseEvent(event: MouseEvent | TouchEvent): MouseEvent {
  return "touches" in event ? new MouseEvent("mousemove", event.touches[0]) : event;
}

interface GraphViewProps {
  startDrag: StartDrag;
  isLowDetail: boolean;
}

const GraphView = memo(function GraphView({ startDrag, isLowDetail }: GraphViewProps): ReactElement {
  const { nodes, edges } = useFlowElements();
  const isLarge = useDocument(({ graph }) => graph.nodes.size > MAX_MOUNTED_NODES);
  // React Flow gets new `nodes` after new props, so it would otherwise mount all removed nodes for one render.
  const wasLarge = useDeferredValue(isLarge);
  const dragHandlers = useMemo((): ReactFlowProps => {
    let gesture: DragGesture | undefined;
    return {
      onNodeDragStart(event): void {
        gesture = startDrag(event.altKey);
        gesture.moveTo(toMouseEvent(event));
      },
      onNodeDrag: (event) => gesture?.moveTo(toMouseEvent(event)),
      onNodeDragStop: () => gesture?.commitDrop(),
    };
  }, [startDrag]);
  const children = useMemo(
    () => (
      <>
        {!isLowDetail && <Background gap={22} size={2.4} color="var(--border)" />}
        <Outlines startDrag={startDrag} />
        <Minimap />
      </>
    ),
    [isLowDetail, startDrag],
  );
  return (
    <ReactFlow
      {...REACT_FLOW_PROPS}
      {...dragHandlers}
      nodes={nodes}
      edges={edges}
      edgesReconnectable={!isLowDetail}
      onlyRenderVisibleElements={isLarge || wasLarge}
    >
      {children}
    </ReactFlow>
  );
});

function useIsViewportMoving(): boolean {
  const [isMoving, setIsMoving] = useState(false);
  useOnViewportChange({ onStart: () => setIsMoving(true), onEnd: () => setIsMoving(false) });
  return isMoving;
}

function CanvasContent(): ReactElement {
  const rootRef = useRef<HTMLElement>(null);
  const pointerDownPosition = useRef(ORIGIN);
  const { nodesStore, viewportStore } = useReactFlowStoreApi();
  const isLowDetail = useIsLowDetail();
  const isPanKeyDown = useKeyPress("Space");
  const isViewportMoving = useIsViewportMoving();
  const isPinching = usePinchZoom(rootRef);
  const [isDropTarget, setIsDropTarget] = useState(false);
  useCanvasApi(rootRef);

  const startDrag = useCallback<StartDrag>(
    (shouldDuplicate) =>
      beginDrag(
        pointerDownPosition.current,
        shouldDuplicate,
        [...nodesStore.getState().nodeLookup.values()],
        viewportStore.getState().transform[2],
      ),
    [nodesStore, viewportStore],
  );

  return (
    <section
      ref={rootRef}
      className={styles.canvas}
      aria-label="Canvas"
      tabIndex={-1}
      data-canvas
      data-low-detail={isLowDetail || undefined}
      data-panning={isPanKeyDown || undefined}
      data-moving={isViewportMoving || isPinching || undefined}
      data-drop-target={isDropTarget || undefined}
      onPointerDownCapture={(event) =>
        (pointerDownPosition.current = canvasApi.toCanvasPosition(getClientPoint(event)))
      }
      onDoubleClick={openSearchAtPointer}
      onContextMenu={handleContextMenu}
      onFocus={handleFocus}
      onDragOver={(event) => {
        setIsDropTarget(!event.defaultPrevented && event.dataTransfer.types.includes("Files"));
        event.preventDefault();
      }}
      onDragLeave={() => setIsDropTarget(false)}
      onDropCapture={() => setIsDropTarget(false)}
      onDrop={handleDrop}
    >
      <GraphView startDrag={startDrag} isLowDetail={isLowDetail} />
      <DragOverlay />
      <CanvasNotice />
      <ZoomBar />
    </section>
  );
}

export const Canvas = memo(function Canvas(): ReactElement {
  return (
    <ReactFlowProvider>
      <CanvasContent />
    </ReactFlowProvider>
  );
});
