import { create } from "zustand";
import { persist } from "zustand/middleware";
import { useDocument } from "../document/document";

export interface ChainView {
  /** If true, the canvas shows only the filmstrip and no cards. */
  folded?: boolean;
  /** Inside a Fan-out, the path of the item whose cards are shown, joined with dots. */
  item?: string;
}

const DEFAULT_VIEW: ChainView = {};

/** The display options of each Iterate node. They are stored in the browser, so Undo does not affect them. */
export const useChainViews = create(persist((): Record<string, ChainView> => ({}), { name: "burnish-chain-views" }));

function getViewKey(nodeId: string): string {
  return `${useDocument.getState().id}/${nodeId}`;
}

export function getChainView(nodeId: string): ChainView {
  return useChainViews.getState()[getViewKey(nodeId)] ?? DEFAULT_VIEW;
}

export function useChainView(nodeId: string): ChainView {
  return useChainViews(() => getChainView(nodeId));
}

export function setChainView(nodeId: string, view: ChainView): void {
  useChainViews.setState({ [getViewKey(nodeId)]: { ...getChainView(nodeId), ...view } });
}
