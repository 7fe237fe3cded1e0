import type { Hono } from "hono";
import { nodeRegistry } from "../../src/nodes";
import { Engine } from "../engine/engine";
import { createAgentHandlers } from "../http/handlers/agents";
import { createAssetHandlers } from "../http/handlers/assets";
import { createAuditHandlers } from "../http/handlers/audits";
import { createBrandKitHandlers } from "../http/handlers/brand-kits";
import { createChangeHandlers } from "../http/handlers/changes";
import { createClientReviewHandlers } from "../http/handlers/client-review";
import { createEditDraftHandlers } from "../http/handlers/edit-drafts";
import { createEditingHandlers } from "../http/handlers/editing";
import { createIterationHandlers } from "../http/handlers/iterations";
import { createModelHandlers } from "../http/handlers/models";
import { createRunHandlers } from "../http/handlers/runs";
import { createSystemHandlers } from "../http/handlers/system";
import { createUrlImportHandlers } from "../http/handlers/url-imports";
import { createWorkflowHandlers } from "../http/handlers/workflows";
import { createWorkspaceHandlers } from "../http/handlers/workspace";
import { type ListenAddress, PreviewServer } from "../http/preview/preview-server";
import { createApiRouter } from "../http/router";
import { createImageService } from "../images/images";
import { AuditService } from "../iteration/audits/audit-service";
import { createIterationServices } from "../iteration/create-services";
import { JobManager } from "../jobs/job-manager";
import { ScreenshotRepair } from "../library/screenshot-repair";
import { UrlImporter } from "../library/url-importer";
import { createModels } from "../models/models";
import type { Renderer } from "../render/types";
import { createRunners } from "../runners";
import { SiteEditor } from "../sites/editing/site-editor";
import { AssetStore } from "../storage/assets/asset-store";
import { AssetGarbageCollector } from "../storage/assets/garbage-collector";
import { Database } from "../storage/database";
import type { Environment } from "../storage/environment";
import { EventLog } from "../storage/events";
import { EditDraftStore } from "../storage/repositories/edit-drafts";
import { PreferenceStore } from "../storage/repositories/preferences";
import { WorkflowStore } from "../storage/repositories/workflows";
import type { Workspace } from "../storage/workspace";
import { getAgentLaunch } from "./agent-launch";
import { createRenderer } from "./renderer";

export interface Application {
  apiRouter: Hono;
  previews: PreviewServer;
  /** The services by name, for integration tests. Production code receives its dependencies as arguments. */
  services: Record<string, unknown>;
  /** Whether a job that somebody waits for is running. */
  isBusy(): boolean;
  close(): Promise<void>;
}

/** The composition root: creates each service once, and passes it to the services and handlers that use it. */
export function createApplication(workspace: Workspace, environment: Environment, address: ListenAddress): Application {
  const db = new Database(workspace.database);
  const events = new EventLog();
  const assets = new AssetStore(workspace, db);
  const workflows = new WorkflowStore(db, events);
  const preferences = new PreferenceStore(db);
  const previews = new PreviewServer(assets, environment, address);

  const baseRenderer = createRenderer(environment, assets);
  const screenshotRepair = new ScreenshotRepair(db, assets, baseRenderer);
  const renderer: Renderer = {
    ...baseRenderer,
    toModelParts: async (capture) => baseRenderer.toModelParts(await screenshotRepair.repairCapture(capture)),
  };
  const images = createImageService(assets, renderer);
  const models = createModels(environment);
  renderer.onStatusChange(() => events.emit({ type: "settings" }));
  models.onLateList(() => events.emit({ type: "settings" }));

  const jobs = new JobManager(db, models, { preferences, events });
  const audits = new AuditService(db, events, jobs, renderer, environment);
  const siteEditor: SiteEditor = new SiteEditor({
    assets,
    images,
    renderer,
    trackUpload: (upload) => garbageCollector.trackUpload(upload),
  });
  const iterationServices = createIterationServices({
    audits,
    db,
    events,
    assets,
    workflows,
    images,
    renderer,
    models,
    jobs,
    siteEditor,
    refreshPreview: (workflowId) => engine.refreshPreview(workflowId),
  });
  const { controller, queries, nodeService } = iterationServices;
  const runners = createRunners({ workspace, iterateService: nodeService });
  const tools = { assets, images, renderer, audits };
  const engine: Engine = new Engine({ db, events, workflows, jobs, models, nodeRegistry, runners, tools });
  const garbageCollector = new AssetGarbageCollector({
    db,
    events,
    workflows,
    workspace,
    assets,
    writers: [jobs, screenshotRepair],
  });

  const urlImporter = new UrlImporter({
    environment,
    assets,
    renderer,
    jobs,
    garbageCollector,
    isOwnPort: (port) => previews.isOwnPort(port),
  });

  const handlers = {
    ...createSystemHandlers({ events, renderer }),
    ...createIterationHandlers({ ...iterationServices, workflows, renderer, models }),
    ...createAuditHandlers({
      assets,
      audits,
      brandKits: workflows.brandKits,
      cardAudits: iterationServices.cardAudits,
    }),
    ...createWorkflowHandlers({
      db,
      events,
      workflows,
      assets,
      images,
      garbageCollector,
      engine,
      iterationController: controller,
      chainQueries: queries,
    }),
    ...createEditDraftHandlers({ drafts: new EditDraftStore(db, events), workflows, garbageCollector, tools }),
    ...createChangeHandlers(iterationServices.changes, garbageCollector),
    ...createClientReviewHandlers(iterationServices.clientReviews),
    ...createEditingHandlers(siteEditor, assets),
    ...createBrandKitHandlers(workflows.brandKits, { assets, images, garbageCollector }),
    ...createRunHandlers({ engine }),
    ...createAssetHandlers({ db, environment, assets, images, renderer, garbageCollector, screenshotRepair, previews }),
    ...createUrlImportHandlers(urlImporter),
    ...createModelHandlers({ models, events }),
    ...createAgentHandlers({
      ...iterationServices,
      assets,
      agentBudget: jobs.agentBudget,
      getLaunch: () => getAgentLaunch(workspace, address.getPort()),
    }),
    ...createWorkspaceHandlers({ preferences, garbageCollector, events }),
  };

  async function close(): Promise<void> {
    previews.close();
    await jobs.close();
    await renderer.close();
    await assets.close();
    await garbageCollector.close();
    db.close();
  }

  return {
    apiRouter: createApiRouter(handlers, workflows),
    previews,
    services: {
      db,
      events,
      assets,
      workflows,
      images,
      renderer,
      models,
      jobs,
      audits,
      iterationController: controller,
      engine,
      garbageCollector,
    },
    isBusy: () => jobs.hasForegroundWork(),
    close,
  };
}
