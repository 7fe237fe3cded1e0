import { z } from "zod";
import { diskUsageSchema } from "../../disk-usage";
import { preferencesSchema } from "../../preferences";
import type { EndpointTable } from "../endpoint";

export const workspaceEndpoints = {
  getPreferences: {
    method: "GET",
    path: "/preferences",
    summary: "Returns the workspace's preferences.",
    response: preferencesSchema,
  },
  savePreferences: {
    method: "PUT",
    path: "/preferences",
    summary: "Replaces the workspace's preferences.",
    description: "A changed `cap` applies at once to runs and Auto jobs that are paused.",
    body: preferencesSchema,
    response: preferencesSchema,
  },
  getDiskUsage: {
    method: "GET",
    path: "/storage",
    summary: "Reports how many bytes the workspace takes on disk.",
    response: diskUsageSchema,
  },
  emptyTrash: {
    method: "DELETE",
    path: "/trash",
    summary: "Permanently deletes the workflows in the trash.",
    description: "The response has the number of deleted workflows, and the bytes that were freed.",
    response: z.object({ workflows: z.int(), bytes: z.number() }),
  },
} as const satisfies EndpointTable;
