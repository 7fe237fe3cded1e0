import type { EndpointTable } from "../endpoint";
import { agentEndpoints } from "./agents";
import { assetEndpoints } from "./assets";
import { auditEndpoints } from "./audits";
import { brandKitEndpoints } from "./brand-kits";
import { changeEndpoints } from "./changes";
import { clientReviewEndpoints } from "./client-review";
import { editDraftEndpoints } from "./edit-drafts";
import { editingEndpoints } from "./editing";
import { iterationEndpoints } from "./iterations";
import { modelEndpoints } from "./models";
import { runEndpoints } from "./runs";
import { systemEndpoints } from "./system";
import { urlImportEndpoints } from "./url-imports";
import { workflowEndpoints } from "./workflows";
import { workspaceEndpoints } from "./workspace";

/** The whole HTTP API, by endpoint name. After changing it, run `npm run docs`. */
export const endpoints = {
  ...systemEndpoints,
  ...iterationEndpoints,
  ...changeEndpoints,
  ...clientReviewEndpoints,
  ...auditEndpoints,
  ...workflowEndpoints,
  ...editDraftEndpoints,
  ...runEndpoints,
  ...assetEndpoints,
  ...editingEndpoints,
  ...brandKitEndpoints,
  ...urlImportEndpoints,
  ...modelEndpoints,
  ...agentEndpoints,
  ...workspaceEndpoints,
};

export type Endpoints = typeof endpoints;
export type EndpointName = keyof Endpoints;

/** The same endpoints, by the title of their section in the reference. */
export const ENDPOINTS_BY_SECTION: Record<string, EndpointTable> = {
  Iterations: { ...iterationEndpoints, ...changeEndpoints, ...clientReviewEndpoints },
  Workflows: { ...workflowEndpoints, ...editDraftEndpoints },
  Audits: auditEndpoints,
  Runs: runEndpoints,
  Assets: { ...assetEndpoints, ...urlImportEndpoints },
  Editing: editingEndpoints,
  "Brand kits": brandKitEndpoints,
  Models: modelEndpoints,
  Agents: agentEndpoints,
  Workspace: workspaceEndpoints,
  Server: systemEndpoints,
};
