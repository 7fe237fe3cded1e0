import { createStore, type StoreApi, useStore } from "zustand";
import type { EditorSession } from "./editor-session";

export type ReadonlyStore<State> = Omit<StoreApi<State>, "setState">;

/** A zustand hook whose store belongs to the active session. */
export interface SessionHook<State> extends ReadonlyStore<State> {
  (): State;
  <Slice>(selector: (state: State) => Slice): Slice;
}

/** A closed session stays active until the next one starts, because a toast or a pending request can outlive it. */
let activeSession: EditorSession | undefined;

export function setActiveSession(session: EditorSession): void {
  activeSession = session;
}

/** Returns undefined until the first workflow is opened. */
export function findSession(): EditorSession | undefined {
  return activeSession;
}

export function getSession(): EditorSession {
  if (!activeSession) throw new Error("There is no editor session. Call startSession first.");
  return activeSession;
}

/** Returns a read-only hook for the store that `selectStore` returns for the active session. */
export function createSessionHook<State>(
  selectStore: (session: EditorSession) => ReadonlyStore<State>,
): SessionHook<State> {
  const getStore = (): ReadonlyStore<State> => selectStore(getSession());
  const selectAll = (state: State): unknown => state;
  // biome-ignore lint/correctness/noComponentHookFactories: like zustand's `create`, this is called at module level.
  const useSessionStore = (selector = selectAll): unknown => useStore(getStore(), selector);
  return Object.assign(useSessionStore, {
    getState: () => getStore().getState(),
    getInitialState: () => getStore().getInitialState(),
    subscribe: (listener: (state: State, previous: State) => void) => getStore().subscribe(listener),
  }) as SessionHook<State>;
}

/** Like `createSessionHook`, and the hook also has `setState`. */
export function createWritableSessionHook<State>(
  selectStore: (session: EditorSession) => StoreApi<State>,
): SessionHook<State> & StoreApi<State> {
  const setState = (state: State, replace?: false): void => selectStore(getSession()).setState(state, replace);
  return Object.assign(createSessionHook(selectStore), { setState: setState as StoreApi<State>["setState"] });
}

/** Defines a store for a feature. Each session gets a new instance, so the feature never has to reset it. */
export function defineSessionStore<State>(createInitialState: () => State): SessionHook<State> & StoreApi<State> {
  const stores = new WeakMap<EditorSession, StoreApi<State>>();
  return createWritableSessionHook((session) => {
    let store = stores.get(session);
    if (!store) {
      store = createStore(createInitialState);
      stores.set(session, store);
    }
    return store;
  });
}
