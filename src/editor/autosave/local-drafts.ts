import type { Workflow } from "../../core/workflow/document";
import type { VersionRequest } from "../../core/workflow/versions";

/** Edits that the server has not acknowledged. It is stored as JSON, so the field names must not change. */
export interface Draft {
  /** The server's copy that the edits are based on. */
  base: Workflow;
  /** The body of a save request that got no response. The server may have stored it. */
  sent?: Workflow;
  workflow: Workflow;
  /** The versions that the server has not stored yet. */
  versions?: VersionRequest[];
}

/** The drafts of one workflow in `localStorage`. Each session writes to its own key. */
export class LocalDrafts {
  readonly #keyPrefix: string;
  readonly #sessionKey: string;

  constructor(workflowId: string, sessionId: string) {
    this.#keyPrefix = `burnish.draft.${workflowId}.`;
    this.#sessionKey = this.#keyPrefix + sessionId;
  }

  /** Returns false if the storage quota is exceeded. */
  save(draft: Draft): boolean {
    try {
      localStorage.setItem(this.#sessionKey, JSON.stringify(draft));
      return true;
    } catch {
      return false;
    }
  }

  delete(): void {
    localStorage.removeItem(this.#sessionKey);
  }

  /** Removes and returns the drafts of all sessions. The caller must save their edits. */
  takeAll(): Draft[] {
    return Object.entries<string>(localStorage)
      .filter(([key]) => key.startsWith(this.#keyPrefix))
      .map(([key, json]) => {
        localStorage.removeItem(key);
        return JSON.parse(json) as Draft;
      });
  }
}
