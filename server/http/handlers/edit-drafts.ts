import type { editDraftEndpoints } from "../../../src/core/api/endpoints/edit-drafts";
import type { RunnerServices } from "../../engine/runner";
import type { Tab } from "../../render/browser/tab";
import { readImageFile } from "../../runners/page/fill";
import { loadPage } from "../../sites/site";
import type { AssetGarbageCollector } from "../../storage/assets/garbage-collector";
import type { EditDraftStore } from "../../storage/repositories/edit-drafts";
import type { WorkflowStore } from "../../storage/repositories/workflows";
import type { Handlers } from "../router";

interface Dependencies {
  drafts: EditDraftStore;
  workflows: WorkflowStore;
  garbageCollector: AssetGarbageCollector;
  tools: RunnerServices;
}

export function createEditDraftHandlers(dependencies: Dependencies): Handlers<typeof editDraftEndpoints> {
  const { drafts, workflows, garbageCollector, tools } = dependencies;
  return {
    listEditDrafts: ({ workflowId }) => drafts.list(workflows.get(workflowId).id),
    saveEditDraft: ({ workflowId, nodeId, sourceId, body }) => {
      const lastPage = body.steps.at(-1)?.page;
      if (lastPage) tools.assets.getVerifiedPath(lastPage);
      return drafts.save(workflows.get(workflowId).id, { nodeId, sourceId, ...body });
    },
    sampleBackdrop: async ({ assetId, body: { path, selector, ...viewport } }, { req }) => {
      const { sampleBackdrop } = await import("../../render/capture/backdrop");
      const page = await loadPage(tools.assets, assetId, path);
      const sampleInTab = (tab: Tab): Promise<string[]> => sampleBackdrop(tab, page, viewport, selector);
      return { colors: await tools.renderer.runInTab(page, sampleInTab, req.raw.signal) };
    },
    fillLayout: ({ assetId, body: { row, images, fonts, font } }) =>
      garbageCollector.trackUpload(async () => {
        const { fillPage } = await import("../../sites/fill/fill-page");
        const { asset } = await fillPage(await loadPage(tools.assets, assetId), tools.assets, {
          data: row,
          images,
          fonts,
          fontFamily: font,
          readImage: (image) => readImageFile(tools, image),
        });
        return { asset };
      }),
  };
}
