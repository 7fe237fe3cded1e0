import { createStore, type StoreApi } from "zustand";
import type { ImageValue, PageValue } from "../../core/values";
import type { Point, Wire } from "../../core/workflow/document";
import type { Path, Result, Step } from "../../core/workflow/run";
import { createWritableSessionHook } from "./active-session";

export type SidePanel = "palette" | "templates" | "context" | "history" | "gallery" | "ask";

export type CardDialog = "compare" | "code" | "record" | "failure" | "auto" | "takes" | "all-pages";

export interface CardRef {
  chainId: string;
  /** Null for the Original. */
  id: string | null;
  /** A page of the card's site. The default is the page that the card was made on. */
  path?: string | null;
}

export interface PageViewState {
  /** The page in view. It stays the same when another card is selected. */
  path: string | undefined;
  mode: "browse" | "edit" | "comment";
  /** Asks the page view to open the code editor. */
  opensCode?: boolean;
}

/** The fixed end of a wire that is being drawn. If `port` is undefined, any port of the node can be used. */
export interface PendingConnection {
  nodeId: string;
  port?: string;
  side: "source" | "target";
}

export interface SearchOptions {
  /** `nodes` lists node types, `all` adds commands and the workflow's nodes, and `wires` lists targets for `from`. */
  scope: "nodes" | "all" | "wires";
  /** The screen position of the search box and of a new node. */
  screenPosition?: Point;
  /** The port that a new node is connected to. */
  connection?: PendingConnection;
  /** The wire that a new node is inserted into. */
  targetWire?: Wire;
}

/** An image or page in the viewer, with its origin. */
export interface ViewerItem {
  value: ImageValue | PageValue;
  nodeId: string;
  label: string;
  /** The stored result that contains the value, or a step that references that result. */
  source?: Result | Step;
}

export interface Selection {
  /** The ids of the selected document nodes. */
  selectedNodeIds: string[];
  selectedNoteIds: string[];
  /** The `getEdgeId` values of the selected wires. */
  selectedWireIds: string[];
}

/** The part of the view that carries over to the next workflow that is opened. */
interface PanelLayout {
  panel: SidePanel | null;
  isMinimapVisible: boolean;
  /** The label of the selected tab in the History panel. */
  historyTab: string;
  /** The inspector tabs do not change with the selection, so that the same tab can be read for several nodes or cards. */
  nodeTab: string;
  cardTab: string;
}

export interface ViewState extends Selection, PanelLayout {
  /** The selected card. The inspector shows it instead of a node. */
  selectedCard: CardRef | null;
  /** Each new value makes the canvas scroll the elements `ids` into view. */
  revealRequest: { ids: string[] } | null;
  /** The element whose title or text is being edited on the canvas. */
  editedElement: { part: "node" | "group" | "note"; id: string } | null;
  search: SearchOptions | null;
  /** The screen position of the selection's context menu. */
  menuPosition: Point | null;
  isHelpOpen: boolean;
  /** If set, the page view shows `selectedCard` in place of the canvas. */
  pageView: PageViewState | null;
  /** `filePath` is the file that the code diff shows first. */
  cardDialog: (CardRef & { kind: CardDialog; filePath?: string }) | null;
  /** The Fill node whose layout is being edited. */
  layoutEditor: { nodeId: string } | null;
  viewer: { items: ViewerItem[]; initialIndex: number } | null;
  chooser: { nodeId: string; path: Path } | null;
}

export type ViewStore = StoreApi<ViewState>;

const EMPTY_SELECTION: Selection = { selectedNodeIds: [], selectedNoteIds: [], selectedWireIds: [] };
const CLOSED_DIALOGS = { cardDialog: null, layoutEditor: null, viewer: null, chooser: null };
const DEFAULT_LAYOUT: PanelLayout = {
  panel: null,
  isMinimapVisible: false,
  historyTab: "Runs",
  nodeTab: "Settings",
  cardTab: "Next step",
};

export function createViewStore({ panel, isMinimapVisible, historyTab, nodeTab, cardTab } = DEFAULT_LAYOUT): ViewStore {
  return createStore<ViewState>(() => ({
    ...EMPTY_SELECTION,
    ...CLOSED_DIALOGS,
    ...{ panel, isMinimapVisible, historyTab, nodeTab, cardTab },
    selectedCard: null,
    pageView: null,
    revealRequest: null,
    editedElement: null,
    search: null,
    menuPosition: null,
    isHelpOpen: false,
  }));
}

export const useView = createWritableSessionHook(({ view }) => view);

export function setSelection(selection: Partial<Selection>): void {
  useView.setState({ ...EMPTY_SELECTION, ...selection, selectedCard: null });
}

export function selectNodes(nodeIds: string[]): void {
  setSelection({ selectedNodeIds: nodeIds });
}

export function selectCard(card: CardRef): void {
  useView.setState({ ...EMPTY_SELECTION, selectedCard: card });
}

export function showPanel(panel: SidePanel | null): void {
  useView.setState({ panel });
}

export function togglePanel(panel: SidePanel): void {
  showPanel(useView.getState().panel === panel ? null : panel);
}

export function showHistoryTab(historyTab: "Versions" | "Removed"): void {
  useView.setState({ panel: "history", historyTab });
}

export function showCardTab(cardTab: string): void {
  useView.setState({ cardTab });
}

export function openCardDialog(kind: CardDialog, { chainId, id, path }: CardRef, filePath?: string): void {
  useView.setState({ cardDialog: { kind, chainId, id, path, filePath } });
}

export function openPageView({ chainId, id, path }: CardRef, mode: PageViewState["mode"] = "browse"): void {
  useView.setState({ ...EMPTY_SELECTION, selectedCard: { chainId, id }, pageView: { path: path ?? undefined, mode } });
}

export function updatePageView(changes: Partial<PageViewState>): void {
  useView.setState(({ pageView }) => ({ pageView: pageView && { ...pageView, ...changes } }));
}

export function closePageView(): void {
  useView.setState({ pageView: null });
}

export function closeCardDialog(): void {
  useView.setState({ cardDialog: null });
}

export function closeOverlays(): void {
  useView.setState({ ...CLOSED_DIALOGS, search: null, menuPosition: null });
}

/** `ids` are ids of document nodes or React Flow ids of cards. */
export function revealNodes(ids: string[]): void {
  useView.setState({ revealRequest: { ids } });
}

export function showNode(nodeId: string): void {
  selectNodes([nodeId]);
  revealNodes([nodeId]);
}
