import { useShallow } from "zustand/shallow";
import type { Chain } from "../../core/iteration/chain";
import { compareByPath } from "../../core/workflow/run";
import { createSessionHook, getSession } from "../session/active-session";
import { getChainView, useChainView } from "./chain-view";

export const useChains = createSessionHook(({ chains }) => chains.query);

export const useTakeProgress = createSessionHook(({ chains }) => chains.progress);

/** Refetches the open workflow's chain `chainId`, or all of its chains if `chainId` is undefined. */
export function refreshChains(chainId?: string): Promise<void> {
  return getSession().chains.refresh(chainId);
}

/** Returns the node's current chains: one, or one per item inside a Fan-out. */
export function getNodeChains(nodeId: string): Chain[] {
  return Object.values(useChains.getState().chains)
    .filter((chain) => chain.nodeId === nodeId && chain.current)
    .sort(compareByPath);
}

/** Returns the chain whose cards the canvas shows for the node. */
export function getVisibleChain(nodeId: string): Chain | undefined {
  const chains = getNodeChains(nodeId);
  const { item } = getChainView(nodeId);
  return chains.find(({ path }) => path.join(".") === item) ?? chains[0];
}

export function useNodeChains(nodeId: string): Chain[] {
  return useChains(useShallow(() => getNodeChains(nodeId)));
}

export function useVisibleChain(nodeId: string): Chain | undefined {
  useChainView(nodeId);
  return useChains(() => getVisibleChain(nodeId));
}

export function useChain(chainId: string | undefined): Chain | undefined {
  return useChains(({ chains }) => (chainId ? chains[chainId] : undefined));
}
