import { type InternalNode, useReactFlow, useReactFlowStoreApi, type Viewport } from "@xyflow/react";
import { type RefObject, useEffect } from "react";
import type { Point } from "../../../core/workflow/document";
import { getNodeChains, useChains } from "../../../editor/chains/chains";
import { useDocument } from "../../../editor/document/document";
import { RESERVED_CARD_BOUNDS } from "../../../editor/layout/node-bounds";
import {
  doRectsOverlap,
  expandRect,
  FRAME_PADDING,
  getBounds,
  type Rect,
  TITLE_HEIGHT,
  translateShape,
} from "../../../editor/layout/rects";
import { registerCanvasApi } from "../../../editor/session/canvas-api";
import { revealNodes, useView } from "../../../editor/session/view";
import { getChainBounds, getChainFocusIds } from "../../chains/card-flow";
import { CARD_SIZE, getCardFlowId } from "../../chains/layout";
import { getClientPoint, isDragActive } from "../drag";
import { getFlowIds, getNodeRect } from "../flow-nodes";
import { useMeasuredSizes } from "../use-flow-elements";
import { loadViewport, setInitialViewport } from "./saved-viewport";
import { getFitViewport, getReadableViewport, getRevealViewport, getVisibleRect } from "./viewport-math";

const ANIMATION_DURATION_MS = 220;
/** A workflow with cards opens fitted to the screen only if that needs at least this zoom. */
const MIN_OVERVIEW_ZOOM = 0.55;

/** Returns the future bounds of an Iterate node's first card, which loads later and must fit in the same viewport. */
function getPendingCardRects(node: InternalNode): Rect[] {
  const graphNode = useDocument.getState().graph.nodes.get(node.id);
  if (
    graphNode?.definition?.view !== "chain" ||
    graphNode.scope.length > 0 ||
    !graphNode.shapes.page ||
    getNodeChains(node.id).length > 0
  )
    return [];
  return [translateShape({ ...RESERVED_CARD_BOUNDS, ...CARD_SIZE }, node.position)];
}

function getPaddedBounds(nodes: InternalNode[]): Rect {
  return expandRect(
    getBounds([...nodes.map(getNodeRect), ...nodes.flatMap(getPendingCardRects)]),
    FRAME_PADDING,
    TITLE_HEIGHT + FRAME_PADDING,
  );
}

/** Registers `canvasApi` for commands and layout, sets the initial viewport, and handles `reveal` requests. */
export function useCanvasApi(rootRef: RefObject<HTMLElement | null>): void {
  const reactFlow = useReactFlow();
  const { nodesStore, viewportStore } = useReactFlowStoreApi();
  const isViewportReady = reactFlow.viewportInitialized;

  useEffect(() => {
    const element = rootRef.current;
    if (!element || !isViewportReady) return;
    const getScreenRect = (): DOMRect => element.getBoundingClientRect();
    const getDurationMs = (): number =>
      matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : ANIMATION_DURATION_MS;
    const animateViewport = (viewport: Viewport): void =>
      void reactFlow.setViewport(viewport, { duration: getDurationMs(), interpolate: "linear" });
    const getAllNodes = (): InternalNode[] => [...nodesStore.getState().nodeLookup.values()];
    const findNodes = (ids: string[]): InternalNode[] => ids.flatMap((id) => reactFlow.getInternalNode(id) ?? []);

    let frameId = 0;
    /** Calls `callback` once all nodes from `getNodes` are measured, which takes two frames after an edit. */
    function runAfterMeasurement(
      getNodes: () => InternalNode[],
      callback: (nodes: InternalNode[]) => void,
      remainingFrames = 30,
    ): void {
      cancelAnimationFrame(frameId);
      frameId = requestAnimationFrame(() => {
        const nodes = getNodes();
        if (nodes.length > 0 && nodes.every((node) => getNodeRect(node).width > 0)) callback(nodes);
        else if (remainingFrames > 0) runAfterMeasurement(getNodes, callback, remainingFrames - 1);
      });
    }

    function showInitialViewport(): void {
      runAfterMeasurement(getAllNodes, (nodes) => {
        const savedViewport = loadViewport();
        if (
          savedViewport &&
          nodes.some((node) => doRectsOverlap(getNodeRect(node), getVisibleRect(savedViewport, getScreenRect())))
        )
          return void reactFlow.setViewport(savedViewport);
        const cards = findNodes(getChainFocusIds());
        const shouldFitAll =
          cards.length === 0 || getFitViewport(getPaddedBounds(nodes), getScreenRect()).zoom >= MIN_OVERVIEW_ZOOM;
        // If the workflow is too large to fit, show the most recent cards of the last chain.
        const latestCards = cards.filter(({ parentId }) => parentId === cards.at(-1)?.parentId);
        void reactFlow.setViewport(
          setInitialViewport(getReadableViewport(getPaddedBounds(shouldFitAll ? nodes : latestCards), getScreenRect())),
        );
      });
    }

    let pointerPosition: Point | undefined;
    const abortController = new AbortController();
    element.addEventListener("pointermove", (event) => (pointerPosition = getClientPoint(event)), abortController);
    element.addEventListener("pointerleave", () => (pointerPosition = undefined), abortController);
    // A side panel moves the left edge of the canvas. Pan by `leftShift` so that the nodes keep their screen position.
    let { left } = getScreenRect();
    const resizeObserver = new ResizeObserver(() => {
      const { x, ...rest } = reactFlow.getViewport();
      const leftShift = getScreenRect().left - left;
      left += leftShift;
      if (leftShift !== 0) void reactFlow.setViewport({ ...rest, x: x - leftShift });
      if (leftShift > 0 && useView.getState().selectedNodeIds.length === 1)
        revealNodes(useView.getState().selectedNodeIds);
    });
    resizeObserver.observe(element);

    const cleanupCallbacks = [
      () => resizeObserver.disconnect(),
      registerCanvasApi({
        getNodeSize: (id) => useMeasuredSizes.getState().get(id),
        getChainBounds,
        getPointerPosition: () => pointerPosition && reactFlow.screenToFlowPosition(pointerPosition),
        toCanvasPosition: (point) => reactFlow.screenToFlowPosition(point),
        getVisibleRect: () => getVisibleRect(reactFlow.getViewport(), viewportStore.getState()),
        zoomTo: (getNextZoom) => void reactFlow.zoomTo(getNextZoom(reactFlow.getZoom())),
        fitView(target: "all" | "selection"): void {
          const { selectedCard, ...view } = useView.getState();
          const getNodes =
            target === "all"
              ? getAllNodes
              : (): InternalNode[] =>
                  findNodes(
                    selectedCard
                      ? [getCardFlowId({ kind: "card", chainId: selectedCard.chainId, cardId: selectedCard.id })]
                      : getFlowIds(view),
                  );
          runAfterMeasurement(getNodes, (nodes) =>
            animateViewport(getFitViewport(getPaddedBounds(nodes), getScreenRect(), target === "all" ? 1 : 1.5)),
          );
        },
        focus: (id = "") =>
          (element.querySelector<HTMLElement>(`.react-flow__node[data-id="${CSS.escape(id)}"]`) ?? element).focus({
            preventScroll: true,
          }),
      }),
      useView.subscribe(({ revealRequest }, previousState) => {
        if (!revealRequest || revealRequest === previousState.revealRequest) return;
        runAfterMeasurement(
          () => findNodes(revealRequest.ids),
          (nodes) =>
            !isDragActive() &&
            animateViewport(getRevealViewport(getPaddedBounds(nodes), getScreenRect(), reactFlow.getViewport())),
        );
      }),
      useChains.subscribe(
        ({ isLoaded, chains }, previousState) =>
          isLoaded && !previousState.isLoaded && Object.keys(chains).length > 0 && showInitialViewport(),
      ),
    ];
    if (useDocument.getState().workflow.nodes.length > 0) showInitialViewport();
    return () => {
      cancelAnimationFrame(frameId);
      abortController.abort();
      for (const cleanup of cleanupCallbacks) cleanup();
    };
  }, [rootRef, isViewportReady, reactFlow, nodesStore, viewportStore]);
}
