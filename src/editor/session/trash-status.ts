import { api } from "../../client/api";
import { toErrorInfo } from "../../core/errors";
import { LiveQuery } from "../queries/live-query";
import { createSessionHook } from "./active-session";

interface TrashState {
  /** A trashed workflow is read-only. */
  isTrashed: boolean;
  /** True once the trash was emptied. */
  isDeleted: boolean;
}

/** Tracks whether the open workflow is in the trash. */
export class TrashStatus {
  readonly query: LiveQuery<TrashState>;

  constructor(workflowId: string, isTrashed: boolean, signal: AbortSignal) {
    this.query = new LiveQuery<TrashState>({
      queryKey: ["trash-status", workflowId],
      initialData: { isTrashed, isDeleted: false },
      fetchData: async () => {
        const stateBeforeFetch = this.query.getState();
        const { trashed } = await api.getWorkflowSummary({ workflowId });
        // An event that arrived during the request is newer than the response.
        const state = this.query.getState();
        return state === stateBeforeFetch ? { isTrashed: trashed, isDeleted: false } : state;
      },
      onError: (error) => {
        // After any other error, the next `reset` event repeats the request.
        if (toErrorInfo(error).code === "not-found") this.query.setData({ ...this.query.getState(), isDeleted: true });
      },
      signal,
    });
  }

  get isTrashed(): boolean {
    return this.query.getState().isTrashed;
  }
}

export const useTrashStatus = createSessionHook(({ trashStatus }) => trashStatus.query);
