import type { workspaceEndpoints } from "../../../src/core/api/endpoints/workspace";
import type { AssetGarbageCollector } from "../../storage/assets/garbage-collector";
import type { EventLog } from "../../storage/events";
import type { PreferenceStore } from "../../storage/repositories/preferences";
import type { Handlers } from "../router";

interface Dependencies {
  preferences: PreferenceStore;
  garbageCollector: AssetGarbageCollector;
  events: EventLog;
}

export function createWorkspaceHandlers(dependencies: Dependencies): Handlers<typeof workspaceEndpoints> {
  const { preferences, garbageCollector, events } = dependencies;
  return {
    getPreferences: () => preferences.get(),
    savePreferences: ({ body }) => {
      preferences.set(body);
      events.emit({ type: "settings" });
      return preferences.get();
    },
    getDiskUsage: () => garbageCollector.getDiskUsage(),
    emptyTrash: () => garbageCollector.emptyTrash(),
  };
}
