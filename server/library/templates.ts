import { importAssetPaths } from "../../src/core/workflow/asset-fields";
import { type Workflow, workflowSchema } from "../../src/core/workflow/document";
import { nodeRegistry } from "../../src/nodes";
import { listTemplateDirectory, readTemplateFile } from "../../src/templates/files";
import type { ImageService } from "../images/images";
import { DEFAULT_PAGE_PATH, Site } from "../sites/site";
import type { AssetStore } from "../storage/assets/asset-store";

/** Stores the HTML file or the site directory `name` of template `id`, and returns its asset id. */
async function storePage(assets: AssetStore, id: string, name: string): Promise<string> {
  const paths = listTemplateDirectory(id, name);
  if (paths.length === 0) return assets.putPage(await readTemplateFile(id, name));
  const files = await Promise.all(paths.map(async (path) => [path, await readTemplateFile(id, `${name}/${path}`)]));
  return (await Site.create(assets, DEFAULT_PAGE_PATH, Object.fromEntries(files))).save();
}

/** Returns the workflow of the template `id`, after storing its files as assets of this workspace. */
export async function readTemplate(
  { assets, images }: { assets: AssetStore; images: ImageService },
  id: string,
): Promise<Workflow> {
  const workflow = workflowSchema.parse(JSON.parse(await readTemplateFile(id, "workflow.json")));
  await importAssetPaths(workflow.nodes, nodeRegistry, async (name, widget) => {
    if (widget === "page") return { asset: await storePage(assets, id, name), name };
    return images.store(Buffer.from(await readTemplateFile(id, name)), name);
  });
  return workflow;
}
